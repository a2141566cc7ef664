// The host's sort of integer and floating keys: a radix sort that goes through memory once or twice, and
// does the rest in the cache.
//
//  1. Each key is read as a *code*, an unsigned integer that rises in the order of the sort (codes.hpp).
//     A key and its value travel together as a *record*; the caller's arrays are *home* (records.hpp).
//  2. A sample of the codes gives a rule that cuts their range into *buckets* of about equal size
//     (buckets.hpp). If the sample is in order, all keys are surveyed, which ends a sorted or reversed input.
//  3. The sort's threads, its *crew* (crew.hpp), each take a *piece* of the input and deal its records into
//     the buckets, in small blocks (piece.hpp). The blocks go to a spare copy. Keys alone, whose ties cannot
//     be told apart, go back onto their own piece instead, and are then moved into place (in_place.hpp).
//  4. A bucket that fits one thread's cache is a *leaf*. The thread sorts it there and writes it home
//     (leaf.hpp), by sorting networks if the processor has AVX-512 (network.hpp, rows.hpp), else by counting.
//  5. A bucket too large for a leaf goes home as it is, and is sorted from step 2 on: by the whole crew if it
//     is a large share of the input, else by one thread.
//
// Pieces and blocks keep the order of the input, so the sort is stable. Few distinct keys without values may
// go to vqsort instead (quick.hpp).
#include <weft/core/values/float_mode.hpp>

#include "in_place.hpp"
#include "leaf.hpp"
#include "piece.hpp"

namespace weft::detail {

namespace {

using namespace cpu;

constexpr Index leaf_bytes = Index{128} << 10;  // of records, on average
constexpr Index block_bytes = 512;
constexpr std::uint32_t blocks_ahead = 6;
constexpr Index most_samples = 1024;

// Whether there are only dense keys, which their codes give back. Those need no spare copy.
template <class Code>
bool has_keys_alone(const Home& home, const Coder<Code>& coder) {
  return home.values.size == 0 && home.has_dense_keys() && coder.is_reversible();
}

template <class Code>
class Sorter {
 public:
  explicit Sorter(const KeySort& sort) : home_{sort}, coder_(sort) {
    const Index size = home_.record_size(), largest = std::max<Index>(leaf_bytes / size, 32);
    const bool one_leaf = sort.count <= std::min(largest, least_for_a_thread);
    workers_ = static_cast<int>(std::clamp<Index>(sort.count / least_for_a_thread, 1, host_thread_count()));
    // Smaller leaves keep the buffers a small part of the input, and give every thread several.
    const Index share = std::max<Index>(sort.count / 512, std::clamp<Index>(sort.count / 128, 1024, 4096));
    target_ = std::min({share, largest, Leaf<Code>::most_records / 2 + 32});
    capacity_ =
        std::min(round_up((one_leaf ? sort.count + 32 : target_) * 5 / 2, 64), Leaf<Code>::most_records);
    worker_bytes_ = Leaf<Code>::bytes_for(home_, capacity_);
    memory_ = Temporary(host(), "a sort's buffers", workers_ * worker_bytes_);
    if (sort.count > capacity_ && !has_keys_alone(home_, coder_))
      spare_ = Temporary(host(), "a sort's spare records", sort.count * size);
  }

  void run(Task& task) const {
    const Crew crew{task, 0, workers_};
    const Stretch all{0, home_.count};
    if (home_.positions) {
      crew.share(all, [&](Index /*index*/, Stretch piece, int /*worker*/) {
        for (Index i = piece.first; i < piece.first + piece.count; ++i)
          *reinterpret_cast<Index*>(home_.value(i)) = i;
      });
    }
    if (all.count > capacity_) return sort(crew, all, true);
    Leaf<Code> leaf(home_, memory_.data, capacity_);
    leaf.add_from_home(0, all.count);
    leaf.finish(0);
  }

 private:
  // What some codes show, taken in their order.
  struct Survey {
    CodeRange<Code> range;
    Code rises = 0, falls = 0, ties = 0;  // as flags

    void include(const Code* codes, Index count) {
      range.include(codes, count);
      vectorised([=, this] {
        Code up = 0, down = 0;
        for (Index k = 1; k < count; ++k) {
          up += static_cast<Code>(codes[k - 1] < codes[k]);
          down += static_cast<Code>(codes[k - 1] > codes[k]);
        }
        join({{}, up, down, static_cast<Code>(count - 1) - up - down});
      });
    }
    void join(const Survey& other) {
      range = {std::min(range.low, other.range.low), std::max(range.high, other.range.high)};
      rises |= other.rises;
      falls |= other.falls;
      ties |= other.ties;
    }
  };

  Survey survey(const Crew& crew, Stretch whole) const {
    std::vector<Survey> parts(static_cast<std::size_t>(crew.pieces_of(whole)));
    crew.share(whole, [&](Index index, Stretch piece, int /*worker*/) {
      std::byte staging[(key_batch + 1) * sizeof(Code)];
      Code codes[key_batch + 1];
      Survey part;
      for (Index at = piece.first; at < piece.first + piece.count; at += key_batch) {
        const Index length = std::min(key_batch + 1, whole.first + whole.count - at);
        const std::byte* const keys = home_.dense_keys(at, length, staging);
        for (Index line = 0; line < length * home_.keys.size; line += line_bytes)
          fetch_line(keys + 4096 + line);
        coder_.encode(keys, length, codes);
        part.include(codes, length);
      }
      parts[static_cast<std::size_t>(index)] = part;
    });
    Survey result;
    for (const Survey& part : parts) result.join(part);
    return result;
  }

  void reverse(const Crew& crew, Stretch whole) const {
    crew.share(Stretch{0, whole.count / 2}, [&](Index /*index*/, Stretch piece, int /*worker*/) {
      home_.exchange(whole.first + piece.first, whole.first + whole.count - 1 - piece.first, piece.count);
    });
  }

  // A sample's range is trusted only the first time. The exact one bounds the depth whatever the keys are.
  void sort(const Crew& crew, Stretch whole, bool trust_sample) const {
    const Index samples = std::min(most_samples, whole.count / 32), gap = whole.count / samples;
    std::byte keys[most_samples * sizeof(Code)] = {};
    Code codes[most_samples];
    for (Index k = 0; k < samples; ++k) {
      const Index place = whole.first + k * gap + k * k * 7919 % gap;
      copy_element(keys + k * home_.keys.size, home_.key(place), home_.keys.size);
    }
    coder_.encode(keys, samples, codes);
    Survey seen;
    seen.include(codes, samples);
    if (trust_sample && seen.rises != 0 && seen.falls != 0) {
      const Code margin = (seen.range.high - seen.range.low) / 128;
      seen.range = {seen.range.low - std::min(margin, seen.range.low),
                    seen.range.high + std::min<Code>(margin, ~seen.range.high)};
    } else {
      seen = survey(crew, whole);
      if (seen.falls == 0) return;
      const bool ties_show = home_.values.size != 0 || (home_.kind == KeyKind::floating && home_.stable);
      if (seen.rises == 0 && (seen.ties == 0 || !ties_show)) return reverse(crew, whole);
    }

    // Where leaves are out of reach in one step, a narrow fan is the cheaper first one.
    const Index leaves = std::max<Index>(whole.count / target_, 4);
    // A bucket's block holds at least one record.
    const Index most = std::min(most_buckets, worker_bytes_ / home_.record_size()), widest = most / 2;
    BucketRule<Code> rule(seen.range, std::min(leaves > widest * 3 / 2 ? 256 : leaves, widest));
    if (home_.kind == KeyKind::floating && trust_sample) rule.consider_values(home_, keys, codes, samples, most);
    const std::vector<Stretch> left = deal_and_finish(crew, whole, rule);

    const auto needs_crew = [&](Stretch part) {
      return part.count > std::max(whole.count / (2 * Index{crew.size}), 2 * least_for_a_thread);
    };
    for (const Stretch part : left) {
      if (needs_crew(part)) sort(crew, part, false);
    }
    crew.share(static_cast<Index>(left.size()), [&](Index index, int worker) {
      const Stretch part = left[static_cast<std::size_t>(index)];
      if (!needs_crew(part)) sort(Crew{crew.task, worker, 1}, part, false);
    });
  }

  // Returns the buckets that were too large to finish.
  std::vector<Stretch> deal_and_finish(const Crew& crew, Stretch whole, const BucketRule<Code>& rule) const {
    const Index size = home_.record_size();
    const Index room = std::min(worker_bytes_ / rule.count(), block_bytes * 3 / 2);
    const auto block =
        static_cast<Index>(std::bit_floor(static_cast<std::size_t>(std::max<Index>(room / size, 1))));
    assert_fits("a sort's buckets", rule.count(), most_buckets);
    assert_fits("a sort's blocks", rule.count() * block * size, worker_bytes_);
    std::vector<Piece> pieces(static_cast<std::size_t>(crew.pieces_of(whole)));
    crew.share(whole, [&](Index index, Stretch piece, int worker) {
      std::byte* const share =
          spare_.data == nullptr ? home_.key(piece.first) : spare_.data + piece.first * size;
      pieces[static_cast<std::size_t>(index)].deal(home_, rule, piece.first, piece.count, share,
                                                   memory_.data + worker * worker_bytes_, block);
    });

    std::vector<Stretch> buckets(static_cast<std::size_t>(rule.count())), left;
    Index first = whole.first;
    for (Index bucket = 0; bucket < rule.count(); ++bucket) {
      Stretch& part = buckets[static_cast<std::size_t>(bucket)];
      part.first = first;
      for (const Piece& piece : pieces) part.count += piece.size_of(bucket);
      first += part.count;
    }
    for (const Stretch part : buckets) {
      if (part.count > capacity_) left.push_back(part);
    }

    if (spare_.data == nullptr) {
      BlockMover(home_, whole, block).gather(crew, pieces, buckets);
      finish_leaves(crew, buckets, [&](Index bucket, std::uint32_t /*lead*/, const auto& take) {
        take(home_.key(buckets.data()[bucket].first), buckets.data()[bucket].count);
      });
    } else {
      send_large_home(crew, pieces, buckets);
      finish_leaves(crew, buckets, [&](Index bucket, std::uint32_t lead, const auto& take) {
        for (const Piece& piece : pieces) piece.visit(bucket, lead, take);
      });
    }
    return left;
  }

  // As one task for each piece, in case a bucket holds nearly everything. Nothing can throw once a record has
  // moved.
  void send_large_home(const Crew& crew, const std::vector<Piece>& pieces,
                       const std::vector<Stretch>& buckets) const {
    struct Move {
      const Piece* piece;
      Index bucket;
      Index first;
    };
    std::vector<Move> moves;
    for (Index bucket = 0; bucket < std::ssize(buckets); ++bucket) {
      if (buckets.data()[bucket].count <= capacity_) continue;
      Index first = buckets.data()[bucket].first;
      for (const Piece& piece : pieces) {
        moves.push_back({&piece, bucket, first});
        first += piece.size_of(bucket);
      }
    }
    crew.share(std::ssize(moves), [&](Index index, int /*worker*/) {
      Move move = moves.data()[index];
      move.piece->visit(move.bucket, blocks_ahead, [&](const std::byte* records, Index count) {
        home_.unpack(records, nullptr, move.first, count);
        move.first += count;
      });
    });
  }

  // A thread takes a few buckets at once, so that it can fetch each while it sorts the one before.
  template <class Visit>
  void finish_leaves(const Crew& crew, const std::vector<Stretch>& buckets, const Visit& visit) const {
    const auto count = static_cast<Index>(buckets.size());
    const Index batch = std::clamp<Index>(count / (16 * Index{crew.size}), 1, 8);
    const auto is_leaf = [&](Index bucket) { return buckets.data()[bucket].count <= capacity_; };
    crew.share((count - 1) / batch + 1, [&](Index index, int worker) {
      const Index first = index * batch, last = std::min(first + batch, count);
      for (Index bucket = first; bucket < last; ++bucket) {
        if (!is_leaf(bucket) || buckets.data()[bucket].count == 0) continue;
        Leaf<Code> leaf(home_, memory_.data + worker * worker_bytes_, capacity_);
        visit(bucket, bucket == first ? blocks_ahead : 0,
              [&](const std::byte* records, Index length) { leaf.add(records, length); });
        if (bucket + 1 < last && is_leaf(bucket + 1)) {
          visit(bucket + 1, 0, [&](const std::byte* records, Index length) {
            leaf.expect(records, length * home_.record_size());
          });
        }
        leaf.finish(buckets.data()[bucket].first);
      }
    });
  }

  Home home_;
  Coder<Code> coder_;
  int workers_;
  Index target_;    // records in a leaf on average
  Index capacity_;  // and at most
  Index worker_bytes_;
  Temporary memory_;  // each worker's: first for its blocks, then for its leaves
  Temporary spare_;   // empty for a sort in place
};

template <class Code>
void sort_as(Task& task, const KeySort& sort) {
  const Coder<Code> coder(sort);
  if (!has_keys_alone(Home{sort}, coder) || !few_keys_suit_quick_sort(sort, host_thread_count()))
    return Sorter<Code>(sort).run(task);
  if (sort.kind != KeyKind::floating)
    return quick_sort(sort.keys.data, sort.count, sizeof(Code), sort.kind == KeyKind::signed_integer,
                      sort.descending);
  coder.encode(sort.keys.data, sort.count, reinterpret_cast<Code*>(sort.keys.data));
  quick_sort(sort.keys.data, sort.count, sizeof(Code));
  coder.decode_in_place(sort.keys.data, sort.count);
}

}  // namespace

void sort_keys(Task& task, const KeySort& sort) {
  if (sort.count == 0) return;
  const FloatModeScope plain_mode;  // buckets may be chosen by the keys' values
  (sort.keys.size == 8 ? sort_as<std::uint64_t> : sort_as<std::uint32_t>)(task, sort);
}

}  // namespace weft::detail
