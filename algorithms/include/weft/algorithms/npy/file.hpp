// NumPy's .npy files without the types of their arrays: the part that is compiled once.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <vector>
#include <weft/core/array/foreign_array.hpp>

namespace weft::detail::npy {

// An array as a file's header describes it.
struct Header {
  ForeignType type;
  std::vector<Index> shape;
  bool fortran_order = false;
  bool swapped = false;  // its bytes are in the other order than this machine's
};

// All of a file that stands before the values.
std::string header_text(const Header& header);

void write(const std::string& path, const Header& header, const void* values);

class Reader {
 public:
  // Reads the header. Throws unless the file holds all that it promises, and that has `rank` axes and then
  // those of an element, which `element` gives with its type.
  Reader(const std::string& path, int rank, Header element);

  const Header& header() const { return header_; }
  void require_extents(const Index* extents) const;
  // Stores the elements without gaps, in the file's order of axes.
  void read(void* elements);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void read_header();
  void check_size();
  void check_fit();
  void read_bytes(void* to, std::size_t bytes);
  void read_values(std::byte* to, Index stride, Index count);
  [[noreturn]] void fail(const std::string& reason) const;

  std::string path_;
  std::unique_ptr<std::FILE, Close> file_;
  int rank_;
  Header element_, header_{};
  Index values_ = 0;
};

}  // namespace weft::detail::npy
