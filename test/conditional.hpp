// Test cases that not every build or machine can run.
#pragma once

#include <doctest/doctest.h>

#include <cstdio>

/// A TEST_CASE that runs only where `condition` holds. CTest has it as a test of its own, and where it cannot
/// run reports it as skipped, with what it `needs`. The name holds no comma or semicolon.
#define TEST_CASE_IF(name, condition, needs) \
  WEFT_TEST_CASE_IF(name, condition, needs, DOCTEST_ANONYMOUS(conditional_case_))

#define WEFT_TEST_CASE_IF(name, condition, needs, function) \
  static void function();                                   \
  TEST_CASE((name) * doctest::test_suite("conditional")) {  \
    if (condition) {                                        \
      function();                                           \
    } else {                                                \
      std::printf("skipped: '%s' needs %s\n", name, needs); \
    }                                                       \
  }                                                         \
  static void function()
