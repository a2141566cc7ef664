// Kernels as users write them, and a whole application. The files of ../everyday register each workload
// once for every library.
#include <chrono>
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

  // Adds the fastest of those variants that have this workload. They are timed in turn.
  void add_fastest(const std::string& contender, std::vector<std::string> variants, double target = 0) const {
    std::erase_if(variants, [this](const std::string& variant) { return !has(variant); });
    std::size_t best = 0;
    if (variants.size() > 1) {
      std::vector<Workload> workloads;
      workloads.reserve(variants.size());
      for (const std::string& variant : variants) workloads.push_back(makers().at(variant).at(name_)());
      auto least = std::chrono::steady_clock::duration::max();
      for (std::size_t run = 0; run < variants.size() * 2 * bench::TilingSearch::launches; ++run) {
        const auto start = std::chrono::steady_clock::now();
        workloads[run % variants.size()].run();
        const auto time = std::chrono::steady_clock::now() - start;
        if (time < least) least = time, best = run % variants.size();
      }
      row_.note(contender + " is fastest as " + variants[best]);
    }
    add(contender, variants[best], target);
  }

  void add_kokkos([[maybe_unused]] const std::vector<std::string>& variants, double target) const {
#ifdef BENCH_HAS_KOKKOS
    bench::start_kokkos();
    add_fastest("Kokkos", variants, target);
#else
    bench::skip_kokkos(row_, target);
#endif
  }

 private:
  bench::Row& row_;
  std::string name_;
  std::vector<double> expected_;
};

// The type of the indices is one more choice. Under g++, a View of rank 3 vectorises only with 64 bits.
std::vector<std::string> plain_kokkos() { return {"Kokkos/int", "Kokkos/Index"}; }

void compare(bench::Row& row, const std::string& name, const std::string& parameter, double kokkos_target,
             double openmp_target) {
  const Contest contest(row, name);
  contest.add("weft", "weft/" + parameter);
  contest.add_kokkos(plain_kokkos(), kokkos_target);
  contest.add("OpenMP", "OpenMP/" + parameter, openmp_target);
  if (contest.has("unchained weft/int"))
    contest.add("weft without a chain", "unchained weft/int", name == "hydro/large" ? 1.4 : 0.95);
  row.measure();
}

// Each library in the fastest form that it has for the kernel.
void compare_tuned(bench::Row& row, const std::string& name) {
  const Contest contest(row, name);
  row.group("everyday kernels with teams or packs");
  contest.add_fastest("weft", {"weft/int", "weft/packs", "weft/tuned"});
  contest.add_kokkos({"Kokkos/int", "Kokkos/Index", "Kokkos SIMD/packs"}, 0.9);
  if (contest.has("Kokkos/int")) contest.add_fastest("plain Kokkos", plain_kokkos());
  row.measure();
}

void compare_with_packs(bench::Row& row, const std::string& name) {
  const Contest contest(row, name);
  row.group("everyday kernels that hold a loop, in packs");
  contest.add("weft", "weft/packs");
  contest.add("plain weft", "weft/int", 3);
  contest.add("vector types", "vectors/packs", 0.9);
  if (contest.has("Kokkos SIMD/packs")) {
#ifdef BENCH_HAS_KOKKOS
    bench::start_kokkos();
#endif
    contest.add("Kokkos SIMD", "Kokkos SIMD/packs", 0.9);
  } else if (makers()["Kokkos SIMD/packs"].empty()) {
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
    const bench::Registration tuned{
        {"everyday/tuned/" + name, recipe.description, [=](bench::Row& row) { compare_tuned(row, name); }}};
  }
}

}  // namespace

Registration::Registration(const char* variant, std::initializer_list<Recipe> recipes) {
  const std::string_view text = variant;
  for (const Recipe& recipe : recipes) {
    makers()[variant][recipe.name] = recipe.make;
    if (text == "weft/int" || text == "weft/Index")
      add_row(recipe, std::string(text.substr(text.find('/') + 1)));
    if (text == "weft/packs") {
      const std::string name = recipe.name;
      const bench::Registration added{{"everyday/packs/" + name, "the kernel of that name, in packs",
                                       [=](bench::Row& row) { compare_with_packs(row, name); }}};
    }
  }
}

}  // namespace everyday
