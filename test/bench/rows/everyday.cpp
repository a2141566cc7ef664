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

// Adds one workload's variants to a row.
class Contest {
 public:
  Contest(bench::Row& row, std::string name)
      : row_(row),
        name_(std::move(name)),
        expected_(results_of_one_run(makers().at("serial/int").at(name_))) {}

  bool has(const std::string& variant) const { return makers()[variant].contains(name_); }

  void add(const std::string& contender, const std::string& variant, double target = 0) const {
    const auto make = makers().at(variant).at(name_);
    const Workload workload = make();
    for (int launch = 0; launch < bench::TilingSearch::launches; ++launch) workload.run();
    row_.add({.name = contender, .target = target, .run = workload.run, .check = [this, make] {
                return agree(results_of_one_run(make), expected_);
              }});
  }

  void add_kokkos([[maybe_unused]] const std::string& parameter, double target) const {
#ifdef BENCH_HAS_KOKKOS
    bench::start_kokkos();
    add("Kokkos", "Kokkos/" + parameter, target);
#else
    bench::skip_kokkos(row_, target);
#endif
  }

 private:
  bench::Row& row_;
  std::string name_;
  std::vector<double> expected_;
};

void compare(bench::Row& row, const std::string& name, const std::string& parameter, double kokkos_target,
             double openmp_target) {
  const Contest contest(row, name);
  contest.add("weft", "weft/" + parameter);
  contest.add_kokkos(parameter, kokkos_target);
  contest.add("OpenMP", "OpenMP/" + parameter, openmp_target);
  if (contest.has("unchained weft/int"))
    contest.add("weft without a chain", "unchained weft/int", name == "hydro/large" ? 1.4 : 0.95);
  row.measure();
}

// A kernel with no loop of its own runs in its plain form.
void compare_with_packs(bench::Row& row, const std::string& name) {
  const Contest contest(row, name);
  const bool packed = contest.has("weft/packs");
  row.group("everyday kernels with packs");
  contest.add("weft", packed ? "weft/packs" : "weft/int");
  contest.add_kokkos("int", 0.9);
  if (packed) {
    contest.add("plain weft", "weft/int", 3);
    contest.add("vector types", "vectors/packs", 0.9);
  }
  if (contest.has("Kokkos SIMD/packs")) {
    contest.add("Kokkos SIMD", "Kokkos SIMD/packs", 0.9);
  } else if (packed && makers()["Kokkos SIMD/packs"].empty()) {
    row.skip_peer("Kokkos SIMD", 0.9, "its kernels are written for Kokkos 4.6");
  }
  row.measure();
}

void add_row(const Recipe& recipe, const std::string& parameter) {
  const std::string name = recipe.name;
  if (name.starts_with("hydro/")) {
    const double kokkos_target = name == "hydro/large" ? 3 : 2.5;
    const bench::Registration added{{name, recipe.description, [=](bench::Row& row) {
                                       compare(row, name, parameter, kokkos_target, 1);
                                     }}};
    return;
  }
  const bench::Registration added{
      {"everyday/" + parameter + "/" + name, recipe.description, [=](bench::Row& row) {
         row.group("everyday kernels with " + parameter);
         compare(row, name, parameter, 0.9, 0.9);
       }}};
  if (parameter == "int") {
    const bench::Registration with_packs{{"everyday/packs/" + name, recipe.description,
                                          [=](bench::Row& row) { compare_with_packs(row, name); }}};
  }
}

}  // namespace

Registration::Registration(const char* variant, std::initializer_list<Recipe> recipes) {
  const std::string_view text = variant;
  for (const Recipe& recipe : recipes) {
    makers()[variant][recipe.name] = recipe.make;
    if (text.starts_with("weft/") && text != "weft/packs")
      add_row(recipe, std::string(text.substr(text.find('/') + 1)));
  }
}

}  // namespace everyday
