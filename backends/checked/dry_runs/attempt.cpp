#include "attempt.hpp"

#include <sys/mman.h>
#include <sys/time.h>

#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <span>

namespace weft::detail::checked {

namespace {

struct Trap {
  std::byte* begin;
  std::size_t size;
  std::size_t first_store;  // `size` until there is one
};

Trap all_traps[256];
std::size_t trap_count = 0;
sigjmp_buf way_back;
const void* volatile fault_address = nullptr;

std::span<Trap> traps() { return {all_traps, trap_count}; }

void handle(int signal, siginfo_t* info, void* /*context*/) {
  const bool is_access = signal == SIGSEGV || signal == SIGBUS;
  for (Trap& trap : traps()) {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(info->si_addr) - reinterpret_cast<std::uintptr_t>(trap.begin);
    if (!is_access || offset >= trap.size || trap.first_store != trap.size) continue;
    trap.first_store = offset;
    mprotect(trap.begin, trap.size, PROT_READ | PROT_WRITE);
    return;
  }
  fault_address = is_access ? info->si_addr : nullptr;
  abandon_attempt();
}

void take_over_signals() {
  struct sigaction action{};
  action.sa_sigaction = handle;
  action.sa_flags = SA_SIGINFO;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGVTALRM}) {
    sigaction(signal, &action, nullptr);
    sigaddset(&action.sa_mask, signal);
  }
  pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
}

void set_timer(double seconds) {
  const auto micros = static_cast<long>(seconds * 1e6);
  const itimerval timer{{}, {micros / 1'000'000, micros % 1'000'000}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

bool returns(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace

Attempt attempt(double seconds, const std::function<void()>& work) {
  [[maybe_unused]] static const bool taken = (take_over_signals(), true);
  fault_address = nullptr;
  volatile bool ended = false;
  if (sigsetjmp(way_back, 1) == 0) {  // NOLINT(cert-err52-cpp): a signal's handler cannot throw
    set_timer(seconds);
    ended = returns(work);
  }
  set_timer(0);
  return {ended, fault_address};
}

void abandon_attempt() { siglongjmp(way_back, 1); }

std::byte* make_store_trap(const std::byte* element, std::size_t size) {
  if (trap_count == std::size(all_traps)) return nullptr;
  void* const pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  std::memcpy(pages, element, size);
  mprotect(pages, size, PROT_READ);
  all_traps[trap_count++] = {static_cast<std::byte*>(pages), size, size};
  return static_cast<std::byte*>(pages);
}

std::optional<std::size_t> first_store_to(const std::byte* trap) {
  for (const Trap& known : traps()) {
    if (known.begin == trap && known.first_store != known.size) return known.first_store;
  }
  return {};
}

void clear_store_traps() {
  for (const Trap& trap : traps()) munmap(trap.begin, trap.size);
  trap_count = 0;
}

}  // namespace weft::detail::checked
