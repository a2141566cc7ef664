#include "../display/text.hpp"
#include "profile.hpp"

namespace weft::detail {

namespace {

using display::duration;
using display::formatted;
using Kind = Activity::Kind;

// Lines of cells that are separated by tabs. The first `left` columns are text, and the rest are numbers.
std::string aligned(std::string_view cells, std::size_t left) {
  int widths[16] = {};
  std::string text = "\n";
  for (const bool measuring : {true, false}) {
    std::size_t column = 0;
    for (std::string_view rest = cells; !rest.empty();) {
      const std::size_t end = rest.find_first_of("\t\n");
      const std::string_view cell = rest.substr(0, end);
      const bool last = rest[end] == '\n';
      widths[column] = std::max(widths[column], display::columns(cell));
      if (!measuring) {
        const auto gap = static_cast<std::size_t>(widths[column] - display::columns(cell));
        text.append(column < left ? 2 : 2 + gap, ' ').append(cell).append(column < left ? gap : 0, ' ');
        if (last) text += '\n';
      }
      column = last ? 0 : column + 1;
      rest.remove_prefix(end + 1);
    }
  }
  return text;
}

// The slowest rows of a kind, and then the rest of each device or route as one.
std::vector<ProfileRow> rows_of(const ProfileSummary& summary, Kind kind, std::size_t most) {
  std::vector<ProfileRow> rows, rests;
  for (const ProfileRow& row : summary.rows) {
    if (row.kind != kind) continue;
    if (!row.is_rest && rows.size() < most) {
      rows.push_back(row);
      continue;
    }
    auto rest = rests.begin();
    while (rest != rests.end() && (rest->device != row.device || rest->source != row.source)) ++rest;
    if (rest != rests.end()) {
      rest->add(row);
    } else {
      rests.push_back(row);
      rests.back().is_rest = true;
    }
  }
  for (const ProfileRow& rest : rests) rows.push_back(rest);
  return rows;
}

std::string label_of(const ProfileRow& row) {
  if (row.is_rest) return "(other labels)";
  return row.label.empty() ? "(no label)" : display::printable(row.label, 48);
}

// The cells that every table has: calls, time and the share of the run.
std::string times_of(const ProfileRow& row, const ProfileSummary& summary) {
  return formatted("%lld\t%s\t%.1f%%", static_cast<long long>(row.calls), duration(row.seconds).c_str(),
                   100 * row.seconds / summary.run);
}

std::string each_of(const ProfileRow& row) { return duration(row.seconds / static_cast<double>(row.calls)); }

std::string kernel_cells(const ProfileRow& row, const ProfileSummary& summary) {
  std::string threads = row.device < 0 ? formatted("%d", row.most_threads) : "-";
  if (row.fewest_threads < row.most_threads)
    threads = formatted("%d-%d", row.fewest_threads, row.most_threads);
  return formatted("%s\t%s\t%s\t%s\t%s\t%s\t%s\n", label_of(row).c_str(), place_name(row.device).c_str(),
                   times_of(row, summary).c_str(), each_of(row).c_str(),
                   row.seconds > 0 ? display::quantity(row.amount / row.seconds).c_str() : "-",
                   threads.c_str(),
                   row.most_threads > 1 ? formatted("%.0f%%", 100 * row.balance()).c_str() : "-");
}

std::string copy_cells(const ProfileRow& row, const ProfileSummary& summary) {
  return formatted("%s\t%s -> %s\t%s\t%s\t%s\n", label_of(row).c_str(), place_name(row.source).c_str(),
                   place_name(row.device).c_str(), times_of(row, summary).c_str(),
                   display::bytes(row.amount).c_str(),
                   row.seconds > 0 ? display::bandwidth(row.amount / row.seconds).c_str() : "-");
}

std::string allocation_cells(const ProfileRow& row, const ProfileSummary& summary) {
  PoolStatistics pool;
  for (const ProfiledDevice& device : summary.devices) {
    if (device.number == row.device) pool = device.pool;
  }
  return formatted("%s\t%s\t%s\t%zu\t%s\n", place_name(row.device).c_str(), times_of(row, summary).c_str(),
                   display::bytes(row.amount).c_str(), pool.hits,
                   display::bytes(static_cast<double>(pool.peak)).c_str());
}

std::string region_cells(const ProfileRow& row, const ProfileSummary& summary) {
  return formatted("%s\t%s\t%s\n", label_of(row).c_str(), times_of(row, summary).c_str(),
                   each_of(row).c_str());
}

std::string wait_cells(const ProfileRow& row, const ProfileSummary& summary) {
  return formatted("%s\t%s\n", place_name(row.device).c_str(), times_of(row, summary).c_str());
}

struct Table {
  Kind kind;
  std::size_t most_rows;
  std::size_t text_columns;
  const char* heading;
  std::string (*cells)(const ProfileRow&, const ProfileSummary&);
};

constexpr Table tables[] = {
    {Kind::kernel, 50, 2, "kernel\tdevice\tcalls\ttime\tof run\teach\titems/s\tthreads\tbalance\n",
     kernel_cells},
    {Kind::region, 50, 1, "region\tcalls\ttime\tof run\teach\n", region_cells},
    {Kind::copy, 15, 2, "transfer\troute\tcalls\ttime\tof run\tbytes\trate\n", copy_cells},
    {Kind::allocation, 99, 1, "allocations on\tcalls\ttime\tof run\tbytes\tfrom cache\tpeak\n",
     allocation_cells},
    {Kind::wait, 99, 1, "waits for\tcalls\ttime\tof run\n", wait_cells}};

}  // namespace

std::string profile_report(const ProfileSummary& summary) {
  std::string text =
      summary.rank < 0 ? "\nweft profile" : formatted("\nweft profile of rank %d", summary.rank);
  text += formatted(": %s on the %s back end, at %.0f%% CPU of a possible %.0f%%\n",
                    duration(summary.run).c_str(), summary.backend.c_str(),
                    100 * summary.processor_seconds / summary.run, 100 * summary.cores);
  for (const ProfiledDevice& device : summary.devices) text += "  " + display::printable(device.name) + '\n';
  for (const Table& table : tables) {
    std::string cells;
    for (const ProfileRow& row : rows_of(summary, table.kind, table.most_rows))
      cells += table.cells(row, summary);
    if (!cells.empty()) text += aligned(table.heading + cells, table.text_columns);
  }
  const auto percent = [&](double seconds) { return std::min(100.0, 100 * seconds / summary.run); };
  text += formatted(
      "\n  In kernels: %.1f%%. Outside kernels: %.1f%% (transfers %.1f%%, allocations %.1f%%, other "
      "%.1f%%).\n",
      percent(summary.in_kernels), 100 - percent(summary.in_kernels), percent(summary.in_copies),
      percent(summary.in_allocations), percent(summary.elsewhere()));
  for (const std::string& finding : profile_findings(summary)) text += display::wrapped("  - " + finding, 4);
  return text;
}

}  // namespace weft::detail
