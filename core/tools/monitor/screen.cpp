#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

#include "../display/terminal.hpp"
#include "../display/text.hpp"
#include "monitor.hpp"

namespace weft::detail {

namespace {

// The process that holds the lines, or 0. A forked child must leave its parent's alone.
std::atomic<int> holder{0};

bool has_default_action(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL;
}

void on_signal(int signal) {
  const int saved = errno;
  clear_bottom();
  // SA_RESETHAND has brought the default back, unless a later handler of the program's passed the signal on.
  if (has_default_action(signal)) raise(signal);
  errno = saved;
}

void watch_signals() {
  for (const int signal :
       {SIGINT, SIGTERM, SIGQUIT, SIGTSTP, SIGPIPE, SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
    if (!has_default_action(signal)) continue;
    struct sigaction action{};
    action.sa_handler = on_signal;
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

// ESC 7 and ESC 8 save and restore the cursor; CSI r sets the rows that scroll; CSI J erases to the end.
void clear_bottom() noexcept {
  int self = getpid();
  if (holder.compare_exchange_strong(self, 0)) display::print("\0337\033[r\0338\033[J");
}

void show_at_bottom(const std::vector<std::string>& lines) {
  static display::TerminalSize held_size{};
  static int held_lines = 0;
  const display::TerminalSize size = display::terminal_size();
  const auto count = static_cast<int>(lines.size());
  if (size.rows != held_size.rows || size.columns != held_size.columns || count != held_lines) clear_bottom();
  held_size = size;
  held_lines = count;

  std::string text;
  if (holder.exchange(getpid()) == 0) {
    watch_signals();
    // ESC D scrolls where it must to make room and, unlike a newline, keeps the column.
    for (int line = 0; line < count; ++line) text += "\033D";
    text += display::formatted("\033[%dA\0337\033[1;%dr\0338", count, size.rows - count);
  }
  text += "\0337";
  int row = size.rows - count;
  for (const std::string& line : lines) text += display::formatted("\033[%d;1H%s\033[K", ++row, line.c_str());
  display::print(text + "\0338");
}

}  // namespace weft::detail
