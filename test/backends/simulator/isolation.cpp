#include "isolation.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <ostream>
#include <string>

namespace weft_sim {
namespace {

struct Outcome {
  int status = 0;
  std::string messages;
};

[[noreturn]] void run_as_child(void (*body)()) {
  // doctest's handlers would report an expected crash as a failed test.
  for (const int signal : {SIGABRT, SIGSEGV}) std::signal(signal, SIG_DFL);
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  try {
    body();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "threw: %s\n", error.what());
    std::_Exit(EXIT_FAILURE);
  }
  std::exit(EXIT_SUCCESS);
}

Outcome run_in_child(void (*body)()) {
  int ends[2] = {};
  REQUIRE(pipe(ends) == 0);
  std::fflush(nullptr);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    run_as_child(body);
  }
  close(ends[1]);
  Outcome outcome;
  char buffer[4096];
  for (ssize_t count = 0; (count = read(ends[0], buffer, sizeof buffer)) > 0;) {
    outcome.messages.append(buffer, static_cast<std::size_t>(count));
  }
  close(ends[0]);
  waitpid(child, &outcome.status, 0);
  return outcome;
}

}  // namespace

void check_passes(void (*body)()) {
  const Outcome outcome = run_in_child(body);
  CHECK_MESSAGE(outcome.status == 0, outcome.messages);
}

void check_dies(void (*body)(), int signal, const char* message) {
  const Outcome outcome = run_in_child(body);
  const int stopped_by = WIFSIGNALED(outcome.status) ? WTERMSIG(outcome.status) : 0;
  CHECK_MESSAGE(stopped_by == signal, outcome.messages);
  CHECK_MESSAGE(outcome.messages.find(message) != std::string::npos, outcome.messages);
}

void expect(bool condition, const char* text, const char* file, int line) {
  if (condition) return;
  std::fprintf(stderr, "%s:%d: expected %s\n", file, line, text);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace weft_sim
