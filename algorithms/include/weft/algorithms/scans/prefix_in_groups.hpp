// A Prefix in three launches: sum each chunk, add up the sums, scan each chunk. No group waits for another.
#pragma once

#include <weft/algorithms/scans/prefix.hpp>

namespace weft::detail {

template <class P>
struct PrefixTiles : P {
  using T = typename P::Value;
  using Team = Group<P::items>;
  using Member = Item<P::items>;
  using Shared = Tile<T, P::tile>;

  Index length;  // of a chunk
  Array<T> sums;

  // Loads a tile with neighbouring items on neighbouring elements, then gives each item the sum of its run.
  // Items past the end get a stand-in, which no result depends on.
  WEFT_INLINE PerItem<T, P::items> sum_runs(const Team& group, Shared& staged, Index first,
                                            int present) const {
    group.each([&](const Member& item) {
      WEFT_UNROLL
      for (int row = 0; row < P::run; ++row) {
        const int at = row * P::items + item.flat();
        if (at < present) staged(at) = this->value(first + at);
      }
    });
    PerItem<T, P::items> runs;
    group.each([&](const Member& item) {
      const int begin = item.flat() * P::run;
      T sum = staged(begin < present ? begin : 0);
      for (int k = 1; k < P::run; ++k) {
        if (begin + k < present) sum = this->combine(sum, staged(begin + k));
      }
      runs(item) = sum;
    });
    return runs;
  }
};

template <class P>
struct SumChunks : PrefixTiles<P> {
  using Base = PrefixTiles<P>;
  using T = typename P::Value;

  WEFT_FUNCTION void operator()(typename Base::Team group) const {
    WEFT_SHARED typename Base::Shared staged;
    const Index first = P::origin + group.index() * this->length;
    Storage<T, 1> sum{};
    for (Index at = first; at < first + this->length; at += P::tile) {
      auto runs = this->sum_runs(group, staged, at, P::tile);
      const T tile_sum = group.inclusive_scan(runs, this->op);
      sum[0] = at == first ? tile_sum : this->combine(sum[0], tile_sum);
    }
    group.once([&] { this->sums(group.index()) = sum[0]; });
  }
};

// One group replaces each chunk's sum by the total up to its end.
template <class P>
struct AddUpChunks : PrefixTiles<P> {
  using Base = PrefixTiles<P>;
  using T = typename P::Value;
  using Member = typename Base::Member;

  WEFT_FUNCTION void operator()(typename Base::Team group) const {
    WEFT_SHARED typename Base::Shared staged;
    T before = this->start();
    for (Index first = 0; first < this->sums.size(); first += P::tile) {
      const Index present = least(Index{P::tile}, this->sums.size() - first);
      group.each(present, [&](const Member& /*item*/, Index k) { staged(k) = this->sums(first + k); });
      before = group.once([&] {
        T running = before;
        for (Index k = 0; k < present; ++k) staged(k) = running = this->combine(running, staged(k));
        return running;
      });
      group.each(present, [&](const Member& /*item*/, Index k) { this->sums(first + k) = staged(k); });
    }
  }
};

template <class P>
struct ScanChunks : PrefixTiles<P> {
  using Base = PrefixTiles<P>;
  using T = typename P::Value;
  using Member = typename Base::Member;

  WEFT_FUNCTION void operator()(typename Base::Team group) const {
    WEFT_SHARED typename Base::Shared staged;
    const Index chunk = group.index(), end = this->size;
    T before = chunk == 0 ? this->start() : this->sums(chunk - 1);
    if (!P::exclusive && chunk == 0) {
      group.once([&] {
        this->write(0, before);
        if (end == 1 && !this->total.empty()) this->total(0) = before;
      });
    }
    const Index first = P::origin + chunk * this->length;
    for (Index at = first; at < least(first + this->length, end); at += P::tile) {
      const int present = static_cast<int>(least(Index{P::tile}, end - at));
      auto runs = this->sum_runs(group, staged, at, present);
      before = group.exclusive_scan(runs, before, this->op);
      group.each([&](const Member& item) {
        const int begin = item.flat() * P::run;
        T running = runs(item);
        for (int k = 0; k < P::run; ++k) {
          if (begin + k < present) staged(begin + k) = this->advance(running, staged(begin + k));
        }
        const bool ends = begin < present && at + begin + P::run >= end;
        if (ends && !this->total.empty()) this->total(0) = running;
      });
      group.each(present, [&](const Member& /*item*/, Index k) { this->write(at + k, staged(k)); });
    }
  }
};

template <class P>
void run_prefix(Portable version, const char* operation, const P& prefix) {
  const Device device = version.device;
  using T = typename P::Value;
  const Index length = prefix.chunk_size(), chunks = prefix.chunks_of(length);
  const PrefixTiles<P> tiles{
      prefix, length,
      chunks > 1 ? Array<T>(device, uninitialized, "a scan's partial sums", chunks - 1) : Array<T>()};
  if (chunks > 1) {
    weft::for_groups<P::items>(device, operation, Groups{chunks - 1}, SumChunks<P>{tiles});
    weft::for_groups<P::items>(device, operation, Groups{1}, AddUpChunks<P>{tiles});
  }
  weft::for_groups<P::items>(device, operation, Groups{chunks}, ScanChunks<P>{tiles});
}

}  // namespace weft::detail
