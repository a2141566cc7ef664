// Results as a table, as JSON and as Markdown.
#pragma once

#include <string>
#include <vector>

#include "bench.hpp"
#include "machine.hpp"

namespace bench {

/// The table comes in pieces, so that each row can be printed as soon as it is known.
std::string table_header(const Facts& facts);
std::string table_row(const Result& result);
std::string table_summary(const std::vector<Result>& results);

std::string json_report(const Facts& facts, const std::vector<Result>& results);
std::string markdown_report(const Facts& facts, const std::vector<Result>& results);

/// The comparison with Kokkos over those of `headline_names` that were measured.
struct Headline {
  static constexpr double mean_target = 4, lowest_target = 0.97;
  struct Entry {
    const Result* result;
    double ratio;
  };
  std::vector<Entry> rows;
  std::vector<std::string> missing;
  double mean = 0, lowest = 0;
  bool resized = false;

  /// "met", "missed", or "" if a row is missing or was resized.
  std::string verdict() const;
  std::string text() const;
};
Headline headline_of(const std::vector<Result>& results);

/// One peer's ratios over the rows of a group.
struct GroupMean {
  std::string group, peer;
  int rows = 0;
  double mean = 0;
  const Result* lowest_row = nullptr;
  double lowest = 0;

  double target() const {
    if (peer == "Kokkos") return group.ends_with("packs") ? 3 : 2;
    return peer == "OpenMP" ? 1.3 : peer == "plain weft" ? 3 : 0.9;
  }
  std::string verdict() const { return mean >= target() ? "met" : "missed"; }
  std::string text() const;
};
std::vector<GroupMean> group_means(const std::vector<Result>& results);

std::string number(const char* format, double value);
/// Three or four digits and an SI prefix.
std::string with_prefix(double value, const std::string& unit);
std::string title(const Result& result);
std::string goal_text(const Goal& goal);
/// These three are empty for a row that lacks the figure.
std::string rate_text(const Result& result, const Timing& timing);
std::string limit_text(const Result& result);
std::string share_of_limit(const Result& result, const Timing& timing);

/// The peer's median time over the subject's.
inline double ratio(const Result& result, const Timing& peer) {
  return peer.median() / result.timings.front().median();
}

/// "met", "missed", "skipped", "wrong" (the contender's answer), or "" where there is nothing to judge.
inline std::string verdict(const Result& result, const Timing& timing) {
  if (!timing.skipped.empty()) return "skipped";
  if (!timing.correct) return "wrong";
  if (timing.target == 0 || result.failed()) return "";
  return ratio(result, timing) >= timing.target ? "met" : "missed";
}

}  // namespace bench
