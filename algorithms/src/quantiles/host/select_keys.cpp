// A short line's keys are copied, and partitioned until the wanted one is in its place. For a long line, a
// sample gives two keys that almost surely enclose it, as in Floyd and Rivest's method. One pass on all
// threads then counts the keys outside them, and copies only the few between.
#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>
#include <weft/algorithms/layer/hold.hpp>
#include <weft/algorithms/quantiles/host/select_keys.hpp>
#include <weft/algorithms/tuning.hpp>

namespace weft::detail::quantiles {
namespace {

constexpr Key last_key = ~Key{0};
constexpr Index batch = 512;         // keys that are loaded together
constexpr Index neighbours = 8;      // lines that share cache lines, and so are loaded together
constexpr Index least_part = 16384;  // keys that repay a thread

// Moves the keys below the bound to the front, without a branch on them, and returns their count.
Index partition(Key* keys, Index count, Key bound) {
  Index below = 0;
  for (Index k = 0; k < count; ++k) {
    const Key key = keys[k];
    keys[k] = keys[below];
    keys[below] = key;
    below += key < bound ? 1 : 0;
  }
  return below;
}

// As std::nth_element, which takes over if the pivots are bad.
Key select(Key* keys, Index count, Index place) {
  for (auto rounds = 2 * std::bit_width(static_cast<Key>(count)); count > 3 && rounds > 0; --rounds) {
    const Key a = keys[count / 4], b = keys[count / 2], c = keys[count - 1 - count / 4];
    const Key pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    Index below = partition(keys, count, pivot);
    if (place < below) {
      count = below;
      continue;
    }
    if (below == 0) {
      below = pivot == last_key ? count : partition(keys, count, pivot + 1);
      if (place < below) return pivot;
    }
    keys += below;
    count -= below;
    place -= below;
  }
  std::nth_element(keys, keys + place, keys + count);
  return keys[place];
}

// `beyond` stands for the key after the last.
Picked pick_among(Key* keys, Index count, Index place, Key beyond) {
  Picked picked{select(keys, count, place), beyond, 0};
  for (Index k = place; k < count; ++k) picked.greatest = std::max(picked.greatest, keys[k]);
  for (Index k = place + 1; k < count; ++k) picked.next = std::min(picked.next, keys[k]);
  return picked;
}

int workers_for(Index keys, Index units) {
  return static_cast<int>(std::clamp<Index>(std::min(keys / least_part, units), 1, host_thread_count()));
}

Key* keys_in(const Temporary& memory) { return reinterpret_cast<Key*>(memory.data); }

void select_in_short_lines(Task& task, const KeySelection& job) {
  const Index lines = job.sheets * job.columns;
  const Index width = std::clamp<Index>(std::min(job.columns, lines / host_thread_count()), 1, neighbours);
  const Index strips = (job.columns - 1) / width + 1, units = job.sheets * strips;
  const int workers = workers_for(lines * job.length, units);
  // Each worker's keys have cache lines of their own.
  const Index room = width * job.length + 16;
  const Temporary memory(host(), "quantile's keys", workers * room, sizeof(Key));
  task.run_workers(workers, [&](int worker) {
    Key* const keys = keys_in(memory) + worker * room;
    for (Index unit = units * worker / workers; unit < units * (worker + 1) / workers; ++unit) {
      const Index sheet = unit / strips, column = unit % strips * width,
                  here = std::min(width, job.columns - column);
      for (Index first = 0; first < job.length; first += batch) {
        for (Index k = 0; k < here; ++k) {
          job.load(job.values, (sheet * job.length + first) * job.columns + column + k, job.columns,
                   std::min(batch, job.length - first), keys + k * job.length + first);
        }
      }
      for (Index k = 0; k < here; ++k)
        job.picked[sheet * job.columns + column + k] =
            pick_among(keys + k * job.length, job.length, job.place, last_key);
    }
  });
}

// How part of a line lies about two keys.
struct Census {
  Index below_low = 0, up_to_low = 0, between = 0, up_to_high = 0;
  Key greatest = 0;
};

class LongLine {
 public:
  // `keys` has room for the whole line, but little of it is touched.
  LongLine(Task& task, const KeySelection& job, Index line, Key* keys)
      : task_(task),
        job_(job),
        first_(line / job.columns * job.length * job.columns + line % job.columns),
        keys_(keys) {}

  Picked pick() {
    narrow_by_sample();
    Census all = count_all();
    if (job_.place < all.below_low || std::min(job_.place + 1, job_.length - 1) >= all.up_to_high) {
      low_ = 0;
      high_ = last_key;
      all = count_all();
    }
    const Index among = job_.place - all.up_to_low;
    Picked picked{high_, high_, 0};
    if (among < 0) {
      picked.wanted = low_;
      picked.next = among < -1        ? low_
                    : all.between > 0 ? *std::min_element(keys_, keys_ + all.between)
                                      : high_;
    } else if (among < all.between) {
      picked = pick_among(keys_, all.between, among, high_);
    }
    picked.greatest = all.greatest;
    return picked;
  }

 private:
  void narrow_by_sample() {
    // About the length to the power 2/3, over 4. The margin is five standard deviations or more.
    const Index root = Index{1} << (std::bit_width(static_cast<Key>(job_.length)) / 3 - 1),
                samples = root * root;
    assert_fits("quantile's sample", samples, job_.length);
    const Index stretch = job_.length / samples, middle = job_.place / stretch, margin = 5 * root / 2;
    for (Index k = 0; k < samples; ++k)
      job_.load(job_.values, first_ + sample_place(k, stretch) * job_.columns, 1, 1, keys_ + k);
    if (middle >= margin) low_ = select(keys_, samples, std::min(middle, samples - 1) - margin);
    if (middle + margin < samples) high_ = select(keys_, samples, middle + margin);
  }

  // Leaves the keys between the two at the part's own place in `keys_`.
  Census count_part(Index begin, Index end) const {
    Census part;
    const Key low = low_, high = high_;
    Key loaded[batch], near[batch];
    Key* const kept = keys_ + begin;
    for (Index first = begin; first < end; first += batch) {
      const Index count = std::min(batch, end - first);
      job_.load(job_.values, first_ + first * job_.columns, job_.columns, count, loaded);
      Index inside = 0;
      for (Index k = 0; k < count; ++k) {
        const Key key = near[inside] = loaded[k];
        inside += key - low <= high - low ? 1 : 0;
        part.below_low += key < low ? 1 : 0;
        part.greatest = std::max(part.greatest, key);
      }
      part.up_to_high += inside;
      for (Index k = 0; k < inside; ++k) {
        const Key key = kept[part.between] = near[k];
        part.between += key > low && key < high ? 1 : 0;
        part.up_to_low += key == low ? 1 : 0;
      }
    }
    part.up_to_low += part.below_low;
    part.up_to_high += part.below_low;
    return part;
  }

  Census count_all() const {
    const int workers = workers_for(job_.length, job_.length);
    const auto begin_of = [&](int worker) { return job_.length * worker / workers; };
    std::vector<Census> parts(static_cast<std::size_t>(workers));
    task_.run_workers(workers, [&](int worker) {
      parts.data()[worker] = count_part(begin_of(worker), begin_of(worker + 1));
    });
    Census all;
    for (int worker = 0; worker < workers; ++worker) {
      const Census& part = parts.data()[worker];
      std::memmove(keys_ + all.between, keys_ + begin_of(worker),
                   static_cast<std::size_t>(part.between) * sizeof(Key));
      all = {all.below_low + part.below_low, all.up_to_low + part.up_to_low, all.between + part.between,
             all.up_to_high + part.up_to_high, std::max(all.greatest, part.greatest)};
    }
    return all;
  }

  Task& task_;
  const KeySelection& job_;
  Index first_;
  Key* keys_;
  Key low_ = 0, high_ = last_key;
};

}  // namespace

void select_keys(Task& task, const KeySelection& selection) {
  if (selection.length < tuning::host_quantile_long_line) return select_in_short_lines(task, selection);
  const Temporary memory(host(), "quantile's keys", selection.length, sizeof(Key));
  for (Index line = 0; line < selection.sheets * selection.columns; ++line)
    selection.picked[line] = LongLine(task, selection, line, keys_in(memory)).pick();
}

}  // namespace weft::detail::quantiles
