#include "child.hpp"

#include <fcntl.h>
#include <ftw.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace observe {

namespace {

void require(bool worked, const char* what) {
  if (!worked) throw std::runtime_error(std::string(what) + " failed");
}

}  // namespace

Child::Child(const char* scenario, const std::vector<std::string>& environment, bool terminal) {
  int in[2], out[2];
  require(pipe2(in, O_CLOEXEC) == 0, "pipe");
  if (terminal) {
    out[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    require(out[0] >= 0 && grantpt(out[0]) == 0 && unlockpt(out[0]) == 0, "opening a terminal");
    out[1] = open(ptsname(out[0]), O_RDWR | O_NOCTTY | O_CLOEXEC);
    const winsize size{24, 80, 0, 0};
    require(ioctl(out[1], TIOCSWINSZ, &size) == 0, "sizing the terminal");
  } else {
    require(pipe2(out, O_CLOEXEC) == 0, "pipe");
  }
  id = fork();
  require(id >= 0, "fork");
  if (id == 0) {
    dup2(in[0], 0);
    dup2(out[1], 1);
    dup2(out[1], 2);
    for (const char* name :
         {"WEFT_PROFILE", "WEFT_TRACE", "WEFT_MONITOR", "WEFT_PROGRESS", "WEFT_DEVICE", "TERM"})
      unsetenv(name);
    for (const std::string& setting : environment) putenv(const_cast<char*>(setting.c_str()));
    std::signal(SIGINT, SIG_DFL);
    alarm(120);  // so that a hang fails the test
    execl(OBSERVED_PROGRAM, OBSERVED_PROGRAM, scenario, nullptr);
    _exit(127);
  }
  close(in[0]);
  close(out[1]);
  input_ = in[1];
  output_ = out[0];
}

bool Child::read_more() {
  char piece[4096];
  const ssize_t count = read(output_, piece, sizeof piece);
  if (count > 0) output.append(piece, static_cast<std::size_t>(count));
  return count > 0;
}

bool Child::read_until(const std::string& text) {
  while (output.find(text) == std::string::npos) {
    if (!read_more()) return false;
  }
  return true;
}

int Child::finish() {
  if (status_ >= 0) return status_;
  close(input_);
  while (read_more()) {
  }
  close(output_);
  int status = 0;
  waitpid(id, &status, 0);
  return status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Folder::Folder() : path("weft_observe_XXXXXX") { require(mkdtemp(path.data()) != nullptr, "mkdtemp"); }

Folder::~Folder() {
  nftw(
      path.c_str(), [](const char* name, const struct stat*, int, FTW*) { return std::remove(name); }, 4,
      FTW_DEPTH | FTW_PHYS);
}

std::string Folder::read(const std::string& name) const {
  std::FILE* file = std::fopen((path + '/' + name).c_str(), "r");
  require(file != nullptr, ("opening " + name).c_str());
  std::string text;
  for (int byte = 0; (byte = std::fgetc(file)) != EOF;) text += static_cast<char>(byte);
  std::fclose(file);
  return text;
}

}  // namespace observe
