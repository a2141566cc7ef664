// The benchmark harness. It knows nothing of weft or of any peer. A file of rows looks like this:
//
//   void scale(bench::Row& row) {
//     const long n = row.scaled(1 << 25);
//     /* allocate and fill here, so that the memory is held only while the row runs */
//     row.bytes(16.0 * n, bench::Limit::memory);
//     row.add({.name = "weft", .run = [&] { ... }, .check = [&] { return ...; }});
//     row.add({.name = "OpenMP", .target = 0.97, .run = [&] { ... }, .check = [&] { return ...; }});
//     row.measure();
//   }
//   const bench::Registration rows{{"stream/scale", "2^25 doubles", scale}};
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

namespace bench {

/// One way of doing a row's work. The first one added is the subject; the others are its peers.
struct Contender {
  std::string name;
  /// For a peer: the least acceptable value of its time over the subject's. 0 means none.
  double target = 0;
  /// Optional and untimed, before every run: restores what a run consumes.
  std::function<void()> reset = {};
  /// The work. Short runs are repeated back to back, so a run without a reset must be repeatable.
  std::function<void()> run = {};
  /// In place of `run`, for work that times itself, as another program does: gives the seconds of one run.
  std::function<double()> self_timed = {};
  /// Optional and timed, once after a batch of runs: waits for work that `run` only queued.
  std::function<void()> finish = {};
  /// Required and untimed, straight after the first run and the last: whether the answer is right.
  std::function<bool()> check = {};
};

/// What bounds a row's rate. Each is measured on all threads, when first needed. `cache` is the bandwidth of
/// an array of the row's own size, wherever that fits.
enum class Limit { none, memory, cache, float_arithmetic, double_arithmetic };

/// What was measured for one contender. Times are seconds per run.
struct Timing {
  std::string name;
  double target = 0;
  std::string skipped = {};  // the reason, if it did not run
  bool correct = true;
  long batch = 1;  // runs per sample
  std::vector<double> samples = {};

  double median() const;
  /// The interquartile range over the median.
  double spread() const;
};

/// A figure with an absolute target.
struct Goal {
  std::string name;
  double value = 0;
  double target = 0;
  bool at_least = true;

  bool met() const { return at_least ? value >= target : value <= target; }
};

/// Everything that is reported about one row.
struct Result {
  std::string name;
  std::string description;
  std::string headline;  // which of the headline rows this is, if any
  std::string group;     // the rows with which its ratios are averaged, if any
  std::string sizes;     // what --scale and --odd made of the row's sizes, if they changed any
  std::string skipped;   // the reason, if the whole row did not run
  std::string error;     // what the row threw
  double work = 0;       // per run, in `unit`
  std::string unit;
  std::string limit_name;
  double limit = 0;  // `unit` per second
  std::vector<Timing> timings;
  std::vector<Goal> goals;
  std::vector<std::string> notes;

  /// Whether the row threw or an answer was wrong. A missed target is reported, but is not a failure.
  bool failed() const;
};

/// What a program with a `main` of its own may change.
struct Program {
  /// Under MPI, the maximum over the ranks. Every time passes through it, so that the ranks agree on
  /// batch sizes and sample counts, and start each sample together.
  std::function<double(double)> slowest = [](double value) { return value; };
  /// False on all ranks but one.
  bool prints = true;
};

/// What the command line asks of every row.
struct Settings {
  int samples = 0;  // 0 leaves the count to the row
  bool quick = false;
  double scale = 1;
  bool odd = false;
};

/// Handed to a row's function, which describes the work, adds contenders and calls `measure` once.
class Row {
 public:
  Row(Result& result, const Program& program, const Settings& settings)
      : result_(result), program_(program), settings_(settings) {}

  const Settings& settings() const { return settings_; }
  Result& result() { return result_; }

  /// `extent` as --scale and --odd change it, for work that grows as its power `rank`; a multiple of `step`.
  long scaled(long extent, int rank = 1, long step = 1);
  /// Counts the peer "Kokkos" in the geometric mean, under one of `headline_names`.
  void headline(std::string name);

  /// Counts each peer in a geometric mean with the other rows that give this name.
  void group(std::string name) { result_.group = std::move(name); }

  /// The work of one run, from which rates follow.
  void bytes(double count, Limit kind = Limit::none) { work(count, "B", kind); }
  void flops(double count, Limit kind = Limit::none) { work(count, "flop", kind); }
  void work(double count, std::string unit, Limit kind = Limit::none);
  /// For work in other units, such as keys: the bytes or operations that one run cannot do without.
  void bound(double count, Limit kind);
  /// A limit that the row knows itself, such as a GPU's bandwidth, in the work's unit per second.
  void limit(std::string name, double rate);

  void add(Contender contender);
  /// Lists a peer that this build lacks.
  void skip_peer(std::string name, double target, std::string reason);
  /// Reports the whole row as skipped; return without measuring.
  void skip(std::string reason);
  /// Replaces the default sample count, which fills about a second. The command line overrides both.
  void samples(int count) { samples_ = count; }

  /// Times the contenders in turn, starting each round with the next one, and checks their answers.
  void measure();

  /// After `measure`: a contender's median time, and the subject's work per second.
  double seconds(const std::string& contender) const;
  double rate() const;

  void note(std::string text);
  void at_least(std::string name, double value, double target);
  void at_most(std::string name, double value, double target);

 private:
  struct Entry {
    Contender contender;
    std::size_t timing;  // its place in result_.timings, which lists skipped peers too
  };

  double time_batch(const Contender& contender, long batch) const;
  void check(const Entry& entry);
  double calibrate(const Entry& entry);

  Result& result_;
  const Program& program_;
  Settings settings_;
  int samples_ = 0;
  Limit bound_ = Limit::none;
  double bound_count_ = 0;
  std::vector<Entry> entries_;
};

/// The rows whose geometric mean sums up the comparison with Kokkos.
inline constexpr const char* headline_names[] = {
    "triad",        "large dot", "small dot", "stencil", "tiled product", "sin",
    "small launch", "scan",      "sort",      "copy_if", "histogram",     "fill_uniform"};

struct RowDefinition {
  std::string name;  // family/case
  std::string description;
  std::function<void(Row&)> body;
};

/// At namespace scope, adds rows to the program.
struct Registration {
  Registration(std::initializer_list<RowDefinition> rows);
};

/// Adds a line to the report's header, such as a peer's version. Call it before `run`.
void describe(std::string name, std::string value);

/// Runs the registered rows as the command line asks. Returns 0, 1 if a row failed, or 2 for bad arguments.
int run(int argc, const char* const* argv, const Program& program = {});

/// Whether `holds(i)` for every i in [0, count).
template <class Predicate>
bool all_of(long count, Predicate holds) {
  long failures = 0;
  for (long i = 0; i < count; ++i) failures += holds(i) ? 0 : 1;
  return failures == 0;
}

/// Makes the compiler assume that all reachable memory is read and changed here.
inline void clobber(const void* escaped = nullptr) { asm volatile("" : : "r"(escaped) : "memory"); }

}  // namespace bench
