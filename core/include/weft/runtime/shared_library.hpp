// A library that is loaded on first use, so that a program starts fast and runs without it.
#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <optional>
#include <string>

namespace weft::detail {

class SharedLibrary {
 public:
  // Uses the program's own copy if that has the symbol `probe`, and else the first of the files that loads.
  // Each is looked for first beside the library that holds the function `neighbour`.
  template <class Function>
  SharedLibrary(Function* neighbour, const char* probe, std::initializer_list<std::string> files) {
    if (dlsym(RTLD_DEFAULT, probe) != nullptr) {
      handle_ = RTLD_DEFAULT;
      return;
    }
    Dl_info found{};
    const std::string beside = dladdr(reinterpret_cast<void*>(neighbour), &found) == 0 ? "" : found.dli_fname;
    for (const std::string& file : files) {
      for (const std::string& path : {beside.substr(0, beside.rfind('/') + 1) + file, file}) {
        if (void* const handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
          handle_ = handle;
          return;
        }
      }
    }
  }

  // Null if the library or the function is missing.
  template <class Function>
  Function* find(const char* name) const {
    return handle_ ? reinterpret_cast<Function*>(dlsym(*handle_, name)) : nullptr;
  }

 private:
  std::optional<void*> handle_;
};

}  // namespace weft::detail
