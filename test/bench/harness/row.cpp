// Times one row.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <iterator>
#include <stdexcept>

#include "bench.hpp"
#include "machine.hpp"

namespace bench {
namespace {

constexpr double row_seconds = 0.8;
constexpr double shortest_sample = 2e-3;  // far above the clock's resolution and the cost of waking threads
constexpr double slow_run = 0.25;         // warming up is lost in a run this long, so the first one counts
constexpr long largest_batch = 1L << 26;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double quantile(std::vector<double> values, double fraction) {
  if (values.empty()) return std::nan("");
  std::sort(values.begin(), values.end());
  const double position = fraction * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   position - static_cast<double>(below));
}

}  // namespace

double Timing::median() const { return quantile(samples, 0.5); }
double Timing::spread() const { return (quantile(samples, 0.75) - quantile(samples, 0.25)) / median(); }

bool Result::failed() const {
  return !error.empty() || std::ranges::any_of(timings, [](const Timing& timing) { return !timing.correct; });
}

long Row::scaled(long extent, int rank, long step) {
  const double steps =
      static_cast<double>(extent) * std::pow(settings_.scale, 1.0 / rank) / static_cast<double>(step);
  const long size = step * (std::max(1L, std::lround(steps)) | (settings_.odd ? 1 : 0));
  if (size != extent) {
    result_.sizes +=
        (result_.sizes.empty() ? "" : ", ") + std::to_string(extent) + " became " + std::to_string(size);
  }
  return size;
}

void Row::headline(std::string name) {
  if (std::ranges::find(headline_names, name) == std::end(headline_names))
    throw std::logic_error("'" + name + "' is not one of bench::headline_names");
  result_.headline = std::move(name);
}

void Row::bound(double count, Limit kind) {
  bound_count_ = count;
  bound_ = kind;
}

void Row::work(double count, std::string unit, Limit kind) {
  result_.work = count;
  result_.unit = std::move(unit);
  if (kind != Limit::none) bound(count, kind);
}

void Row::limit(std::string name, double rate) {
  result_.limit_name = std::move(name);
  result_.limit = rate;
}

void Row::add(Contender contender) {
  if (!(contender.run || contender.self_timed) || !contender.check)
    throw std::logic_error("contender '" + contender.name + "' needs both a run and a check");
  result_.timings.push_back({.name = contender.name, .target = contender.target});
  entries_.push_back({std::move(contender), result_.timings.size() - 1});
}

void Row::skip_peer(std::string name, double target, std::string reason) {
  if (entries_.empty()) throw std::logic_error("add the subject before skipping the peer '" + name + "'");
  result_.timings.push_back({.name = std::move(name), .target = target, .skipped = std::move(reason)});
}

void Row::skip(std::string reason) { result_.skipped = std::move(reason); }
void Row::note(std::string text) { result_.notes.push_back(std::move(text)); }

void Row::at_least(std::string name, double value, double target) {
  result_.goals.push_back({std::move(name), value, target, true});
}

void Row::at_most(std::string name, double value, double target) {
  result_.goals.push_back({std::move(name), value, target, false});
}

double Row::seconds(const std::string& contender) const {
  for (const Timing& timing : result_.timings)
    if (timing.name == contender && !timing.samples.empty()) return timing.median();
  throw std::logic_error("contender '" + contender + "' has not been measured");
}

double Row::rate() const { return result_.work / seconds(result_.timings.at(0).name); }

double Row::time_batch(const Contender& contender, long batch) const {
  if (contender.self_timed) {
    if (contender.reset) contender.reset();
    return program_.slowest(contender.self_timed());
  }
  // A reset has to stay outside the clock, so each run after one is timed alone.
  const long stretches = contender.reset ? batch : 1;
  const long runs = batch / stretches;
  double total = 0;
  for (long stretch = 0; stretch < stretches; ++stretch) {
    if (contender.reset) contender.reset();
    program_.slowest(0);
    const double start = now();
    for (long k = 0; k < runs; ++k) contender.run();
    if (contender.finish) contender.finish();
    total += now() - start;
  }
  return program_.slowest(total);
}

void Row::check(const Entry& entry) {
  if (program_.slowest(entry.contender.check() ? 0 : 1) > 0) result_.timings[entry.timing].correct = false;
}

// Warms up, checks the first answer and settles the batch size. Returns the time of one sample.
double Row::calibrate(const Entry& entry) {
  Timing& timing = result_.timings[entry.timing];
  const double began = now();
  const double first = time_batch(entry.contender, 1);
  const double elapsed = program_.slowest(now() - began);
  check(entry);
  if (entry.contender.self_timed) {
    timing.samples.push_back(first);
    return elapsed;
  }
  if (first >= slow_run) {
    timing.samples.push_back(first);
    return first;
  }
  for (;; timing.batch *= 2) {
    // The better of two, so that one interruption cannot pass for a batch that is long enough.
    const double start = now();
    const double sample =
        std::min(time_batch(entry.contender, timing.batch), time_batch(entry.contender, timing.batch));
    const double with_resets = program_.slowest(now() - start) / 2;
    if (sample >= shortest_sample || timing.batch >= largest_batch) return with_resets;
    if (entry.contender.reset && with_resets >= slow_run / 10) return with_resets;
  }
}

void Row::measure() {
  if (entries_.empty()) throw std::logic_error("a row needs a contender");
  const bool against_threads = std::ranges::any_of(entries_, [](const Entry& entry) {
    return entry.contender.name == "Kokkos" || entry.contender.name == "OpenMP";
  });
  if (against_threads && !threads_have_cores()) {
    note(
        "these times mean little: threads are waiting for cores; stop other work, or set OMP_PROC_BIND=true");
    result_.headline.clear();
    result_.group.clear();
  }
  if (bound_ != Limit::none && !settings_.quick)
    limit(limit_name(bound_), measured_limit(bound_, bound_count_) * result_.work / bound_count_);

  double round_seconds = 0;
  for (const Entry& entry : entries_) round_seconds += calibrate(entry);
  const double fewest = round_seconds > row_seconds ? 3 : 9;
  auto rounds = static_cast<std::size_t>(std::clamp(row_seconds / round_seconds, fewest, 101.0));
  if (samples_ > 0) rounds = static_cast<std::size_t>(samples_);
  if (settings_.quick) rounds = std::min<std::size_t>(rounds, round_seconds > slow_run ? 1 : 5);
  if (settings_.samples > 0) rounds = static_cast<std::size_t>(settings_.samples);

  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < entries_.size(); ++turn) {
      const Entry& entry = entries_[(round + turn) % entries_.size()];
      Timing& timing = result_.timings[entry.timing];
      if (timing.samples.size() > round) continue;
      timing.samples.push_back(time_batch(entry.contender, timing.batch) / static_cast<double>(timing.batch));
      if (round + 1 == rounds) check(entry);
    }
  }
  entries_.clear();  // they refer to the row's locals
}

}  // namespace bench
