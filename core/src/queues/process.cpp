#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <weft/core/error.hpp>
#include <weft/runtime/process.hpp>

#include "../../tools/system_facts.hpp"

namespace weft::detail {

namespace {

bool forked = false;

[[gnu::constructor(101)]] void watch_forks() {
  pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

// Copies that hide their symbols can meet only through the system. Each maps a page that bears its module's
// name.
constexpr const char* sign = "weft runtime in ";

void put_up_sign(const std::string& module) {
  const int file = memfd_create((sign + module).substr(0, 240).c_str(), MFD_CLOEXEC);
  if (file < 0) return;
  static_cast<void>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE, file, 0));
  close(file);
}

}  // namespace

void join_process() {
  Dl_info own{};
  const std::string module = dladdr(&forked, &own) != 0 && own.dli_fname != nullptr ? own.dli_fname : "";
  // Its threads wait in its code or its libraries', and arrays may outlive a dlclose. For a program this
  // fails.
  if (dlopen(module.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == nullptr)
    dlerror();  // NOLINT(concurrency-mt-unsafe): per thread

  const std::string other = os::mapped_memory_file(sign);
  put_up_sign(module);
  const char* const allowed = std::getenv("WEFT_ALLOW_COPIES");  // NOLINT(concurrency-mt-unsafe): read once
  if (other.empty() || (allowed != nullptr && std::string_view(allowed) == "1")) return;
  std::fprintf(
      stderr,
      "weft: %s has a copy of weft of its own, and so has %s. Each has its own pool, queues and chains, so "
      "arrays must not pass between them. Build weft with -DWEFT_SHARED_LIBRARY=ON and link both to it, or "
      "set WEFT_ALLOW_COPIES=1.\n",
      module.c_str(), other.c_str());
}

bool is_forked() { return forked; }

bool devices_are_forbidden = false;

void forbid_devices_after_fork() {
  pthread_atfork(nullptr, nullptr, [] { devices_are_forbidden = true; });
}

void reject_forked_process() {
  throw Error(
      "this process was forked from one that had started the GPU, and a GPU's runtime does not survive a "
      "fork. "
      "Fork before the first use of weft, start the child afresh (Python's 'spawn'), or keep its work on "
      "weft::host().");
}

}  // namespace weft::detail
