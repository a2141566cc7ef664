// What the live displays share: stderr, their switches, the time, and a thread to redraw from.
#pragma once

#include <pthread.h>

#include <optional>
#include <string_view>

namespace weft::detail::display {

// Seconds on the system's monotonic clock, which all processes of a machine share.
double now() noexcept;
void sleep_for(double seconds) noexcept;

// A variable that is 1 or 0; empty if it is not set. Throws for any other value.
std::optional<bool> read_switch(const char* variable);

// Whether stderr is a terminal that can move its cursor.
bool on_terminal();
// False while a shell has given the terminal to another job.
bool in_foreground();
struct TerminalSize {
  int rows;
  int columns;
};
TerminalSize terminal_size();

// Writes to stderr in one piece, so that the lines of threads and ranks do not mix.
void print(std::string_view text) noexcept;

// Calls a function at intervals, from a thread that takes no signals, until it is stopped.
class Ticker {
 public:
  Ticker() = default;
  ~Ticker() { stop(); }
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;

  // A tick that throws is dropped: a display must not end the program. Nor must the lack of a thread.
  void start(double period_seconds, void (*tick)(void*), void* context);
  // Returns after the last tick. In a forked child, which has no such thread, it does nothing.
  void stop() noexcept;

 private:
  static void* run(void* self);

  double period_ = 0;
  void (*tick_)(void*) = nullptr;
  void* context_ = nullptr;
  int process_ = 0;  // that runs the thread, or 0
  bool stopping_ = false;
  pthread_t thread_{};
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t wake_ = PTHREAD_COND_INITIALIZER;
};

}  // namespace weft::detail::display
