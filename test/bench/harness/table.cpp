#include <algorithm>
#include <map>

#include "report.hpp"

namespace bench {
namespace {

std::string padding(const std::string& text, std::size_t width) {
  return std::string(width - std::min(width - 1, text.size()), ' ');  // NOLINT(*-braced-init-list)
}
std::string left(const std::string& text, std::size_t width) { return text + padding(text, width); }
std::string right(const std::string& text, std::size_t width) { return padding(text, width) + text; }

std::string columns(const std::string (&cell)[8]) {
  std::string line = "  " + left(cell[0], 22) + right(cell[1], 10) + right(cell[2], 8) + right(cell[3], 20) +
                     right(cell[4], 10) + right(cell[5], 8) + right(cell[6], 8) + "  " + cell[7];
  line.erase(line.find_last_not_of(' ') + 1);
  return line + "\n";
}

std::string contender_line(const Result& result, const Timing& timing) {
  const std::string target = timing.target > 0 ? number("%g", timing.target) : "";
  if (!timing.skipped.empty())
    return columns({timing.name, "", "", "", "", "", target, "skipped: " + timing.skipped});
  return columns({timing.name, with_prefix(timing.median(), "s"), number("%.1f%%", 100 * timing.spread()),
                  rate_text(result, timing), share_of_limit(result, timing),
                  &timing == &result.timings.front() ? "" : number("%.3f", ratio(result, timing)), target,
                  timing.correct ? verdict(result, timing) : "WRONG ANSWER"});
}

}  // namespace

std::string table_header(const Facts& facts) {
  std::string text;
  for (const auto& [name, value] : facts) text += left(name, 10) + value + "\n";
  return text +
         "\nA ratio is the peer's median time over the first contender's. Spread is the interquartile "
         "range.\n\n" +
         columns({"", "median", "spread", "rate", "of limit", "ratio", "target", ""});
}

std::string table_row(const Result& result) {
  std::string text = result.name + ": " + title(result);
  if (result.limit > 0) text += " (" + limit_text(result) + ")";
  text += "\n";
  if (!result.error.empty()) return text + "  FAILED: " + result.error + "\n";
  if (!result.skipped.empty()) return text + "  skipped: " + result.skipped + "\n";
  for (const Timing& timing : result.timings) text += contender_line(result, timing);
  for (const Goal& goal : result.goals) text += "  " + goal_text(goal) + "\n";
  for (const std::string& note : result.notes) text += "  note: " + note + "\n";
  return text;
}

std::string table_summary(const std::vector<Result>& results) {
  std::map<std::string, int> count;
  for (const Result& result : results) {
    if (result.failed()) {
      ++count["failed"];
    } else if (!result.skipped.empty()) {
      ++count["skipped"];
    } else {
      for (const Timing& timing : result.timings) ++count[verdict(result, timing)];
      for (const Goal& goal : result.goals) ++count[goal.met() ? "met" : "missed"];
    }
  }
  std::string text;
  if (const Headline headline = headline_of(results); !headline.rows.empty()) {
    text = "\n" + left("Headline row", 16) + right("ratio", 8) + right("of limit", 10) + "\n";
    for (const auto& [result, kokkos] : headline.rows)
      text += left(result->headline, 16) + right(number("%.3f", kokkos), 8) +
              right(share_of_limit(*result, result->timings.front()), 10) + "  " + limit_text(*result) + "\n";
    text += headline.text() + "\n";
    if (!headline.verdict().empty()) ++count[headline.verdict()];
  }
  for (const GroupMean& mean : group_means(results)) {
    text += "\n" + mean.text();
    ++count[mean.verdict()];
  }
  if (!text.empty() && text.back() != '\n') text += "\n";
  return text + "\nTargets met: " + std::to_string(count["met"]) +
         ", missed: " + std::to_string(count["missed"]) + ". Skipped: " + std::to_string(count["skipped"]) +
         ". Failed rows: " + std::to_string(count["failed"]) + ".\n";
}

}  // namespace bench
