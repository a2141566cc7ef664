#include <charconv>
#include <cmath>

#include "report.hpp"

namespace bench {
namespace {

std::string json(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < 0x20) {
      quoted += {'\\', 'u', '0', '0', "01"[c >> 4], "0123456789abcdef"[c & 15]};
      continue;
    }
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

std::string json(double value) {
  if (!std::isfinite(value)) return "null";
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, value).ptr};
}

std::string or_null(const std::string& text) { return text.empty() ? "null" : json(text); }
std::string or_null(double value) { return value == 0 ? "null" : json(value); }
std::string boolean(bool value) { return value ? "true" : "false"; }

template <class Items, class Convert>
std::string joined(const Items& items, Convert convert, const char* separator = ", ") {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : separator) + convert(item);
  return text;
}

template <class Items, class Convert>
std::string array(const Items& items, Convert convert, const char* separator = ", ") {
  return '[' + joined(items, convert, separator) + ']';
}

// The values are JSON already.
std::string object(const Facts& members) {
  return '{' + joined(members, [](const auto& member) { return json(member.first) + ": " + member.second; }) +
         '}';
}

std::string json(const Result& result, const Timing& timing) {
  return object({{"name", json(timing.name)},
                 {"skipped", or_null(timing.skipped)},
                 {"correct", timing.samples.empty() ? "null" : boolean(timing.correct)},
                 {"median_seconds", json(timing.median())},
                 {"spread", json(timing.spread())},
                 {"rate", or_null(result.work / timing.median())},
                 {"ratio", json(ratio(result, timing))},
                 {"target", or_null(timing.target)},
                 {"verdict", or_null(verdict(result, timing))},
                 {"batch", std::to_string(timing.batch)},
                 {"samples", array(timing.samples, [](double sample) { return json(sample); })}});
}

std::string json(const Goal& goal) {
  return object({{"name", json(goal.name)},
                 {"value", json(goal.value)},
                 {goal.at_least ? "at_least" : "at_most", json(goal.target)},
                 {"verdict", json(goal.met() ? "met" : "missed")}});
}

std::string json(const Result& result) {
  return object(
      {{"name", json(result.name)},
       {"description", json(result.description)},
       {"sizes", or_null(result.sizes)},
       {"headline", or_null(result.headline)},
       {"group", or_null(result.group)},
       {"failed", boolean(result.failed())},
       {"error", or_null(result.error)},
       {"skipped", or_null(result.skipped)},
       {"work", or_null(result.work)},
       {"unit", or_null(result.unit)},
       {"limit_name", or_null(result.limit_name)},
       {"limit", or_null(result.limit)},
       {"contenders", array(result.timings, [&](const Timing& timing) { return json(result, timing); })},
       {"goals", array(result.goals, [](const Goal& goal) { return json(goal); })},
       {"notes", array(result.notes, [](const std::string& note) { return json(note); })}});
}

}  // namespace

std::string json_report(const Facts& facts, const std::vector<Result>& results) {
  Facts machine;
  for (const auto& [name, value] : facts) machine.emplace_back(name, json(value));
  const auto row = [](const Result& result) { return json(result); };
  const auto group = [](const GroupMean& mean) {
    return object({{"name", json(mean.group)},
                   {"peer", json(mean.peer)},
                   {"rows", std::to_string(mean.rows)},
                   {"geometric_mean", json(mean.mean)},
                   {"lowest", json(mean.lowest)},
                   {"verdict", json(mean.verdict())}});
  };
  const Headline headline = headline_of(results);
  const std::string summary =
      object({{"geometric_mean", json(headline.mean)},
              {"lowest", or_null(headline.lowest)},
              {"missing", array(headline.missing, [](const std::string& name) { return json(name); })},
              {"verdict", or_null(headline.verdict())}});
  return object({{"machine", object(machine)},
                 {"headline", summary},
                 {"groups", array(group_means(results), group)},
                 {"rows", array(results, row, ",\n")}}) +
         "\n";
}

}  // namespace bench
