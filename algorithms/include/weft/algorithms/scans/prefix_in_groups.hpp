// A Prefix in one launch, which reads each value once. A group takes one tile.
#pragma once

#include <weft/algorithms/scans/look_back.hpp>
#include <weft/algorithms/scans/prefix.hpp>

namespace weft::detail {

template <class P>
struct ScanTile : P {
  using T = typename P::Value;
  using Member = Item<P::items>;

  LookBack<T, P::items> look_back;

  WEFT_FUNCTION void operator()(Group<P::items> group) const {
    WEFT_SHARED Tile<T, P::tile> staged;
    const Index number = look_back.draw(group), first = P::origin + number * P::tile, end = this->size;
    if (number == 0) {
      group.once([&] {
        const T start = this->start();
        look_back.start_from(start);
        if (!P::exclusive) this->write(0, start);
        if (first == end && !this->total.empty()) this->total(0) = start;
      });
    }
    if (first == end) return;
    const int present = static_cast<int>(least(Index{P::tile}, end - first));
    for_tile<P::run>(group, present, [&](int k) { staged(k) = this->value(first + k); });
    if constexpr (is_checked<T>) group.once([&] { try_associativity(&staged(0), present, this->op); });

    // Items past the end get a stand-in, which no result depends on.
    PerItem<T, P::items> runs;
    group.each([&](const Member& item) {
      const int begin = item.flat() * P::run;
      T sum = staged(begin < present ? begin : 0);
      for (int k = 1; k < P::run; ++k) {
        if (begin + k < present) sum = this->combine(sum, staged(begin + k));
      }
      runs(item) = sum;
    });
    const T sum = group.inclusive_scan(runs, this->op);
    const T before = look_back.total_before(group, number, sum, this->op);
    const auto runs_before = group.rows().shift(runs, 1, before);

    group.each([&](const Member& item) {
      const int begin = item.flat() * P::run;
      T running = begin == 0 ? before : this->combine(before, runs_before(item));
      for (int k = 0; k < P::run; ++k) {
        if (begin + k < present) staged(begin + k) = this->advance(running, staged(begin + k));
      }
      const bool ends = begin < present && first + begin + P::run >= end;
      if (ends && !this->total.empty()) this->total(0) = running;
    });
    group.each(present, [&](const Member& /*item*/, Index k) { this->write(first + k, staged(k)); });
  }
};

template <class P>
void run_prefix(Portable version, const Label& label, const P& prefix) {
  const Index tiles = prefix.chunks_of(P::tile);
  weft::for_groups<P::items>(version.device, label.text, Groups{tiles},
                             ScanTile<P>{prefix, {version.device, tiles, prefix.chunk_size() / P::tile}},
                             label.source);
}

}  // namespace weft::detail
