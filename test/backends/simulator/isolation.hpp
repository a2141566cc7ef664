// Runs each test in a process of its own. Sticky errors last for the life of a process, violations end it,
// and weft reads a device's limits once. The parent never touches the runtime, so every child starts afresh.
#pragma once

#include <doctest/doctest.h>

namespace weft_sim {

/// Checks that `body` returns and the process then exits with 0.
void check_passes(void (*body)());
/// Checks that `body` is stopped by this signal, having printed `message`.
void check_dies(void (*body)(), int signal, const char* message);
/// Ends a child with a failure unless the condition holds.
void expect(bool condition, const char* text, const char* file, int line);

}  // namespace weft_sim

#define EXPECT(...) ::weft_sim::expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

#define WEFT_SIM_CASE(body, name, check) \
  static void body();                    \
  TEST_CASE(name) { check; }             \
  static void body()
#define WEFT_SIM_PASSES(body, name) WEFT_SIM_CASE(body, name, ::weft_sim::check_passes(body))
#define WEFT_SIM_DIES(body, name, signal, message) \
  WEFT_SIM_CASE(body, name, ::weft_sim::check_dies(body, signal, message))

#define ISOLATED_CASE(name) WEFT_SIM_PASSES(DOCTEST_ANONYMOUS(isolated_), name)
#define FATAL_CASE(name, signal, message) WEFT_SIM_DIES(DOCTEST_ANONYMOUS(fatal_), name, signal, message)
