#include "dry_run.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <weft/core/error.hpp>
#include <weft/runtime/allocation.hpp>

#include "../launch/order.hpp"
#include "attempt.hpp"

namespace weft::detail::checked {

namespace {

// The launch's arrays may wrap a mapped file or an MPI window. Those become the copy's own, and all other
// shared memory read-only.
void stop_sharing_memory(const Launch& launch) {
  std::vector<std::pair<std::uintptr_t, std::uintptr_t>> shared;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    char* rest = nullptr;
    const std::uintptr_t begin = std::strtoull(line.c_str(), &rest, 16),
                         end = std::strtoull(rest + 1, &rest, 16);
    if (rest[2] == 'w' && rest[4] == 's') shared.emplace_back(begin, end);
  }
  for (const auto& [begin, end] : shared) {
    void* const pages = reinterpret_cast<void*>(begin);  // NOLINT(performance-no-int-to-ptr)
    const std::size_t size = end - begin;
    mprotect(pages, size, PROT_READ);
    const bool is_used = std::any_of(
        launch.arrays(), launch.arrays() + launch.array_count(), [&, first = begin](Reference array) {
          const auto start = reinterpret_cast<std::uintptr_t>(array.allocation()->first);
          return start < first + size && first < start + array.allocation()->span;
        });
    if (!is_used) continue;
    void* const own = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (own != MAP_FAILED)
      mremap(std::memcpy(own, pages, size), size, size, MREMAP_MAYMOVE | MREMAP_FIXED, pages);
  }
}

// Returns the descriptor that `answer` has become.
int give_up_files(int answer) {
  constexpr int kept = STDERR_FILENO + 1;
  dup2(answer, kept);
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
#ifdef SYS_close_range
  const bool closed = syscall(SYS_close_range, kept + 1, ~0U, 0) == 0;
#else
  const bool closed = false;
#endif
  const long count = closed ? 0 : std::min(sysconf(_SC_OPEN_MAX), 1L << 14);
  for (int file = kept + 1; file < count; ++file) close(file);
  const rlimit none{};
  setrlimit(RLIMIT_NOFILE, &none);
  return kept;
}

[[noreturn]] void work_as_child(const Launch& launch, int pipe_end, double seconds,
                                const std::function<std::string()>& work) {
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL, SIGALRM}) std::signal(signal, SIG_DFL);
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  alarm(static_cast<unsigned>(seconds));
  try {
    stop_sharing_memory(launch);
    const int answer = give_up_files(pipe_end);
    const std::string text = work() + '.';
    _exit(write(answer, text.data(), text.size()) < 0 ? 1 : 0);
  } catch (...) {
    _exit(1);
  }
}

}  // namespace

std::optional<std::string> in_copy_of_process(const Launch& launch, double seconds,
                                              const std::function<std::string()>& work) {
  int ends[2] = {};
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) {
    throw Error(
        std::string(
            "the checked back end needs a copy of this process to judge a launch, and cannot make one: ") +
        std::strerror(errno) + ". Raise the limit on processes or memory, or set WEFT_CHECK=bounds.");
  }
  if (child == 0) work_as_child(launch, ends[1], seconds, work);
  close(ends[1]);
  std::string text;
  char piece[1024];
  for (ssize_t count = 0; (count = read(ends[0], piece, sizeof piece)) != 0;) {
    if (count > 0) text.append(piece, static_cast<std::size_t>(count));
    if (count < 0 && errno != EINTR) break;
  }
  close(ends[0]);
  waitpid(child, nullptr, 0);
  if (text.empty()) return {};
  text.pop_back();
  return text;
}

void toggle(std::byte* a, const Bytes& b) {
  for (std::size_t at = 0; at < b.size(); ++at) a[at] ^= b[at];
}

void DryRun::count_access() {
  if (++accesses_ > most_accesses_) abandon_attempt();
}

std::byte* DryRun::touch(std::byte* address, ElementType element, const Actor& actor, const Site& site,
                         const TouchedMemory& source) {
  if (!keeps_) return address;
  std::byte* const end = address + element.size;
  const auto [known, is_new] = in_step_.try_emplace(address, uses_.size());
  if (source.tile != 0) return address;
  if (is_new) {
    Use& use = uses_.emplace_back(Use{address,
                                      Bytes(address, end),
                                      disguise_ ? disguise_(address, actor) : Bytes(),
                                      element,
                                      {site.caller, nullptr, source.number},
                                      site.rank});
    use.earlier_touches = in_step_.size() - 1;
    std::copy_n(site.indices, site.rank, use.indices);
    if (uses_traps_) use.trap = make_store_trap(address, element.size);
    if (!use.flipped.empty()) disguised_.push_back({address, actor, SavedSite(site)});
    toggle(address, use.flipped);
  } else {
    uses_[known->second].path.last_caller = site.caller;
    if (!disguise_) second_touches_.try_emplace(address, address, end);
  }
  std::byte* const trap = uses_[known->second].trap;
  return trap != nullptr ? trap : address;
}

void DryRun::around_atomic(const void* target) {
  for (std::size_t at = uses_.size(); at-- > step_start_;) {
    const Use& use = uses_[at];
    const auto distance =
        reinterpret_cast<std::uintptr_t>(target) - reinterpret_cast<std::uintptr_t>(use.address);
    if (distance < use.before.size()) return toggle(use.address, use.flipped);
  }
}

void DryRun::end_step() {
  for (; step_start_ < uses_.size(); ++step_start_) {
    const Use& use = uses_[step_start_];
    toggle(use.address, use.flipped);
    if (std::equal(use.before.begin(), use.before.end(), use.address)) continue;
    note(static_cast<const void*>(&use.address), sizeof use.address);
    note(use.address, use.before.size());
  }
  in_step_.clear();
}

void DryRun::note(const void* bytes, std::size_t size) {
  for (std::size_t at = 0; at < size; ++at)
    outcome_ = scramble(outcome_ + static_cast<const unsigned char*>(bytes)[at] + 1);
}

const Bytes* DryRun::at_second_touch(const std::byte* address) const {
  const auto found = second_touches_.find(address);
  return found == second_touches_.end() ? nullptr : &found->second;
}

void DryRun::undo() {
  for (std::size_t at = uses_.size(); at-- > 0;)
    std::copy(uses_[at].before.begin(), uses_[at].before.end(), uses_[at].address);
}

}  // namespace weft::detail::checked
