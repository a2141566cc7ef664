// NumPy's .npy files without the types of their arrays: the part that is compiled once.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <vector>
#include <weft/core/array/foreign_array.hpp>

namespace weft::detail {
class OutputFile;
}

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

// A file whose values other processes write too. It has its header, and a name of its own until it is
// committed.
class SharedOutput {
 public:
  SharedOutput(const std::string& path, const Header& header);
  ~SharedOutput();
  SharedOutput(const SharedOutput&) = delete;
  SharedOutput& operator=(const SharedOutput&) = delete;

  const std::string& temporary() const;
  void commit();
  // For those others. Throws if this process cannot write the file.
  static void require_writable(const std::string& temporary, const std::string& path);

 private:
  std::unique_ptr<OutputFile> file_;
};

class Reader {
 public:
  // Reads the header. Throws unless the file holds all that it promises, and that has `rank` axes and then
  // those of an element, which `element` gives with its type.
  Reader(const std::string& path, int rank, Header element);

  const Header& header() const { return header_; }
  void require_extents(const Index* extents) const;
  // Stores the elements without gaps, in the file's order of axes.
  void read(void* elements);
  // The same for `count` of them, from the one with the number `first` on.
  void read(Index first, Index count, void* elements);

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
  Index values_ = 0, components_ = 1;
  Index next_value_ = 0;
};

}  // namespace weft::detail::npy
