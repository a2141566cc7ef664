#include <cstdlib>

#include "profile.hpp"

namespace weft::detail {

void Coverage::add(double begin, double end) {
  if (!(end > begin)) return;
  std::size_t last = spans_.size();
  while (last > 0 && spans_[last - 1].begin >= end) --last;
  std::size_t first = last;
  Span joined{begin, end, end - begin};
  for (; first > 0 && spans_[first - 1].end > begin; --first) {
    const Span& old = spans_[first - 1];
    const double overlap = std::min(old.end, end) - std::max(old.begin, begin);
    joined = {std::min(joined.begin, old.begin), std::max(joined.end, old.end),
              joined.covered + old.covered * (1 - overlap / (old.end - old.begin))};
  }
  const auto at = [this](std::size_t index) { return spans_.begin() + static_cast<std::ptrdiff_t>(index); };
  spans_.insert(spans_.erase(at(first), at(last)), joined);

  constexpr std::size_t pairs = 2048;
  if (spans_.size() < 4 * pairs) return;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const Span left = spans_[2 * pair], right = spans_[2 * pair + 1];
    spans_[pair] = {left.begin, right.end, left.covered + right.covered};
  }
  spans_.erase(at(pairs), at(2 * pairs));
}

double Coverage::seconds() const {
  double total = 0;
  for (const Span& span : spans_) total += span.covered;
  return total;
}

void ProfileRow::add(const ProfileRow& other) {
  calls += other.calls;
  amount += other.amount;
  seconds += other.seconds;
  fewest_threads = std::min(fewest_threads, other.fewest_threads);
  most_threads = std::max(most_threads, other.most_threads);
  mean_busy += other.mean_busy;
  most_busy += other.most_busy;
}

void Profile::add(const Record& record) {
  using Kind = Activity::Kind;
  const double end = record.start + record.seconds;
  if (record.kind == Kind::kernel) kernels_.add(record.start, end);
  if (record.kind <= Kind::copy) with_copies_.add(record.start, end);
  if (record.kind <= Kind::allocation) with_allocations_.add(record.start, end);

  const bool by_label = record.kind != Kind::allocation && record.kind != Kind::wait;
  merge({.kind = record.kind,
         .device = record.device,
         .source = record.kind == Kind::copy ? record.source : -1,
         .calls = 1,
         .amount = static_cast<double>(record.amount),
         .seconds = record.seconds,
         .fewest_threads = record.threads,
         .most_threads = record.threads,
         .mean_busy = record.mean_busy,
         .most_busy = record.most_busy},
        std::string_view(record.label).substr(0, by_label ? 1000 : 0));
  if (rows_.size() >= most_rows) shed_rows();
}

void Profile::merge(const ProfileRow& row, std::string_view label) {
  const int fields[] = {static_cast<int>(row.kind) * 2 + (row.is_rest ? 1 : 0), row.device, row.source};
  key_.assign(reinterpret_cast<const char*>(fields), sizeof fields).append(label);
  const auto [place, is_new] = rows_.try_emplace(key_, row);
  if (is_new) {
    place->second.label = label;
  } else {
    place->second.add(row);
  }
}

// Keeping the slowest, not the first, leaves room for a kernel that starts after a flood of labels.
void Profile::shed_rows() {
  std::vector<ProfileRow> rows = summary().rows;
  rows_.clear();
  for (std::size_t place = 0; place < rows.size(); ++place) {
    ProfileRow& row = rows[place];
    if (place >= most_rows / 2 && !row.label.empty()) {
      row.is_rest = true;
      row.label.clear();
    }
    merge(row, row.label);
  }
}

ProfileSummary Profile::summary() const {
  std::vector<const ProfileRow*> order;
  for (const auto& entry : rows_) order.push_back(&entry.second);
  if (order.empty()) return {};
  std::qsort(order.data(), order.size(), sizeof(const ProfileRow*), [](const void* a, const void* b) {
    const ProfileRow &left = **static_cast<const ProfileRow* const*>(a),
                     &right = **static_cast<const ProfileRow* const*>(b);
    return left.seconds > right.seconds   ? -1
           : left.seconds < right.seconds ? 1
                                          : left.label.compare(right.label);
  });
  ProfileSummary summary;
  for (const ProfileRow* row : order) summary.rows.push_back(*row);
  summary.in_kernels = kernels_.seconds();
  summary.in_copies = std::max(0.0, with_copies_.seconds() - summary.in_kernels);
  summary.in_allocations =
      std::max(0.0, with_allocations_.seconds() - summary.in_kernels - summary.in_copies);
  return summary;
}

}  // namespace weft::detail
