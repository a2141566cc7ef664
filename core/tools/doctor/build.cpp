#include "build.hpp"

#include <cstdio>
#include <cstring>

#include "../display/text.hpp"

namespace weft::detail {

namespace {

constexpr int ways_of_optimising = static_cast<int>(Optimising::fully) + 1;
// In the order of VectorSet. Each has all that those before it of the same family have.
constexpr const char* vector_names[] = {"SSE2", "AVX", "AVX2", "AVX-512", "NEON", "SVE", ""};
constexpr int vector_sets = sizeof vector_names / sizeof *vector_names;

// The name of one file for each kind of build, or nothing. It is copied, since a plugin may be unloaded.
char kernel_files[ways_of_optimising][vector_sets][64];

int place_among_vectors(const std::string& name) {
  for (int place = 0; place < vector_sets - 1; ++place) {
    if (name == vector_names[place]) return place;
  }
  return -1;
}

}  // namespace

bool note_kernel_file(Optimising optimising, VectorSet vectors, const char* file) noexcept {
  auto& name = kernel_files[static_cast<int>(optimising)][static_cast<int>(vectors)];
  const char* const slash = std::strrchr(file, '/');
  if (name[0] == '\0') std::snprintf(name, sizeof name, "%s", slash != nullptr ? slash + 1 : file);
  return true;
}

void describe_kernel_files(Checkup::Build& build, const FileBuild* skipped) {
  for (int how = 0; how < ways_of_optimising; ++how) {
    for (int set = 0; set < vector_sets; ++set) {
      const auto optimising = static_cast<Optimising>(how);
      if (kernel_files[how][set][0] == '\0') continue;
      if (skipped != nullptr && skipped->optimising == optimising &&
          static_cast<int>(skipped->vectors) == set)
        continue;
      build.file = kernel_files[how][set];
      build.optimised = optimising != Optimising::not_at_all;
      build.for_size = optimising == Optimising::for_size;
      build.has_kernel_flags = optimising != Optimising::without_kernel_flags;
      build.vectors = vector_names[set];
      return;
    }
  }
  if (skipped != nullptr) describe_kernel_files(build);
}

std::vector<Checkup::Problem> build_problems(const Checkup::Build& build, const std::string& offered) {
  using display::formatted;
  std::vector<Checkup::Problem> problems;
  const std::string kernels =
      build.file.empty() ? "The program's kernels" : "The kernels of " + display::printable(build.file, 60);
  if (!build.optimised) {
    problems.push_back({"unoptimised",
                        kernels + " were compiled without optimisation, which makes them many times slower "
                                  "on the host.",
                        "Configure with -DCMAKE_BUILD_TYPE=Release, or compile with -O3. If weft_link has "
                        "SOURCES, list that file there."});
  } else if (build.for_size) {
    problems.push_back({"optimised-for-size", kernels + " were optimised for size, so few are vectorised.",
                        "Configure with -DCMAKE_BUILD_TYPE=Release, or compile with -O3."});
  } else if (!build.has_kernel_flags) {
    problems.push_back({"no-kernel-flags",
                        kernels + " were compiled without weft's flags, so many are not vectorised.",
                        "Call weft_link on that target, and list the file if it has SOURCES. Under Make, use "
                        "the flags that pkg-config gives."});
  }
  if (build.optimised && !build.library_optimised) {
    problems.push_back({"unoptimised", "weft's own library was compiled without optimisation.",
                        "Configure it with -DCMAKE_BUILD_TYPE=Release."});
  }
  const int compiled = place_among_vectors(build.vectors), present = place_among_vectors(offered);
  if (compiled >= 0 && present >= 0 && compiled != present) {
    problems.push_back({compiled < present ? "narrow-vectors" : "missing-vectors",
                        formatted("%s were compiled for %s, but this processor has %s%s.", kernels.c_str(),
                                  build.vectors.c_str(), compiled < present ? "" : "only ", offered.c_str()),
                        "Configure on this machine with -DWEFT_ARCH=native, or compile with -march=native."});
  }
  return problems;
}

std::string slow_build_finding() {
  Checkup::Build build;
  describe_kernel_files(build);
  // The step from AVX2 to AVX-512, or from NEON to SVE, is left to the doctor.
  const bool is_narrow = build.vectors == "SSE2" || build.vectors == "AVX";
  const std::vector<Checkup::Problem> problems = build_problems(build, is_narrow ? processor_vectors() : "");
  return problems.empty() ? "" : problems.front().what + ' ' + problems.front().remedy;
}

}  // namespace weft::detail
