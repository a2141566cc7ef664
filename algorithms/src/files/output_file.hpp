// A file that takes the place of another in one step, or not at all.
#pragma once

#include <string>
#include <string_view>

namespace weft::detail {

// Writes beside the target, and keeps its permissions and the symbolic links to it. A pipe, a device or the
// standard output cannot be replaced, and is written directly.
class OutputFile {
 public:
  OutputFile(const char* operation, std::string path);
  // Without `commit`, removes what was written.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // Where it is written, or nothing if that is the target itself.
  const std::string& temporary() const { return temporary_; }
  void append(std::string_view text);
  void commit();

 private:
  [[noreturn]] void fail() const;

  const char* operation_;
  std::string path_, target_, temporary_;
  int descriptor_ = -1;
};

}  // namespace weft::detail
