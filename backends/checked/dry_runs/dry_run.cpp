#include "dry_run.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <weft/core/error.hpp>

#include "../launch/order.hpp"
#include "attempt.hpp"

namespace weft::detail::checked {

namespace {

[[noreturn]] void work_as_child(int answer, double seconds, const std::function<std::string()>& work) {
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL, SIGALRM}) std::signal(signal, SIG_DFL);
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  alarm(static_cast<unsigned>(seconds));
  try {
    const std::string text = work() + '.';
    _exit(write(answer, text.data(), text.size()) < 0 ? 1 : 0);
  } catch (...) {
    _exit(1);
  }
}

}  // namespace

std::optional<std::string> in_copy_of_process(double seconds, const std::function<std::string()>& work) {
  int ends[2] = {};
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) {
    throw Error(
        std::string(
            "the checked back end needs a copy of this process to judge a launch, and cannot make one: ") +
        std::strerror(errno) + ". Raise the limit on processes or memory, or set WEFT_CHECK=bounds.");
  }
  if (child == 0) work_as_child(ends[1], seconds, work);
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

std::byte* DryRun::touch(std::byte* address, Element element, const Actor& actor, const Site& site,
                         const Source& source) {
  if (!keeps_) return address;
  std::byte* const end = address + element.size;
  const auto [known, is_new] = in_step_.try_emplace(address, uses_.size());
  if (is_new) {
    Use& use = uses_.emplace_back(Use{address,
                                      Bytes(address, end),
                                      disguise_ ? disguise_(address, actor) : Bytes(),
                                      element,
                                      {site.caller, nullptr, source.number},
                                      site.rank});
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
