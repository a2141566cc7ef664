// The time to compile a small file, an application and long kernels, with the compiler and flags of this
// program and without a cache.
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>

#include "harness/bench.hpp"
#include "harness/child.hpp"
#include "harness/machine.hpp"
#include "harness/scratch_file.hpp"
#include "peers/absent.hpp"

namespace {

constexpr double kokkos_target = 2;

// Compiles files one after the other. The last one's object must hold the name `expected`.
bench::Contender compiling(const char* name, double target, const std::string& flags,
                           const std::vector<const char*>& sources, const char* expected,
                           const std::string& object) {
  std::string command = "true";
  for (const char* source : sources) {
    command += std::string(" && CCACHE_DISABLE=1 ") + bench::build.compiler + " " + bench::compile_flags() +
               " " + flags + " " + bench::build.preprocessor_flags + " -w -c " +
               bench::shell_word(std::string(BENCH_SOURCE_DIR "/") + source) + " -o " +
               bench::shell_word(object);
  }
  return {.name = name,
          .target = target,
          .reset = [=] { const std::ofstream emptied(object); },
          .run =
              [=] {
                if (std::system(command.c_str()) != 0)
                  throw std::runtime_error("this command failed: " + command);
              },
          .check =
              [=] {
                std::ifstream file(object, std::ios::binary);
                const std::string contents(std::istreambuf_iterator<char>(file), {});
                return contents.find(expected) != std::string::npos;
              }};
}

void compile(bench::Row& row) {
  const bench::ScratchFile object;
  row.samples(3);
  row.add(compiling("weft", 0, "", {"compile_samples/with_weft.cpp"}, "sum_of_squares", object.path()));
#ifdef BENCH_HAS_KOKKOS
  row.add(compiling("Kokkos", kokkos_target, "", {"compile_samples/with_kokkos.cpp"}, "sum_of_squares",
                    object.path()));
#else
  bench::skip_kokkos(row, kokkos_target);
#endif
  row.measure();
}

// Kokkos compiles the same files, against a stand-in for weft's header.
void same_sources(bench::Row& row, const std::vector<const char*>& sources, const char* expected,
                  double target) {
  const bench::ScratchFile object;
  row.samples(3);
  row.add(compiling("weft", 0, "", sources, expected, object.path()));
#ifdef BENCH_HAS_KOKKOS
  const std::string stand_in = "-I" + bench::shell_word(BENCH_SOURCE_DIR "/peers/as_kokkos");
  row.add(compiling("Kokkos", target, stand_in, sources, expected, object.path()));
#else
  bench::skip_kokkos(row, target);
#endif
  row.measure();
}

void application(bench::Row& row) {
  same_sources(row,
               {"../../examples/hydro/start.cpp", "../../examples/hydro/gas.cpp",
                "../../examples/hydro/fluxes.cpp", "../../examples/hydro/step.cpp"},
               "advance", 1);
}

void long_kernels(bench::Row& row) {
  same_sources(row, {"compile_samples/long_kernels.cpp"}, "hourglass_forces", 1 / 1.3);
}

const bench::Registration rows{
    {"compile/small-file", "one for_each and one reduce", compile},
    {"compile/hydro", "the 14 kernels of the hydro example, in four files", application},
    {"compile/long-kernels", "five kernels of some 1,000 operations on a hexahedron's corners",
     long_kernels}};

}  // namespace
