// weft's algorithms beside the vendor's. The vendor's scratch is allocated outside the clock, and weft takes
// its own from its pool inside.
#include <algorithm>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <weft/linalg.hpp>
#include <weft/weft.hpp>

#include "vendor_libraries.hpp"

namespace gpu_bench {
namespace {

using library::Scratch;

// The vendors' algorithms are fastest with counts of 32 bits.
int count_for(bench::Row& row, long count) {
  const long scaled = row.scaled(count);
  if (scaled > std::numeric_limits<int>::max()) throw std::length_error("--scale takes this row past 2^31");
  return static_cast<int>(scaled);
}

// `call` is generic in its scratch, so that a build without the library does not refer to it.
template <class Call>
void add_primitive(bench::Row& row, Call call, std::function<bool()> check) {
  const char* const name = std::string_view(weft::detail::gpu::vendor::maker) == "AMD" ? "rocPRIM" : "CUB";
  if constexpr (library::has_primitives) {
    Scratch scratch;
    require(call(scratch));
    const Array<char> memory(weft::uninitialized, "the library's scratch", scratch.bytes + 1);
    scratch.memory = memory.data();
    add_peer(row, {.name = name,
                   .target = library_target,
                   .run = [call, scratch, memory]() mutable { require(call(scratch)); },
                   .check = check});
  } else {
    row.skip_peer(name, library_target, "this build lacks it");
  }
}

// For a call whose result the host reads.
[[maybe_unused]] Status then_wait(const Scratch& scratch, Status status) {
  if (scratch.memory != nullptr) wait_for_peers();
  return status;
}

void reduce(bench::Row& row) {
  const int n = count_for(row, 1 << 26);
  const auto values = small_numbers<float>(n, 1);
  const double expected = std::accumulate(values.begin(), values.end(), 0.0);
  const Array<float> in = weft::from_host(values), theirs(weft::pinned, 1);
  double ours = 0;
  moves_bytes(row, Index{4} * n);
  add_weft(row,
           {.name = "weft", .run = [&] { ours = weft::sum(in); }, .check = [&] { return ours == expected; }});
  add_primitive(
      row,
      [&](auto& scratch) { return then_wait(scratch, library::sum(scratch, in.data(), theirs.data(), n)); },
      [&] { return *theirs.data() == expected; });
  measure(row);
}

template <class T>
void scan(bench::Row& row) {
  const int n = count_for(row, 1 << 26);
  auto values = small_numbers<T>(n, 1);
  const Array<T> in = weft::from_host(values), ours(n), theirs(n);
  std::partial_sum(values.begin(), values.end(), values.begin());
  const auto expected = [&](Index i) { return values[i]; };
  moves_bytes(row, Index{8} * n);
  add_weft(row,
           {.name = "weft", .run = [&] { weft::inclusive_scan(in, ours); }, .check = holds(ours, expected)});
  add_primitive(
      row, [&](auto& scratch) { return library::inclusive_scan(scratch, in.data(), theirs.data(), n); },
      holds(theirs, expected));
  measure(row);
}

template <class Key>
void sort(bench::Row& row) {
  const int n = count_for(row, 1 << 24);
  std::vector<Key> keys(static_cast<std::size_t>(n));
  for (Index i = 0; i < n; ++i) keys[i] = static_cast<Key>(scramble(i, 1));
  const Array<Key> in = weft::from_host(keys), ours(n), theirs(n);
  std::sort(keys.begin(), keys.end());
  const auto expected = [&](Index i) { return keys[i]; };
  const auto reset = [&] {
    weft::copy(ours, in);
    weft::wait();
  };
  row.work(n, "keys");
  add_weft(
      row,
      {.name = "weft", .reset = reset, .run = [&] { weft::sort(ours); }, .check = holds(ours, expected)});
  // weft's runs are timed one at a time, between resets, and so each includes a wait.
  add_primitive(
      row,
      [&](auto& scratch) { return then_wait(scratch, library::sort(scratch, in.data(), theirs.data(), n)); },
      holds(theirs, expected));
  measure(row);
}

// Each value is its key's complement.
void sort_pairs(bench::Row& row) {
  const int n = count_for(row, 1 << 24);
  std::vector<unsigned> sorted(static_cast<std::size_t>(n));
  for (Index i = 0; i < n; ++i) sorted[i] = scramble(i, 1);
  const Array<unsigned> keys = weft::from_host(sorted), values = weft::eval(~0U - keys);
  const Array<unsigned> our_keys(n), ours(n), their_keys(n), theirs(n);
  std::sort(sorted.begin(), sorted.end());
  const auto expected = [&](Index i) { return ~sorted[i]; };
  const auto reset = [&] {
    weft::copy(our_keys, keys);
    weft::copy(ours, values);
    weft::wait();
  };
  row.work(n, "pairs");
  add_weft(row, {.name = "weft",
                 .reset = reset,
                 .run = [&] { weft::sort_by_key(our_keys, ours); },
                 .check = holds(ours, expected)});
  add_primitive(
      row,
      [&](auto& scratch) {
        return then_wait(scratch, library::sort_pairs(scratch, keys.data(), their_keys.data(), values.data(),
                                                      theirs.data(), n));
      },
      holds(theirs, expected));
  measure(row);
}

void copy_if(bench::Row& row) {
  const int n = count_for(row, 1 << 26);
  auto values = small_numbers<float>(n, 1);
  const Array<float> in = weft::from_host(values), ours(n), theirs(n);
  const Array<unsigned> their_count(weft::pinned, 1);
  std::erase_if(values, [](float value) { return value <= 0; });
  const auto kept = static_cast<Index>(values.size());
  const auto expected = [&](Index i) { return i < kept ? values[i] : 0.0F; };
  Index our_count = 0;
  moves_bytes(row, 4 * (n + kept));
  add_weft(row, {.name = "weft",
                 .run = [&] { our_count = weft::copy_if(in, ours, library::IsPositive{}); },
                 .check = [&] { return our_count == kept && holds(ours, expected)(); }});
  add_primitive(
      row,
      [&](auto& scratch) {
        return then_wait(scratch,
                         library::copy_positive(scratch, in.data(), theirs.data(), their_count.data(), n));
      },
      [&] { return *their_count.data() == kept && holds(theirs, expected)(); });
  measure(row);
}

void histogram(bench::Row& row) {
  constexpr int bins = 256;
  const int n = count_for(row, 1 << 26);
  std::vector<float> values(static_cast<std::size_t>(n));
  std::vector<Index> counts(bins);
  for (Index i = 0; i < n; ++i) {
    const std::uint32_t bin = scramble(i, 1) % bins;
    values[i] = (static_cast<float>(bin) + 0.5F) / bins;  // far from the edges, where rounding may differ
    ++counts[bin];
  }
  const auto expected = [&](Index bin) { return counts[bin]; };
  const Array<float> in = weft::from_host(values);
  const Array<unsigned> theirs(bins);
  Array<Index> ours(bins);
  moves_bytes(row, Index{4} * n);
  add_weft(row, {.name = "weft",
                 .run = [&] { ours = weft::histogram(in, bins, 0.0F, 1.0F); },
                 .check = holds(ours, expected)});
  add_primitive(
      row, [&](auto& scratch) { return library::histogram(scratch, in.data(), theirs.data(), bins, 1, n); },
      holds(theirs, expected));
  measure(row);
}

void matmul(bench::Row& row) {
  const Index n = row.scaled(4096, 3);
  const auto left = small_numbers<float>(n * n, 1), right = small_numbers<float>(n * n, 2);
  const Array<float, 2> a = weft::from_host(left, n, n), b = weft::from_host(right, n, n);
  const Array<float, 2> ours(n, n), theirs(n, n);
  row.flops(static_cast<double>(2 * n * n * n));
  add_weft(row, {.name = "weft",
                 .run = [&] { weft::matmul(a, b, ours); },
                 .check = [&] { return is_product(ours, left, right); }});
  if constexpr (library::has_cublas) {
    add_peer(row, {.name = "cuBLAS",
                   .target = library_target,
                   .run = [&] { library::multiply(a.data(), b.data(), theirs.data(), static_cast<int>(n)); },
                   .check = [&] { return is_product(theirs, left, right); }});
  } else {
    row.skip_peer("cuBLAS", library_target, "this build lacks it");
  }
  measure(row);
}

const bench::Registration rows{
    {"algorithm/reduce", "sum of 2^26 floats, read by the host", reduce},
    {"algorithm/scan", "inclusive sum of 2^26 ints", scan<int>},
    {"algorithm/scan_floats", "the same of floats, in weft's fixed order", scan<float>},
    {"algorithm/sort", "2^24 random keys of 32 bits", sort<unsigned>},
    {"algorithm/sort_floats", "2^24 random floats", sort<float>},
    {"algorithm/sort_pairs", "2^24 random keys with values, of 32 bits each", sort_pairs},
    {"algorithm/copy_if", "two fifths of 2^26 floats, and their count", copy_if},
    {"algorithm/histogram", "2^26 floats in 256 bins", histogram},
    {"algorithm/matmul", "4096^2 floats", matmul}};

}  // namespace
}  // namespace gpu_bench
