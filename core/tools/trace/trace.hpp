// WEFT_TRACE: a file in Chrome's trace event format, written as the program runs.
#pragma once

#include "../observer/record.hpp"

namespace weft::detail {

// Replaces %r by the rank, %p by the process's id and %% by %. One of several ranks that has neither gets
// ".rankN" before the extension. `rank` is -1 for a lone process.
std::string trace_path(std::string_view pattern, int rank, int process);

// A regular file holds whole JSON after every write, so a crash loses only the last events.
class Trace {
 public:
  // Times count from `origin`. Throws if the file cannot be written.
  Trace(const std::string& path, int rank, double origin);
  ~Trace();
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  void add(const Record& record);
  // Says on stderr if the file cannot be written any more.
  void flush();
  void close();

 private:
  struct Track {
    long long id = 0;
    long long end = 0;
  };

  void open_file();
  bool write_out(std::string_view text);
  Track& track_of(const Record& record);

  std::string path_;
  double origin_;
  int process_;
  int file_ = -1;
  bool regular_ = false;
  long long written_ = 0;  // without the ending
  std::string buffer_;
  // The tracks that were named lately. Naming one again does no harm.
  Track tracks_[256];
};

}  // namespace weft::detail
