// The one-pass scans and selections of the host, at lengths that take many threads.
#include <numeric>
#include <thread>
#include <weft/algorithms/scans/kernel_scan.hpp>
#include <weft/algorithms/scans/scan.hpp>
#include <weft/algorithms/scans/select.hpp>

#include "../../suite/sequence_support.hpp"
#include "host_settings.hpp"

namespace {

using support::OnHost;
using weft::Array;
using weft::from_host;
using weft::Index;
using weft::to_vector;

TEST_CASE_TEMPLATE("host words: every short length and alignment, between guards", T, std::uint32_t,
                   std::uint64_t) {
  constexpr Index room = 5000;
  const std::vector<T> values = support::random_values<T>(room, 1, 0, ~T{0});
  int wrong = 0;
  support::at_every_vector_level([&] {
    for (Index count = 0; count < room - 40; count += count < 70 ? 1 : 811) {
      for (Index offset = 0; offset < 18; ++offset) {
        const weft::detail::Words words{values.data() + 1, count, sizeof(T)};
        const weft::detail::Streaming streaming{nullptr, (count + offset) % 2 == 0};
        const auto first = values.begin() + 1, last = first + count;
        const bool exclusive = offset % 3 == 0;
        std::vector<T> out(static_cast<std::size_t>(count + 40), 7), expected = out;
        exclusive ? std::exclusive_scan(first, last, expected.begin() + offset, T{5})
                  : std::inclusive_scan(first, last, expected.begin() + offset, weft::plus, T{5});
        const std::uint64_t total =
            weft::detail::scan_words(words, out.data() + offset, 5, exclusive, streaming);
        wrong += out != expected || total != std::accumulate(first, last, T{5}) ||
                 static_cast<T>(weft::detail::sum_words(words) + 5) != total;

        // None, few, most or all are kept.
        const int share[] = {0, 1, 30, 90, 100};
        std::vector<unsigned char> flags = support::random_values<unsigned char>(count, 2, 0, 100);
        T* next = expected.data() + offset;
        for (Index i = 0; i < count; ++i) {
          flags.data()[i] = flags.data()[i] < share[offset % 5];
          if (flags.data()[i] != 0) *next++ = first[i];
        }
        weft::detail::compress_words(words, flags.data(), out.data() + offset, streaming);
        wrong += out != expected;
      }
    }
  });
  CHECK(wrong == 0);
}

struct Below {
  int limit;
  WEFT_FUNCTION bool operator()(int value) const { return value < limit; }
};

TEST_CASE("host scan: any number of threads gives the serial answer and the same bits") {
  const Index n = 128 * weft::detail::host_scan_share + 12345;
  const std::vector<int> values = support::random_values(n, 3, -100, 100);
  const std::vector<float> reals = support::random_values(n, 4, -1.0F, 1.3F);
  std::vector<int> sums(values.size()), kept = values;
  std::vector<Index> offsets(values.size());
  std::inclusive_scan(values.begin(), values.end(), sums.begin());
  std::exclusive_scan(values.begin(), values.end(), offsets.begin(), Index{1} << 40);
  std::erase_if(kept, [](int value) { return value >= 0; });
  std::vector<float> first_bits;
  for (const int threads : {1, 3, 128}) {
    CAPTURE(threads);
    const OnHost host(threads);
    const Array<int> in = from_host(values), five = from_host({1, 1, 1, 1, 1});
    weft::inclusive_scan(five, five);
    CHECK(to_vector(five) == support::counting(5, 1));
    CHECK(to_vector(weft::copy_if(in, Below{0})) == kept);
    const Array<Index> wide(n);
    weft::exclusive_scan(in, wide, Index{1} << 40);
    CHECK(to_vector(wide) == offsets);
    CHECK(weft::inclusive_scan(in, in, weft::with_total) == sums.back());
    CHECK(to_vector(in) == sums);

    const Array<float> floats = from_host(reals);
    weft::exclusive_scan(floats, floats, 0.1F);
    if (first_bits.empty()) first_bits = to_vector(floats);
    CHECK(support::same_bytes(to_vector(floats), first_bits));
  }
  CHECK(first_bits.back() ==
        doctest::Approx(std::accumulate(reals.begin(), reals.end() - 1, 0.1)).epsilon(1e-5));
}

TEST_CASE_TEMPLATE("host scan: vector sums of floats have the bits of the portable ones", T, float, double) {
  const OnHost host(2);
  constexpr Index run = weft::detail::vector_run<T>, tile = support::scan_tile<T>;
  static_assert(weft::detail::tile_sizes(sizeof(T)).scan_run == run);
  for (const Index n : {16 * run, 16 * run + 1, 17 * run + 1, tile, tile + 1, 30 * tile + 500}) {
    CAPTURE(n);
    std::vector<T> values = support::random_values<T>(n, 5, -1, 2);
    for (T& value : values) value /= 3;
    const Array<T> in = from_host(values), out(n);
    std::vector<T> portable;
    support::at_every_vector_level([&] {
      std::vector<T> all{weft::inclusive_scan(in, out, weft::with_total)};
      all.insert(all.end(), out.data(), out.data() + n);
      all.push_back(weft::exclusive_scan(in, out, 1, weft::with_total));
      all.insert(all.end(), out.data(), out.data() + n);
      if (portable.empty()) portable = all;
      CHECK(support::same_bytes(all, portable));
    });
  }
}

TEST_CASE_TEMPLATE("host scan: sums of floats at every alignment, between guards", T, float, double) {
  constexpr int run = weft::detail::vector_run<T>, most = 48;
  const std::vector<T> values = support::random_values<T>(most * run, 6, -1, 2);
  const std::vector<T> starts = support::random_values<T>(most, 7, -1, 2);
  int wrong = 0;
  support::at_every_vector_level([&] {
    for (int variant = 0; variant < 16 * 4 * 2; ++variant) {
      const int offset = variant % 16, runs = variant / 16 % 4 * 16;
      std::vector<T> out(most * run + 40, 7), expected = out;
      weft::detail::scan_runs(values.data(), runs, starts.data(), out.data() + offset, false,
                              {nullptr, variant >= 64});
      for (int k = 0; k < runs; ++k) {
        std::inclusive_scan(values.begin() + k * run, values.begin() + (k + 1) * run,
                            expected.begin() + offset + k * run, weft::plus, starts.data()[k]);
      }
      wrong += out != expected;
    }
  });
  CHECK(wrong == 0);
}

TEST_CASE_TEMPLATE("host scan of kernels: flags, and other values among them, are each used once", T, int,
                   Index) {
  constexpr int n = 300'001;
  const support::OnHost on_host(2);
  std::vector<T> values = support::random_values<T>(n, 1, 0, 2), expected(n);
  std::fill_n(values.begin() + 20'000, 200, 0);
  std::fill_n(values.begin() + 40'000, 200, 1);
  values[100'031] = 2;
  values[200'063] = -1;
  std::exclusive_scan(values.begin(), values.end(), expected.begin(), T{-7});
  support::at_every_vector_level([&] {
    const weft::Array<T> out(n);
    const T total = weft::scan(
        weft::host(), weft::Range({-3}, {n - 3}), T{-7}, weft::plus, [&](int i) { return values[i + 3]; },
        [=](int i, T before) { out(i + 3) += before; });
    CHECK(total == expected.back() + values.back());
    CHECK(weft::to_vector(out) == expected);
  });
}

TEST_CASE("host scan: several host threads at once") {
  const std::vector<int> ones(300000, 1);
  bool right[4] = {};
  std::vector<std::thread> threads;
  for (bool& result : right) {
    threads.emplace_back([&] {
      const OnHost host(3);
      const Array<int> array = from_host(ones);
      weft::inclusive_scan(array, array);
      result = to_vector(array) == support::counting(array.size(), 1);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const bool result : right) CHECK(result);
}

TEST_CASE("host scan: a look-back whose thread gave up releases those that wait for it") {
  weft::detail::ChunkStates states(3);
  states.publish(0, weft::detail::ChunkStates::totalled);
  CHECK(states.look_back(1) == 0);
  std::thread quitter([&] { states.abandon(); });
  CHECK(states.look_back(2) == -1);
  quitter.join();
}

TEST_CASE("host copy_if: a sample that misleads costs time only") {
  const OnHost host(2);
  const Array<int> in(weft::detail::least_to_sample), hits(weft::detail::sample_rows);
  // Marks exactly the elements that the sample tries.
  const auto mark = [&](Index i) { return (in(i) = 1) != 0; };
  const Index tried = Index{weft::detail::sample_rows} * weft::detail::sample_row_length;
  const weft::detail::SampleRow<decltype(mark)> sample{mark, in.size() / tried, hits};
  for (Index row = 0; row < hits.size(); ++row) sample(row);
  CHECK(to_vector(weft::copy_if(in, Below{1})) ==
        std::vector<int>(static_cast<std::size_t>(in.size() - tried)));

  for (Index i = 0; i < in.size(); ++i) in(i) = 1 - in(i);
  const std::size_t before = weft::memory_info().live;
  const Array<int> few = weft::copy_if(in, Below{1});
  CHECK(few.size() == tried);
  CHECK(weft::memory_info().live - before < 2 * sizeof(int) * tried);
}

TEST_CASE("host scan: scratch stays under 5% of the input, between columns of one matrix too") {
  const OnHost host(4);
  const Array<float, 2> matrix(500000, 2);
  const auto scan = [&] { weft::inclusive_scan(matrix.slice(weft::all, 0), matrix.slice(weft::all, 1)); };
  CHECK(support::scratch_taken_by(scan) < 0.05 * 500000 * sizeof(float));
}

}  // namespace
