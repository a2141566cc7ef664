#include <dlfcn.h>
#include <pthread.h>

#include <string>
#include <weft/core/error.hpp>
#include <weft/runtime/process.hpp>

namespace weft::detail {

namespace {

bool forked = false;

[[gnu::constructor(101)]] void watch_forks() {
  pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

}  // namespace

void join_process() {
  Dl_info own{};
  const std::string module = dladdr(&forked, &own) != 0 && own.dli_fname != nullptr ? own.dli_fname : "";
  // Its threads wait in its code or its libraries', and arrays may outlive a dlclose. For a program this
  // fails.
  if (dlopen(module.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == nullptr)
    dlerror();  // NOLINT(concurrency-mt-unsafe): per thread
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
