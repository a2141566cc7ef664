// With --before-kokkos it runs the cases that need no GPU, and without it the rest.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <string_view>
#include <weft/core/device.hpp>

int main(int argc, char** argv) {
  doctest::Context tests(argc, argv);
  const bool before = argc == 2 && std::string_view(argv[1]) == "--before-kokkos";
  tests.addFilter(before ? "test-case" : "test-case-exclude", "before Kokkos starts*");
  if (before) return tests.run();
  if (weft::device_count() == 0 || weft::device(0).is_host()) {
    std::puts("skipped: this Kokkos starts only with a GPU");
    return 0;
  }
  const Kokkos::ScopeGuard guard(argc, argv);
  return tests.run();
}
