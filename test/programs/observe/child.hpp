// The observed program as a child process.
#pragma once

#include <string>
#include <vector>

namespace observe {

class Child {
 public:
  // `environment` holds NAME=value. Its stdout and stderr are one pipe, or one terminal of 24 by 80.
  Child(const char* scenario, const std::vector<std::string>& environment, bool terminal = false);
  ~Child() { finish(); }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Reads until the output holds `text`. False if it ends first.
  bool read_until(const std::string& text);
  // Closes its input and reads to the end. Gives the exit status, or 128 plus the signal.
  int finish();

  int id = 0;
  std::string output;

 private:
  bool read_more();

  int input_ = -1, output_ = -1, status_ = -1;
};

// A folder that goes with all that is in it.
class Folder {
 public:
  Folder();
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::string read(const std::string& name) const;
  std::string path;
};

}  // namespace observe
