// The harness's promises, tested on rows that do no real work.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "harness/bench.hpp"
#include "harness/child.hpp"
#include "harness/report.hpp"

namespace {

void answer(bench::Row& row, bool peer_is_right) {
  row.samples(1);
  row.add({.name = "subject", .run = [] {}, .check = [] { return true; }});
  row.add({.name = "peer", .target = 1e9, .run = [] {}, .check = [=] { return peer_is_right; }});
  row.measure();
}

const bench::Registration rows{{"missed", "", [](bench::Row& row) { answer(row, true); }},
                               {"wrong", "", [](bench::Row& row) { answer(row, false); }},
                               {"skips", "", [](bench::Row& row) { row.skip("absent"); }},
                               {"throws", "", [](bench::Row&) { throw std::runtime_error("broken"); }},
                               {"unmeasured", "", [](bench::Row&) {}},
                               {"unchecked", "", [](bench::Row& row) {
                                  row.add({.name = "subject", .run = [] {}});
                                  row.measure();
                                }}};

bool contains(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

}  // namespace

TEST_CASE("the exit status tells failures and bad arguments from missed targets") {
  const std::pair<const char*, int> cases[] = {
      {"--filter=missed", 0},     {"--filter=skips", 0},     {"--filter=wrong", 1},   {"--filter=throws", 1},
      {"--filter=unmeasured", 1}, {"--filter=unchecked", 1}, {"--filter=nothing", 2}, {"--filter", 2},
      {"--samples=0", 2},         {"--samples=3x", 2},       {"--unknown", 2},        {"--list", 0},
      {"--scale=0", 2},           {"--scale=nan", 2}};
  for (const auto& entry : cases) {
    const char* const arguments[] = {"bench", entry.first};
    INFO(std::string(entry.first));
    CHECK(bench::run(2, arguments, {.prints = false}) == entry.second);
  }
}

TEST_CASE("contenders take turns in rotating order, and every run follows a reset") {
  // Reporting every sample as slow turns batching off and makes the first run a sample.
  const bench::Program program{.slowest = [](double value) { return value > 0 ? 1.0 : 0.0; }};
  bench::Result result;
  bench::Row row(result, program, {.samples = 3});
  std::string log;
  for (const char* name : {"a", "b", "c"})
    row.add({.name = name,
             .reset = [&] { log += '-'; },
             .run = [&, name] { log += name; },
             .check = [&] { return !(log += '?').empty(); }});
  row.measure();
  CHECK(log == "-a?-b?-c?-b-c-a-c?-a?-b?");
}

TEST_CASE("short runs are batched") {
  const bench::Program program;
  bench::Result result;
  bench::Row row(result, program, {.samples = 2});
  answer(row, true);
  CHECK(result.timings[0].batch > 1);
  CHECK(result.timings[0].samples.size() == 2);
}

TEST_CASE("reports give ratios and verdicts, and text stays text") {
  bench::Result result;
  result.name = "a\"b\\c\n";
  result.timings = {{.name = "subject", .samples = {1, 2, 9}},
                    {.name = "slow", .target = 3, .samples = {6}},
                    {.name = "fast", .target = 1, .samples = {1}},
                    {.name = "absent", .target = 1, .skipped = "not found"}};
  const std::string json = bench::json_report({}, {result});
  CHECK(contains(json, R"("name": "a\"b\\c\u000a")"));
  CHECK(contains(json, R"("ratio": 3, "target": 3, "verdict": "met")"));
  CHECK(contains(json, R"("ratio": 0.5, "target": 1, "verdict": "missed")"));
  CHECK(contains(json, R"("ratio": null, "target": 1, "verdict": "skipped")"));
  CHECK(contains(bench::table_summary({result}), "met: 1, missed: 1. Skipped: 1. Failed rows: 0"));
}

TEST_CASE("sizes follow --scale and --odd") {
  const bench::Program program;
  bench::Result result;
  CHECK(bench::Row(result, program, {}).scaled(256, 3) == 256);
  CHECK(result.sizes.empty());
  CHECK(bench::Row(result, program, {.scale = 8}).scaled(256, 3) == 512);
  CHECK(result.sizes == "256 became 512");
  CHECK(bench::Row(result, program, {.odd = true}).scaled(1024, 3, 32) == 1056);
}

TEST_CASE("each peer has a mean over the rows of a group") {
  std::vector<bench::Result> results(3);
  for (int row = 0; row < 3; ++row) {
    results[row].name = "row " + std::to_string(row);
    results[row].group = row < 2 ? "kernels" : "";
    results[row].timings = {{.name = "weft", .samples = {1}},
                            {.name = "Kokkos", .samples = {row == 0 ? 9.0 : 1.0}},
                            {.name = "OpenMP", .samples = {1.25}}};
  }
  const std::vector<bench::GroupMean> means = bench::group_means(results);
  REQUIRE(means.size() == 2);
  CHECK(means[0].mean == doctest::Approx(3));
  CHECK(means[0].verdict() == "met");
  CHECK(means[0].lowest_row->name == "row 1");
  CHECK(means[1].verdict() == "missed");
}

TEST_CASE("the geometric mean is judged only over all the headline rows") {
  std::vector<bench::Result> results;
  for (const char* name : bench::headline_names) {
    bench::Result& result = results.emplace_back();
    result.name = "a|b";
    result.headline = name;
    result.timings = {{.name = "weft", .samples = {1}},
                      {.name = "Kokkos", .samples = {results.size() % 2 ? 1.0 : 25.0}}};
  }
  CHECK(bench::headline_of(results).mean == doctest::Approx(5));
  CHECK(bench::headline_of(results).verdict() == "met");
  CHECK(contains(bench::markdown_report({}, results), "| a\\|b |"));
  results[0].timings[1].samples = {0.9};
  CHECK(bench::headline_of(results).verdict() == "missed");
  results[0].timings[0].correct = false;
  CHECK(bench::headline_of(results).missing == std::vector<std::string>{"triad"});
  CHECK(bench::headline_of(results).verdict().empty());
}

TEST_CASE("a child's row comes back whole, and an absent child is skipped") {
  const bench::Program program;
  const auto in_child = [&](const char* child, const char* name) {
    bench::Result result;
    result.name = name;
    bench::Row row(result, program, {.samples = 2});
    bench::in_child({.program = child, .environment = {"BENCH_AS_CHILD=it's set"}})(row);
    return result;
  };
  const bench::Result missed = in_child("harness_test", "missed");
  REQUIRE(missed.timings.size() == 2);
  CHECK(missed.timings[1].samples.size() == 2);
  CHECK(bench::verdict(missed, missed.timings[1]) == "missed");
  CHECK(in_child("harness_test", "wrong").failed());
  CHECK(in_child("harness_test", "throws").error == "it threw: broken");
  CHECK_THROWS(in_child("harness_test", "nothing"));
  CHECK(contains(in_child("absent", "missed").skipped, "programs/absent.cpp"));
}

int main(int argc, char** argv) {
  if (std::getenv("BENCH_AS_CHILD") != nullptr) return bench::run(argc, argv);
  return doctest::Context(argc, argv).run();
}
