#include "terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <weft/core/error.hpp>
#include <weft/core/values/float_mode.hpp>

#include "text.hpp"

namespace weft::detail::display {

namespace {

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

timespec as_timespec(double seconds) {
  const auto whole = static_cast<time_t>(seconds);
  return {whole, static_cast<long>((seconds - static_cast<double>(whole)) * 1e9)};
}

}  // namespace

double now() noexcept { return seconds_on(CLOCK_MONOTONIC); }

void sleep_for(double seconds) noexcept {
  const timespec time = as_timespec(seconds);
  nanosleep(&time, nullptr);
}

std::optional<bool> read_switch(const char* variable) {
  const char* set = std::getenv(variable);
  const std::string_view value = set != nullptr ? set : "";
  if (value.empty()) return {};
  if (value == "0" || value == "1") return value == "1";
  throw Error(formatted("%s is '%s', which makes no sense. Set it to 1 (on) or 0 (off), or unset it.",
                        variable, printable(value, 60).c_str()));
}

bool on_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
}

bool in_foreground() {
  const pid_t owner = tcgetpgrp(STDERR_FILENO);
  return owner <= 0 || owner == getpgrp();
}

TerminalSize terminal_size() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 || size.ws_col == 0) return {24, 80};
  return {size.ws_row, size.ws_col};
}

void print(std::string_view text) noexcept {
  while (!text.empty()) {
    const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return;
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

void Ticker::start(double period_seconds, void (*tick)(void*), void* context) {
  period_ = period_seconds;
  tick_ = tick;
  context_ = context;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (pthread_create(&thread_, nullptr, run, this) == 0) process_ = getpid();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void Ticker::stop() noexcept {
  if (process_ != getpid()) return;
  process_ = 0;
  pthread_mutex_lock(&mutex_);
  stopping_ = true;
  pthread_cond_signal(&wake_);
  pthread_mutex_unlock(&mutex_);
  pthread_join(thread_, nullptr);
}

void* Ticker::run(void* self) {
  Ticker& ticker = *static_cast<Ticker*>(self);
  const FloatModeScope plain_mode;
  for (;;) {
    const timespec until = as_timespec(seconds_on(CLOCK_REALTIME) + ticker.period_);
    pthread_mutex_lock(&ticker.mutex_);
    while (!ticker.stopping_ && pthread_cond_timedwait(&ticker.wake_, &ticker.mutex_, &until) == 0) {
    }
    const bool stopping = ticker.stopping_;
    pthread_mutex_unlock(&ticker.mutex_);
    if (stopping) return nullptr;
    try {
      ticker.tick_(ticker.context_);
    } catch (const std::exception&) {
      continue;
    }
  }
}

}  // namespace weft::detail::display
