// Runs a kernel and a sort. With an argument it also prints the doctor's problems or the number of threads,
// or reads an array that is gone.
#include <cstdio>
#include <string>
#include <weft/doctor.hpp>
#include <weft/weft.hpp>

#include "kernel.hpp"

// Old code, which is still valid.
struct Limits {
  static constexpr int items = 200'000;
};
constexpr int Limits::items;

int main(int argc, char** argv) {
  const std::string task = argc > 1 ? argv[1] : "";
  const int count = argc > 2 ? std::stoi(argv[2]) : Limits::items;
  if (task == "doctor") {
    for (const auto& problem : weft::doctor().problems()) std::printf("%s\n", problem.what.c_str());
  } else if (task == "threads") {
    std::printf("%d threads\n", weft::host_thread_count());
  } else if (task == "stale") {
    const double* const stale = weft::Array<double>(count).data();
    const weft::Array<double> next(count);
    std::printf("%g\n", stale[1]);
  }
  const weft::Array<double> a(count);
  count_up(a);
  weft::sort(a, weft::greater);
  return weft::to_vector(a).front() == count - 1 ? 0 : 1;
}
