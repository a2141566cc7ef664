// Kernels as users write them, and a whole application. The files of ../everyday register each workload
// once for every library.
#include <cmath>
#include <map>

#include "everyday/workload.hpp"
#include "harness/bench.hpp"
#include "peers/kokkos.hpp"
#include "peers/tiling.hpp"

namespace everyday {

namespace {

// By variant, and then by name.
std::map<std::string, std::map<std::string, Workload (*)()>>& makers() {
  static std::map<std::string, std::map<std::string, Workload (*)()>> all;
  return all;
}

std::vector<double> results_of_one_run(Workload (*make)()) {
  const Workload fresh = make();
  fresh.run();
  return fresh.results();
}

// Libraries round differently, and some of the kernels work in floats.
bool agree(const std::vector<double>& found, const std::vector<double>& expected) {
  return found.size() == expected.size() && bench::all_of(std::ssize(found), [&](long at) {
           return std::abs(found[at] - expected[at]) <= 2e-5 * (1 + std::abs(expected[at]));
         });
}

void compare(bench::Row& row, const std::string& name, const std::string& parameter, double kokkos_target,
             double openmp_target) {
  const std::vector<double> expected = results_of_one_run(makers().at("serial/int").at(name));
  const auto add = [&](const std::string& library, double target) {
    const auto make = makers().at(library + "/" + parameter).at(name);
    const Workload workload = make();
    for (int launch = 0; launch < bench::TilingSearch::launches; ++launch) workload.run();
    row.add({.name = library, .target = target, .run = workload.run, .check = [&expected, make] {
               return agree(results_of_one_run(make), expected);
             }});
  };
  add("weft", 0);
#ifdef BENCH_HAS_KOKKOS
  bench::start_kokkos();
  add("Kokkos", kokkos_target);
#else
  bench::skip_kokkos(row, kokkos_target);
#endif
  add("OpenMP", openmp_target);
  row.measure();
}

void add_row(const Recipe& recipe, const std::string& parameter) {
  const std::string name = recipe.name;
  if (name.starts_with("hydro/")) {
    const double kokkos_target = name == "hydro/large" ? 0 : 2.5;
    const bench::Registration added{{name, recipe.description, [=](bench::Row& row) {
                                       compare(row, name, parameter, kokkos_target, 1);
                                     }}};
  } else {
    const bench::Registration added{
        {"everyday/" + parameter + "/" + name, recipe.description, [=](bench::Row& row) {
           row.group("everyday kernels with " + parameter);
           compare(row, name, parameter, 0.9, 0.9);
         }}};
  }
}

}  // namespace

Registration::Registration(const char* variant, std::initializer_list<Recipe> recipes) {
  const std::string_view text = variant;
  for (const Recipe& recipe : recipes) {
    makers()[variant][recipe.name] = recipe.make;
    if (text.starts_with("weft/")) add_row(recipe, std::string(text.substr(text.find('/') + 1)));
  }
}

}  // namespace everyday
