// A Prefix as the steps of a look-back.
#pragma once

#include <weft/algorithms/scans/host/look_back.hpp>
#include <weft/algorithms/scans/host/vector_loops.hpp>
#include <weft/algorithms/scans/prefix.hpp>

namespace weft::detail {

// The elements from `first` on, in memory of the scan's own.
template <class T>
struct Window {
  using value_type = T;
  T* data;
  Index first;
  WEFT_INLINE T& operator()(Index i) const { return data[i - first]; }
};

template <class T>
T* address_in(const Array<T>& array, Index i) {
  return array.data() + i;
}
template <class T>
T* address_in(const Window<T>& window, Index i) {
  return window.data + (i - window.first);
}

// There is vector code for sums of dense arrays.
template <class P>
inline constexpr bool in_window = std::is_same_v<decltype(P::read), Window<typename P::Value>>;
template <class P>
inline constexpr bool adds_into_dense =
    std::is_same_v<decltype(P::op), Plus> &&
    (in_window<P> || std::is_same_v<decltype(P::write), StoreTo<Array<typename P::Value>>>);
template <class P>
inline constexpr bool reads_dense =
    in_window<P> || std::is_same_v<decltype(P::read), Array<const typename P::Value>>;

template <class P>
struct HostPrefix : P {
  using T = typename P::Value;
  Index length;  // of a chunk
  bool past_cache;

  Index first_of(Index chunk) const { return P::origin + chunk * length; }
  Index last_of(Index chunk) const { return least(first_of(chunk) + length, this->size); }

  WEFT_FLATTEN T fold(Index first, Index last) const {
    T result = this->value(first);
    for (Index i = first + 1; i < last; ++i) result = this->combine(result, this->value(i));
    return result;
  }

  WEFT_FLATTEN T scan(Index first, Index last, T running) const {
    for (Index i = first; i < last; ++i) this->write(i, this->advance(running, this->value(i)));
    return running;
  }

  // The input of a whole chunk, to be fetched early.
  const T* ahead(Index chunk) const {
    return !in_window<P> && first_of(chunk + 1) <= this->size ? address_in(this->read, first_of(chunk))
                                                              : nullptr;
  }

  void write_ends(Index chunk, const T& before, const T& through) const {
    if (!P::exclusive && chunk == 0) this->write(0, before);
    if (last_of(chunk) == this->size && !this->total.empty()) this->total(0) = through;
  }
};

// For values whose order of combination does not show.
template <class P>
struct ExactSteps : HostPrefix<P> {
  using T = typename P::Value;
  struct Memory {};
  static constexpr bool adds_words = adds_into_dense<P> && (sizeof(T) == 4 || sizeof(T) == 8);
  static constexpr bool reads_words = adds_words && reads_dense<P>;

  T sum(Index chunk, Memory& /*memory*/) const {
    const Index first = this->first_of(chunk);
    if constexpr (reads_words) {
      return static_cast<T>(sum_words({address_in(this->read, first), this->length, sizeof(T)}));
    } else {
      return this->fold(first, first + this->length);
    }
  }

  // Inlined into the look-back, its running total can lose its register.
  [[gnu::noinline]] T finish(Index chunk, const T& before, [[maybe_unused]] Index next,
                             Memory& /*memory*/) const {
    const ExactSteps self = *this;
    const Index first = self.first_of(chunk), last = self.last_of(chunk);
    T running = before;
    if constexpr (reads_words) {
      running = add_up(address_in(self.read, first), first, last - first, running, self.ahead(next));
    } else if constexpr (adds_words) {
      T staged[host_block];
      for (Index at = first; at < last; at += host_block) {
        const Index count = least(host_block, last - at);
        for (Index k = 0; k < count; ++k) staged[k] = self.value(at + k);
        running = add_up(staged, at, count, running, nullptr);
      }
    } else {
      running = self.scan(first, last, running);
    }
    self.write_ends(chunk, before, running);
    return running;
  }

  T add_up(const T* in, Index first, Index count, T before, const T* upcoming) const {
    return static_cast<T>(scan_words({in, count, sizeof(T)}, address_in(this->write.out, first),
                                     static_cast<std::uint64_t>(before), P::exclusive,
                                     {upcoming, this->past_cache}));
  }
};

// For all others: the order of prefix.hpp.
template <class P>
struct OrderedSteps : HostPrefix<P> {
  using T = typename P::Value;
  // For each tile in turn, the sum of its runs up to each.
  using Memory = Storage<T, P::items* int{most_tiles_in_chunk}>;
  static constexpr bool adds_floats = adds_into_dense<P> && reads_dense<P> && P::run == vector_run<T>;

  // A run that is cut short ends the scan, so nothing needs its sum, nor that of its chunk.
  T sum(Index chunk, Memory& memory) const {
    const Index last = this->last_of(chunk);
    Storage<T, 1> result{};
    T* runs = memory.data();
    for (Index at = this->first_of(chunk); at + P::run <= last; at += P::tile, runs += P::items) {
      const int whole = static_cast<int>(least(Index{P::tile}, last - at)) / P::run;
      const int done = adds_floats ? whole / 16 * 16 : 0;
      if constexpr (adds_floats) sum_runs(address_in(this->read, at), done, runs);
      for (Index k = done; k < whole; ++k) runs[k] = this->fold(at + k * P::run, at + k * P::run + P::run);
      scan_group(runs, whole, this->op);
      result[0] = runs == memory.data() ? runs[whole - 1] : this->combine(result[0], runs[whole - 1]);
    }
    return result[0];
  }

  T finish(Index chunk, const T& before, [[maybe_unused]] Index next, Memory& memory) const {
    const Index first = this->first_of(chunk), last = this->last_of(chunk);
    const int whole = static_cast<int>(last - first) / P::run;
    Storage<T, P::items* int{most_tiles_in_chunk} + 1> starts;
    starts[0] = before;
    for (int tile_first = 0; tile_first < whole; tile_first += P::items) {
      const T before_tile = starts[tile_first];
      for (int k = tile_first; k < least(tile_first + P::items, whole); ++k)
        starts[k + 1] = this->combine(before_tile, memory[k]);
    }
    int done = 0;
    if constexpr (adds_floats) {
      // The scan's very last run is left to the loop below, which gives the total.
      done = (last == this->size && whole > 0 ? whole - 1 : whole) / 16 * 16;
      scan_runs(address_in(this->read, first), done, starts.data(), address_in(this->write.out, first),
                P::exclusive, {this->ahead(next), this->past_cache});
    }
    T running = before;
    Index at = first + Index{done} * P::run;
    for (int k = done; k < whole; ++k, at += P::run) running = this->scan(at, at + P::run, starts[k]);
    if (at < last) running = this->scan(at, last, starts[whole]);
    this->write_ends(chunk, before, running);
    return running;
  }
};

// The `finish` of either returns the running total at the chunk's end.
template <class P>
using StepsFor = std::conditional_t<scans_exactly<typename P::Value>, ExactSteps<P>, OrderedSteps<P>>;

template <class P>
void run_prefix(OnHost /*version*/, const Label& label, const P& prefix) {
  const int workers = scan_workers(prefix.size);
  const bool past_cache =
      adds_into_dense<P> && outgrows_cache(prefix.size * Index{sizeof(typename P::Value)});
  const auto run = [&](const auto& steps) {
    run_look_back(label, steps, prefix.size, prefix.chunks_of(steps.length), workers);
  };
  if constexpr (scans_exactly<typename P::Value>) {
    using Steps = ExactSteps<P>;
    // One thread needs no sums, but chunks let it fetch ahead.
    const bool undivided = workers == 1 && !(Steps::reads_words && past_cache);
    run(Steps{{prefix, undivided ? prefix.size : host_scan_chunk, past_cache}});
  } else {
    assert_fits("a scan's sums of runs", prefix.chunk_size() / P::run, P::items * most_tiles_in_chunk);
    run(OrderedSteps<P>{{prefix, prefix.chunk_size(), past_cache}});
  }
}

}  // namespace weft::detail
