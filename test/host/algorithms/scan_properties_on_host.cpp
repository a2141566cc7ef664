// Seeded scans and selections of elements from 1 to 1024 bytes. A failure names its seed.
#include <weft/algorithms/scans/by_key.hpp>
#include <weft/algorithms/scans/select.hpp>

#include "properties.hpp"

namespace {

using properties::array_over;
using properties::Bytes;
using properties::Draws;
using properties::Element;
using support::same_bytes;
using weft::Index;
using weft::detail::host_scan_chunk;
using weft::detail::host_scan_share;

// Adds the first bytes and takes the others from the right, which is associative but does not commute.
struct AddFirstBytes {
  template <class T>
  T operator()(const T& a, T b) const {
    b.bytes[0] = static_cast<unsigned char>(a.bytes[0] + b.bytes[0]);
    return b;
  }
};

struct IsLow {
  template <class T>
  bool operator()(const T& element) const {
    return element.bytes[0] < 160;
  }
};

struct SameFirstByte {
  template <class T>
  bool operator()(const T& a, const T& b) const {
    return a.bytes[0] == b.bytes[0];
  }
};

// The inclusive scan, which starts afresh wherever there are keys and they change.
Bytes scanned(Bytes elements, Index size, const Bytes& keys = {}) {
  unsigned char* const at = elements.data();
  for (Index i = 1; i < std::ssize(elements) / size; ++i) {
    if (keys.empty() || keys.data()[i] == keys.data()[i - 1])
      at[i * size] = static_cast<unsigned char>(at[i * size] + at[(i - 1) * size]);
  }
  return elements;
}

template <class Keep>
Bytes kept_by(const Bytes& elements, Index size, const Keep& keep) {
  Bytes kept(elements.size());
  Index end = 0;
  for (Index i = 0; i < std::ssize(elements) / size; ++i) {
    if (!keep(i)) continue;
    std::memcpy(kept.data() + end, elements.data() + i * size, static_cast<std::size_t>(size));
    end += size;
  }
  return {kept.data(), kept.data() + end};
}

void check_scan(Index size, std::vector<Index> thresholds, void (*scan)(Bytes& in, Bytes& out)) {
  properties::near_each(std::move(thresholds), size, 5, [&](Draws& draws, Index length) {
    Bytes in = draws.elements(draws.shape(), length, size), apart(in.size());
    const Bytes expected = scanned(in, size);
    Bytes& out = draws.below(2) == 0 ? in : apart;
    scan(in, out);
    CHECK(same_bytes(out, expected));
  });
}

// One size for each row of the table of tiles.
TEST_CASE_TEMPLATE("scan properties: the host's version", T, Element<1>, Element<8>, Element<12>, Element<24>,
                   Element<100>, Element<256>, Element<1024>) {
  constexpr Index run = weft::detail::tile_sizes(sizeof(T)).scan_run, tile = support::scan_tile<T>;
  constexpr Index plenty = sizeof(T) > 32 ? tile * weft::detail::plenty_of_chunks : tile;
  check_scan(sizeof(T), {0, run, tile, 2 * tile, 2 * plenty, 3 * plenty, 4 * plenty, 2 * host_scan_share},
             [](Bytes& in, Bytes& out) {
               weft::inclusive_scan(array_over<T>(in), array_over<T>(out), AddFirstBytes{});
             });
}

TEST_CASE_TEMPLATE("scan properties: the portable version", T, Element<3>, Element<1024>) {
  using namespace weft::detail;
  constexpr Index tile = support::scan_tile<T>, plenty = sizeof(T) > 32 ? tile * plenty_of_chunks : tile;
  check_scan(sizeof(T), {3, tile, 2 * tile, 2 * plenty, 4 * plenty}, [](Bytes& in, Bytes& out) {
    const weft::Array<T> from = array_over<T>(in);
    if (from.empty()) return;
    using P = Prefix<false, T, weft::Array<T>, StoreTo<weft::Array<T>>, AddFirstBytes>;
    run_prefix(Portable{weft::host()}, {"scan", SourceLine()},
               P{from, {array_over<T>(out)}, {}, from.size(), {}, {}});
  });
}

TEST_CASE_TEMPLATE("scan properties: sums of integers, which have vector code", T, std::uint32_t,
                   std::uint64_t) {
  const std::vector<Index> thresholds{0, 16, 32, host_scan_chunk, 2 * host_scan_share, 3 * host_scan_share};
  properties::near_each(thresholds, sizeof(T), 6, [](Draws& draws, Index length) {
    Bytes in = draws.elements(draws.shape(), length, sizeof(T)), out(in.size()), expected = in;
    T* const sums = reinterpret_cast<T*>(expected.data());
    T running = 7;
    for (Index i = 0; i < length; ++i) running += std::exchange(sums[i], running);
    weft::exclusive_scan(array_over<T>(in), array_over<T>(out), 7);
    CHECK(same_bytes(out, expected));
  });
}

TEST_CASE_TEMPLATE("scan properties: by key, into outputs that just fit", T, Element<1>, Element<300>) {
  constexpr Index size = sizeof(T), tile = support::scan_tile<weft::detail::Stretch<T>>;
  properties::near_each({0, tile, 3 * tile, 2 * host_scan_share}, size, 7, [&](Draws& draws, Index length) {
    Bytes keys = draws.elements(draws.shape(), length, 1), in = draws.elements(draws.shape(), length, size);
    const auto ends_run = [&](Index i) { return i + 1 == length || keys.data()[i] != keys.data()[i + 1]; };
    const Bytes sums = scanned(in, size, keys), run_keys = kept_by(keys, 1, ends_run);
    Bytes out_keys(run_keys.size()), out(run_keys.size() * size);
    CHECK(weft::reduce_by_key(weft::wrap(keys), array_over<T>(in), weft::wrap(out_keys), array_over<T>(out),
                              AddFirstBytes{}) == std::ssize(run_keys));
    CHECK(same_bytes(out_keys, run_keys));
    CHECK(same_bytes(out, kept_by(sums, size, ends_run)));
    weft::inclusive_scan_by_key(weft::wrap(keys), array_over<T>(in), array_over<T>(in), AddFirstBytes{});
    CHECK(same_bytes(in, sums));
  });
}

void check_selection(Index size, std::vector<Index> thresholds, bool by_runs,
                     Index (*select)(Bytes& in, Bytes& out)) {
  properties::near_each(std::move(thresholds), size, 8, [&](Draws& draws, Index length) {
    Bytes in = draws.elements(draws.shape(), length, size);
    const unsigned char* const at = in.data();
    const Bytes expected = kept_by(in, size, [&](Index i) {
      return by_runs ? i == 0 || at[i * size] != at[(i - 1) * size] : at[i * size] < 160;
    });
    Bytes out(expected.size());
    CHECK(select(in, out) * size == std::ssize(expected));
    CHECK(same_bytes(out, expected));
  });
}

// Those of 4 and 8 bytes have vector code, which works in batches of 1 KiB and a buffer of 8.
TEST_CASE_TEMPLATE("selection properties: copy_if into an output that just fits", T, Element<1>, Element<4>,
                   Element<8>, Element<1024>) {
  constexpr Index size = sizeof(T);
  check_selection(
      size, {0, 1024 / size, 8192 / size, host_scan_chunk, size < 100 ? 2 * host_scan_share : 9}, false,
      [](Bytes& in, Bytes& out) { return weft::copy_if(array_over<T>(in), array_over<T>(out), IsLow{}); });
}

TEST_CASE("selection properties: unique") {
  using T = Element<20>;
  check_selection(sizeof(T), {0, 2, host_scan_chunk, 2 * host_scan_chunk, 2 * host_scan_share}, true,
                  [](Bytes& in, Bytes& out) {
                    return weft::unique(array_over<T>(in), array_over<T>(out), SameFirstByte{});
                  });
}

// Elements above 16 bytes are not staged.
TEST_CASE_TEMPLATE("selection properties: the portable version", T, Element<16>, Element<17>) {
  using namespace weft::detail;
  using Keep = Satisfies<weft::Array<T>, IsLow>;
  constexpr Index tile = SelectTile<weft::Array<T>, Keep, weft::Array<T>>::tile;
  check_selection(sizeof(T), {3, tile, 2 * tile, most_tiles_in_chunk * tile}, false,
                  [](Bytes& in, Bytes& out) {
                    const weft::Array<T> from = array_over<T>(in), to = array_over<T>(out);
                    const Keep keep{from, {}};
                    const Selection<weft::Array<T>, Keep, weft::Array<T>> selection{from, keep, to};
                    return run_selection(Portable{weft::host()}, "copy_if", selection);
                  });
}

}  // namespace
