// A user's kernels beside hand-written ones. The pairs whose generated code test/codegen compares are timed
// here; the streaming rows add a kernel that is tuned for bandwidth.
#include <chrono>
#include <weft/weft.hpp>

#include "../../codegen/gpu/portable.cpp"
#include "../../codegen/gpu/teams.cpp"
#include "contest.hpp"

// These two need the vendor's kernel language, which weft's headers have brought in.
#include "../../codegen/gpu/by_hand.cu"
#include "tuned_kernels.hpp"

namespace gpu_bench {
namespace {

void add_plain(bench::Row& row, std::function<void()> run, std::function<bool()> check) {
  add_peer(row, {.name = "hand-written", .target = hand_written_target, .run = run, .check = check});
}

void add_tuned(bench::Row& row, std::function<void()> run, std::function<bool()> check) {
  add_peer(row, {.name = "hand-tuned", .target = hand_written_target, .run = run, .check = check});
}

template <class T>
void launch_tuned_triad(const Array<T>& out, const Array<T>& a, const Array<T>& b, T scalar) {
  launch<tuned_triad<T>>(blocks_for(out.size(), tuned_threads * Pack<T>::size), tuned_threads, out.size(),
                         out.data(), a.data(), b.data(), scalar);
}

// The y of y += x, which depends on how often the kernel has run.
struct Accumulator {
  Array<float> y;
  float runs = 0;

  std::function<bool()> check(const std::vector<float>& x) const {
    return holds(y, [this, &x](Index i) { return runs * x[i]; });
  }
};

void saxpy(bench::Row& row) {
  const Index n = row.scaled(1 << 26);
  const auto values = small_numbers<float>(n, 1);
  const Array<float> x = weft::from_host(values);
  Accumulator ours{Array<float>(n)}, plain{Array<float>(n)}, tuned{Array<float>(n)};
  moves_bytes(row, 12 * n);
  const auto run_ours = [&] {
    weft_saxpy(1, x, ours.y);
    ++ours.runs;
  };
  const auto run_plain = [&] {
    launch<hand_saxpy>(blocks_for(n, 256), 256, n, 1, x.data(), plain.y.data());
    ++plain.runs;
  };
  const auto run_tuned = [&] {
    launch_tuned_triad(tuned.y, tuned.y, x, 1.0F);
    ++tuned.runs;
  };
  add_weft(row, {.name = "weft", .run = run_ours, .check = ours.check(values)});
  add_plain(row, run_plain, plain.check(values));
  add_tuned(row, run_tuned, tuned.check(values));
  measure(row);
}

void triad(bench::Row& row) {
  const Index n = row.scaled(1 << 25);
  const auto first = small_numbers<double>(n, 1), second = small_numbers<double>(n, 2);
  const Array<double> b = weft::from_host(first), c = weft::from_host(second), ours(n), plain(n), tuned(n);
  const auto expected = [&](Index i) { return first[i] + 3 * second[i]; };
  moves_bytes(row, 24 * n);
  add_weft(row, {.name = "weft", .run = [&] { weft_triad(ours, b, c, 3); }, .check = holds(ours, expected)});
  add_plain(
      row, [&] { launch<hand_triad>(blocks_for(n, 256), 256, n, plain.data(), b.data(), c.data(), 3); },
      holds(plain, expected));
  add_tuned(row, [&] { launch_tuned_triad(tuned, b, c, 3.0); }, holds(tuned, expected));
  measure(row);
}

void assign(bench::Row& row) {
  const Index n = row.scaled(1 << 26);
  const auto first = small_numbers<float>(n, 1), second = small_numbers<float>(n, 2);
  const Array<float> x = weft::from_host(first), y = weft::from_host(second), ours(n), tuned(n);
  const auto expected = [&](Index i) { return first[i] + second[i]; };
  moves_bytes(row, 12 * n);
  add_weft(row, {.name = "weft", .run = [&] { assign_sum(ours, x, y); }, .check = holds(ours, expected)});
  add_tuned(row, [&] { launch_tuned_triad(tuned, x, y, 1.0F); }, holds(tuned, expected));
  measure(row);
}

// Every contender waits for its result, which the peers write straight to page-locked memory.
void dot(bench::Row& row) {
  const Index n = row.scaled(1 << 26);
  const auto first = small_numbers<double>(n, 1), second = small_numbers<double>(n, 2);
  double expected = 0;
  for (Index i = 0; i < n; ++i) expected += first[i] * second[i];
  const unsigned plain_blocks = blocks_for(n, 4096);
  const unsigned tuned_blocks = 8 * static_cast<unsigned>(properties().multiProcessorCount);
  const Array<double> x = weft::from_host(first), y = weft::from_host(second);
  const Array<double> plain_parts(plain_blocks), tuned_parts(tuned_blocks), totals(weft::pinned, 2);
  double ours = 0;
  double* const plain = totals.data();
  double* const tuned = totals.data() + 1;
  const auto run_plain = [&] {
    launch<hand_reduction>(plain_blocks, 256, n, x.data(), y.data(), plain_parts.data());
    launch<add_partials>(1, 1024, plain_blocks, plain_parts.data(), plain);
    wait_for_peers();
  };
  const auto run_tuned = [&] {
    launch<tuned_dot>(tuned_blocks, tuned_threads, n, x.data(), y.data(), tuned_parts.data());
    launch<add_partials>(1, 1024, tuned_blocks, tuned_parts.data(), tuned);
    wait_for_peers();
  };
  moves_bytes(row, 16 * n);
  add_weft(row, {.name = "weft",
                 .run = [&] { ours = weft_reduction(x, y); },
                 .check = [&] { return ours == expected; }});
  if (std::string_view(weft::detail::gpu::vendor::maker) == "AMD" && properties().warpSize != 64) {
    row.skip_peer("hand-written", hand_written_target, "it is written for wavefronts of 64 lanes");
  } else {
    add_plain(row, run_plain, [&] { return *plain == expected; });
  }
  add_tuned(row, run_tuned, [&] { return *tuned == expected; });
  measure(row);
}

// The block with which `run` is fastest, as its author would have found by trying.
dim3 best_block(const std::function<void(dim3)>& run) {
  dim3 best;
  auto least = std::chrono::steady_clock::duration::max();
  for (int round = 0; round < 3; ++round) {
    for (const dim3 block :
         {dim3(32, 8), dim3(64, 4), dim3(128, 2), dim3(256), dim3(32, 4, 2), dim3(64, 2, 2)}) {
      const auto start = std::chrono::steady_clock::now();
      run(block);
      wait_for_peers();
      const auto elapsed = std::chrono::steady_clock::now() - start;
      if (elapsed >= least) continue;
      least = elapsed;
      best = block;
    }
  }
  return best;
}

void stencil(bench::Row& row) {
  const Index n = row.scaled(400, 3) + 2, plane = n * n;
  const auto values = small_numbers<float>(n * plane, 1);
  const Array<float, 3> in = weft::from_host(values, n, n, n), ours(n, n, n), plain(n, n, n);
  const auto expected = [&](Index i) {
    for (const Index along : {i / plane, i / n % n, i % n}) {
      if (along == 0 || along == n - 1) return 0.0F;
    }
    const float* const at = &values[i];
    return 0.5F * *at + 0.125F * (at[-plane] + at[plane] + at[-n] + at[n] + at[-1] + at[1]);
  };
  const auto run_plain = [&](dim3 block) {
    const dim3 blocks(blocks_for(n - 2, block.x), blocks_for(n - 2, block.y), blocks_for(n - 2, block.z));
    launch<hand_stencil>(blocks, block, n, n, n, plain.data(), plane, n, in.data(), plane, n, 0.5F, 0.125F);
  };
  weft::wait();
  const dim3 block = best_block(run_plain);
  row.note("the hand-written kernel's best block is " + std::to_string(block.x) + " x " +
           std::to_string(block.y) + " x " + std::to_string(block.z));
  moves_bytes(row, 8 * (n - 2) * (n - 2) * (n - 2));
  add_weft(
      row,
      {.name = "weft", .run = [&] { weft_stencil(ours, in, 0.5F, 0.125F); }, .check = holds(ours, expected)});
  add_plain(row, [&] { run_plain(block); }, holds(plain, expected));
  measure(row);
}

void transpose(bench::Row& row, bool by_algorithm) {
  const Index n = row.scaled(8192, 2);
  const auto values = small_numbers<float>(n * n, 1);
  const Array<float, 2> in = weft::from_host(values, n, n), ours(n, n), plain(n, n);
  const auto expected = [&](Index i) { return values[i % n * n + i / n]; };
  const dim3 tiles(blocks_for(n, 32), blocks_for(n, 32));
  moves_bytes(row, 8 * n * n);
  add_weft(row, {.name = "weft",
                 .run = [&] { by_algorithm ? weft::transpose(in, ours) : weft_transpose(ours, in); },
                 .check = holds(ours, expected)});
  add_plain(
      row, [&] { launch<hand_transpose>(tiles, dim3(32, 8), n, n, plain.data(), n, in.data(), n); },
      holds(plain, expected));
  measure(row);
}

void column_sums(bench::Row& row) {
  const Index n = row.scaled(8192, 2);
  const auto values = small_numbers<float>(n * n, 1);
  std::vector<float> totals(static_cast<std::size_t>(n));
  for (Index i = 0; i < n * n; ++i) totals[i % n] += values[i];
  const Array<float, 2> in = weft::from_host(values, n, n);
  const Array<float> ours(n), tuned(n);
  const auto expected = [&](Index i) { return totals[i]; };
  const auto run_tuned = [&] {
    require(WEFT_VENDOR(MemsetAsync)(tuned.data(), 0, 4 * totals.size(), peer_stream()));
    launch<tuned_column_sums>(dim3(blocks_for(n, tuned_threads), blocks_for(n, tuned_band)), tuned_threads, n,
                              n, in.data(), tuned.data());
  };
  moves_bytes(row, 4 * n * n);
  add_weft(
      row,
      {.name = "weft", .run = [&] { weft::sum(in, weft::Axis{0}, ours); }, .check = holds(ours, expected)});
  add_tuned(row, run_tuned, holds(tuned, expected));
  measure(row);
}

void tiled_product(bench::Row& row) {
  const Index n = row.scaled(2048, 3);
  const auto left = small_numbers<float>(n * n, 1), right = small_numbers<float>(n * n, 2);
  const Array<float, 2> a = weft::from_host(left, n, n), b = weft::from_host(right, n, n);
  const Array<float, 2> ours(n, n), plain(n, n);
  const dim3 tiles(blocks_for(n, 32), blocks_for(n, 32));
  row.flops(static_cast<double>(2 * n * n * n));
  add_weft(row, {.name = "weft",
                 .run = [&] { weft_product(ours, a, b); },
                 .check = [&] { return is_product(ours, left, right); }});
  add_plain(
      row,
      [&] { launch<hand_product>(tiles, dim3(32, 32), n, n, n, plain.data(), n, a.data(), n, b.data(), n); },
      [&] { return is_product(plain, left, right); });
  measure(row);
}

void sparse_rows(bench::Row& row) {
  constexpr int length = 81;
  const Index n = row.scaled(1 << 19);
  std::vector<int> first(n + 1), places(n * length);
  for (Index i = 0; i <= n; ++i) first[i] = static_cast<int>(i * length);
  for (Index at = 0; at < n * length; ++at)
    places[at] = static_cast<int>((at / length + at % length * 3) % n);
  const auto entries = small_numbers<float>(n * length, 1), vector = small_numbers<float>(n, 2);
  const Array<int> starts = weft::from_host(first), columns = weft::from_host(places);
  const Array<float> values = weft::from_host(entries), x = weft::from_host(vector), ours(n), plain(n);
  const auto expected = [&](Index i) {
    float total = 0;
    for (int k = first[i]; k < first[i + 1]; ++k) total += entries[k] * vector[places[k]];
    return total;
  };
  const auto run_plain = [&] {
    launch<hand_sparse>(blocks_for(n, 4), 128, n, starts.data(), columns.data(), values.data(), x.data(),
                        plain.data());
  };
  moves_bytes(row, (8 * length + 12) * n);
  add_weft(row, {.name = "weft",
                 .run = [&] { weft_sparse(ours, starts, columns, values, x); },
                 .check = holds(ours, expected)});
  add_plain(row, run_plain, holds(plain, expected));
  measure(row);
}

void columns_in_scratch(bench::Row& row) {
  constexpr Index levels = 1000;
  const Index n = row.scaled(1 << 15);
  const auto values = small_numbers<float>(n * levels, 1);
  std::vector<float> totals(n);
  for (Index at = 0; at < n * levels; ++at) totals[at / levels] += values[at];
  const Array<float, 2> in = weft::from_host(values, n, levels), ours(n, levels), plain(n, levels);
  const auto expected = [&](Index at) {
    return values[at + levels - 1 - at % levels * 2] + totals[at / levels];
  };
  const auto run_plain = [&] {
    launch<hand_columns>(blocks_for(n, 1), 128, levels, plain.data(), levels, in.data(), levels);
  };
  moves_bytes(row, 8 * n * levels);
  add_weft(row, {.name = "weft", .run = [&] { weft_columns(ours, in); }, .check = holds(ours, expected)});
  add_plain(row, run_plain, holds(plain, expected));
  measure(row);
}

// The arrays come by reference, so that the row times one launch's handling of them and no more.
void add_to(const Array<float>& y, const Array<const float>& x, float a) {
  weft::for_each(y.size(), WEFT_KERNEL(Index i) { y(i) += a * x(i); });
}

void small_launch(bench::Row& row, bool waits) {
  constexpr Index n = 1024;
  const auto values = small_numbers<float>(n, 1);
  const Array<const float> x = weft::from_host(values);
  Accumulator ours{Array<float>(n)}, plain{Array<float>(n)};
  const auto run_ours = [&] {
    add_to(ours.y, x, 1);
    if (waits) weft::wait();
    ++ours.runs;
  };
  const auto run_plain = [&] {
    launch<hand_saxpy>(blocks_for(n, 256), 256, n, 1, x.data(), plain.y.data());
    if (waits) wait_for_peers();
    ++plain.runs;
  };
  row.work(1, "launches");
  add_weft(row, {.name = "weft", .run = run_ours, .check = ours.check(values)});
  add_plain(row, run_plain, plain.check(values));
  measure(row);
}

void graph(bench::Row& row) {
  constexpr Index n = 1024, launches = 100;
  const auto values = small_numbers<float>(n, 1);
  const Array<const float> x = weft::from_host(values);
  const Array<float> recorded(n), queued(n);
  // Each run takes back all that it adds, but for one x.
  const auto steps = [&](const Array<float>& y) {
    weft::fill(y, 0);
    for (Index k = 1; k < launches; ++k) add_to(y, x, k % 2 == 0 ? -1 : 1);
  };
  const weft::Graph kept = weft::record([&] { steps(recorded); });
  const auto expected = [&](Index i) { return values[i]; };
  row.work(launches, "launches");
  add_weft(row, {.name = "weft", .run = [&] { kept.run(); }, .check = holds(recorded, expected)});
  add_weft(row, {.name = "weft without a graph",
                 .target = 1,
                 .run = [&] { steps(queued); },
                 .check = holds(queued, expected)});
  measure(row);
}

const bench::Registration kernel_rows{
    {"kernel/saxpy", "y += a x, 2^26 floats", saxpy},
    {"kernel/triad", "a = b + s c, 2^25 doubles", triad},
    {"kernel/assign", "assign(z, x + y), 2^26 floats", assign},
    {"kernel/dot", "dot product of 2^26 doubles, read by the host", dot},
    {"kernel/stencil", "7-point stencil, 400^3 floats", stencil},
    {"kernel/transpose", "tiled transpose, 8192^2 floats", [](bench::Row& row) { transpose(row, false); }},
    {"algorithm/transpose", "weft::transpose, 8192^2 floats", [](bench::Row& row) { transpose(row, true); }},
    {"algorithm/column_sums", "sum along axis 0, 8192^2 floats", column_sums},
    {"kernel/product", "product in 32 x 32 tiles, 2048^2 floats", tiled_product},
    {"teams/sparse", "a warp for each of 2^19 rows of 81 floats", sparse_rows},
    {"teams/columns", "a block with scratch for each of 2^15 columns of 1000 floats", columns_in_scratch},
    {"launch/queued", "saxpy on 1024 floats, many before a wait",
     [](bench::Row& row) { small_launch(row, false); }},
    {"launch/awaited", "saxpy on 1024 floats and a wait", [](bench::Row& row) { small_launch(row, true); }},
    {"launch/graph", "100 small launches as one graph", graph}};

}  // namespace
}  // namespace gpu_bench
