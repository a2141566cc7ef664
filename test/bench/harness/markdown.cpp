#include <string_view>

#include "report.hpp"

namespace bench {
namespace {

std::string escaped(const std::string& text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("\\|*<`").find(c) != std::string_view::npos) result += '\\';
    result += c == '\n' ? ' ' : c;
  }
  return result;
}

std::string line(const std::vector<std::string>& cells) {
  std::string text = "|";
  for (const std::string& cell : cells) text += " " + escaped(cell) + " |";
  return text + "\n";
}

std::string heading(const std::vector<std::string>& cells) {
  return "\n" + line(cells) + line(std::vector<std::string>(cells.size(), "---"));
}

std::string headline_table(const Headline& headline) {
  std::string text = heading({"Row", "Work", "weft", "Kokkos's time over weft's", "Limit", "Share of limit"});
  for (const auto& [result, kokkos] : headline.rows) {
    const Timing& subject = result->timings.front();
    text += line({result->headline, title(*result), rate_text(*result, subject), number("%.2f", kokkos),
                  limit_text(*result), share_of_limit(*result, subject)});
  }
  return text + "\n" + headline.text() + "\n";
}

std::string row_lines(const Result& result) {
  std::string name = result.name, work = title(result), text;
  if (!result.error.empty()) return line({name, work, "", "", "", "", "", "", "failed: " + result.error});
  if (!result.skipped.empty())
    return line({name, work, "", "", "", "", "", "", "skipped: " + result.skipped});
  for (const Timing& timing : result.timings) {
    const std::string target = timing.target > 0 ? number("%g", timing.target) : "";
    if (timing.skipped.empty()) {
      const bool subject = &timing == &result.timings.front();
      text += line({name, work, timing.name, with_prefix(timing.median(), "s"),
                    number("%.1f%%", 100 * timing.spread()), rate_text(result, timing),
                    subject ? "" : number("%.2f", ratio(result, timing)), target, verdict(result, timing)});
    } else {
      text += line({name, work, timing.name, "", "", "", "", target, "skipped"});
    }
    name = work = "";
  }
  return text;
}

}  // namespace

std::string markdown_report(const Facts& facts, const std::vector<Result>& results) {
  std::string text, remarks;
  for (const auto& [name, value] : facts) text += "- " + name + ": " + escaped(value) + "\n";
  if (const Headline headline = headline_of(results); !headline.rows.empty())
    text += headline_table(headline);
  for (const GroupMean& mean : group_means(results)) text += "\n" + escaped(mean.text()) + "\n";
  text += heading({"Row", "Work", "Contender", "Median", "Spread", "Rate", "Ratio", "Target", "Verdict"});
  for (const Result& result : results) {
    text += row_lines(result);
    for (const Goal& goal : result.goals)
      remarks += "- " + escaped(result.name + ": " + goal_text(goal)) + "\n";
    for (const std::string& note : result.notes) remarks += "- " + escaped(result.name + ": " + note) + "\n";
  }
  return remarks.empty() ? text : text + "\n" + remarks;
}

}  // namespace bench
