// Catches reports and matches their text.
#pragma once

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>
#include <weft/core.hpp>

using weft::Array;
using weft::Index;

// The text of the exception that `work` or the wait after it throws.
template <class Exception = weft::KernelFault, class Work>
std::string report_of(const Work& work) {
  try {
    work();
    weft::wait();
  } catch (const Exception& exception) {
    return exception.what();
  }
  return "no report";
}

inline void check_says(const std::string& report, std::initializer_list<std::string> parts) {
  for (const std::string& part : parts) {
    const bool found = report.find(part) != std::string::npos;
    CHECK_MESSAGE(found, "'", part, "' is not in: ", report);
  }
}

template <class T, int Rank>
double total_of(const Array<T, Rank>& array) {
  double total = 0;
  for (const T value : weft::to_vector(array)) total += static_cast<double>(value);
  return total;
}
