// What the forms of the report share.
#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iterator>

namespace bench {

std::string number(const char* format, double value) {
  char text[64];
  std::snprintf(text, sizeof text, format, value);
  return text;
}

std::string with_prefix(double value, const std::string& unit) {
  constexpr const char* prefixes[] = {"n", "u", "m", "", "k", "M", "G", "T"};
  int prefix = 3;
  for (; value < 1 && prefix > 0; --prefix) value *= 1000;
  for (; value >= 1000 && prefix < 7; ++prefix) value /= 1000;
  // A prefix joins a symbol (GB/s) but not a word (M keys/s).
  const char* gap = prefix != 3 && unit.size() > 3 && unit != "flop/s" ? " " : "";
  return number(value < 10 ? "%.2f " : "%.1f ", value) + prefixes[prefix] + gap + unit;
}

std::string title(const Result& result) {
  return result.description + (result.sizes.empty() ? "" : " [" + result.sizes + "]");
}

std::string goal_text(const Goal& goal) {
  return goal.name + ": " + number("%.4g", goal.value) + ", target at " +
         (goal.at_least ? "least " : "most ") + number("%.4g", goal.target) +
         (goal.met() ? ", met" : ", missed");
}

Headline headline_of(const std::vector<Result>& results) {
  Headline headline;
  double logarithms = 0;
  for (const char* name : headline_names) {
    const std::size_t before = headline.rows.size();
    for (const Result& result : results) {
      if (result.headline != name || result.failed() || headline.rows.size() > before) continue;
      for (const Timing& timing : result.timings)
        if (timing.name == "Kokkos" && !timing.samples.empty())
          headline.rows.push_back({&result, ratio(result, timing)});
    }
    if (headline.rows.size() == before) {
      headline.missing.emplace_back(name);
      continue;
    }
    const Headline::Entry& entry = headline.rows.back();
    logarithms += std::log(entry.ratio);
    if (before == 0 || entry.ratio < headline.lowest) headline.lowest = entry.ratio;
    headline.resized |= !entry.result->sizes.empty();
  }
  headline.mean = std::exp(logarithms / static_cast<double>(headline.rows.size()));
  return headline;
}

std::string Headline::verdict() const {
  if (!missing.empty() || resized) return "";
  return mean >= mean_target && lowest >= lowest_target ? "met" : "missed";
}

std::string Headline::text() const {
  std::string line = "Geometric mean of Kokkos's time over weft's, in " + std::to_string(rows.size()) +
                     " of the " + std::to_string(std::size(headline_names)) +
                     " headline rows: " + number("%.2f", mean) + "; the lowest is " + number("%.3f", lowest) +
                     ".";
  if (verdict().empty()) return line + " The targets apply to all the rows at their own sizes.";
  return line + " Targets " + number("%g", mean_target) + " and " + number("%g", lowest_target) + ": " +
         verdict() + ".";
}

std::vector<GroupMean> group_means(const std::vector<Result>& results) {
  std::vector<GroupMean> means;
  for (const Result& result : results) {
    if (result.group.empty() || result.failed()) continue;
    for (const Timing& peer : result.timings) {
      if (&peer == &result.timings.front() || peer.samples.empty()) continue;
      auto entry = std::ranges::find_if(means, [&](const GroupMean& known) {
        return known.group == result.group && known.peer == peer.name;
      });
      if (entry == means.end()) entry = means.insert(entry, {result.group, peer.name});
      const double value = ratio(result, peer);
      entry->mean += std::log(value);
      if (entry->rows++ == 0 || value < entry->lowest) {
        entry->lowest = value;
        entry->lowest_row = &result;
      }
    }
  }
  for (GroupMean& entry : means) entry.mean = std::exp(entry.mean / entry.rows);
  return means;
}

std::string GroupMean::text() const {
  return "Geometric mean of " + peer + "'s time over weft's, in " + std::to_string(rows) + " " + group +
         ": " + number("%.2f", mean) + "; target " + number("%g", target()) + ", " + verdict() +
         ". The lowest is " + number("%.2f", lowest) + ", in " + lowest_row->name + ".";
}

std::string share_of_limit(const Result& result, const Timing& timing) {
  return result.limit > 0 ? number("%.0f%%", 100 * result.work / timing.median() / result.limit) : "";
}

std::string rate_text(const Result& result, const Timing& timing) {
  return result.work > 0 ? with_prefix(result.work / timing.median(), result.unit + "/s") : "";
}

std::string limit_text(const Result& result) {
  return result.limit > 0 ? result.limit_name + " " + with_prefix(result.limit, result.unit + "/s") : "";
}

}  // namespace bench
