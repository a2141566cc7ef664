#include <cstdio>
#include <weft/core/error.hpp>

namespace weft {

namespace {

// It has no destructor, as it is read while the program ends.
thread_local char latest[1024];

void keep(const char* message) { std::snprintf(latest, sizeof latest, "%s", message); }

}  // namespace

Error::Error(const std::string& message) : std::runtime_error(message) { keep(what()); }
Error::Error(const char* message) : std::runtime_error(message) { keep(what()); }

const char* detail::latest_error() { return latest; }

}  // namespace weft
