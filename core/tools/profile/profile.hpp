// WEFT_PROFILE: totals by label in bounded memory, and the report that is made of them.
#pragma once

#include <unordered_map>
#include <vector>

#include "../observer/record.hpp"

namespace weft::detail {

// How much time a set of intervals covers, counting overlaps once. It is exact until an interval arrives that
// overlaps others some thousands back; their busy time is then taken to be evenly spread.
class Coverage {
 public:
  void add(double begin, double end);
  double seconds() const;

 private:
  struct Span {
    double begin, end, covered;
  };
  std::vector<Span> spans_;  // in order, and apart
};

struct ProfileRow {
  Activity::Kind kind = Activity::Kind::kernel;
  std::string label{};
  int device = -1;
  int source = -1;
  bool is_rest = false;  // stands for the labels that are not listed
  Index calls = 0;
  double amount = 0;
  double seconds = 0;
  int fewest_threads = 1;
  int most_threads = 1;
  double mean_busy = 0;
  double most_busy = 0;

  void add(const ProfileRow& other);
  // The average thread's work as a share of the busiest one's.
  double balance() const { return most_busy > 0 ? mean_busy / most_busy : 1; }
};

struct ProfiledDevice {
  int number;
  std::string name;
  PoolStatistics pool;
};

struct ProfileSummary {
  std::vector<ProfileRow> rows{};  // the slowest first
  // Each moment of the run counts once, towards the first of these that was going on anywhere.
  double in_kernels = 0;
  double in_copies = 0;
  double in_allocations = 0;
  double run = 0;

  std::string backend{};
  int rank = -1;
  std::vector<ProfiledDevice> devices{};
  bool has_devices = false;
  int host_threads = 1;
  double cores = 1;
  double processor_seconds = 0;
  std::string slow_build{};  // what is wrong with how the kernels were compiled, and its remedy
  std::vector<std::string> not_deferred{};  // why chains ran some launches at once

  double elsewhere() const { return std::max(0.0, run - in_kernels - in_copies - in_allocations); }
};

class Profile {
 public:
  // At this many rows, the quicker half is added to the rest.
  static constexpr std::size_t most_rows = 2048;

  void add(const Record& record);
  // The rows and the times that they cover.
  ProfileSummary summary() const;

 private:
  void merge(const ProfileRow& row, std::string_view label);
  void shed_rows();

  std::unordered_map<std::string, ProfileRow> rows_;
  std::string key_;
  Coverage kernels_, with_copies_, with_allocations_;
};

// What stands out, in sentences. There is always one.
std::vector<std::string> profile_findings(const ProfileSummary& summary);
std::string profile_report(const ProfileSummary& summary);

}  // namespace weft::detail
