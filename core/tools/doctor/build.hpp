// How the program's kernels were compiled, and what that costs. The doctor and the profile share it.
#pragma once

#include <weft/core/checkup.hpp>

namespace weft::detail {

// Puts into `build` the slowest of the ways in which files with kernels were compiled, if there is any.
// `skipped` is left out, unless it is the only one.
void describe_kernel_files(Checkup::Build& build, const FileBuild* skipped = nullptr);

// What slows such a build on a processor with these vectors, the worst first.
std::vector<Checkup::Problem> build_problems(const Checkup::Build& build, const std::string& offered);

// The worst of them for this program and its remedy, or nothing where the rest would gain little.
std::string slow_build_finding();

}  // namespace weft::detail
