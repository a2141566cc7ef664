// The host's sort of integer and floating keys: a radix sort that goes through memory once or twice, and
// does the rest in the cache.
//
//  1. Each key is read as a *code*, an unsigned integer that rises in the order of the sort (codes.hpp).
//     A key and its value travel together as a *record*; the caller's arrays are its *columns* (records.hpp).
//  2. A sample of the codes gives a rule that cuts their range into *buckets* of about equal size
//     (buckets.hpp). If the sample is in order, all keys are surveyed, which ends a sorted or reversed input.
//  3. The sort's threads (threads.hpp) each take a *piece* of the input and deal its records into
//     the buckets, in small blocks (piece.hpp). The blocks go to a spare copy. Keys alone, whose ties cannot
//     be told apart, go back onto their own piece instead, and are then moved into place (in_place.hpp).
//  4. A bucket that fits one thread's cache is a *base case*. The thread sorts it there and writes it back
//     (base_case.hpp), by sorting networks if the processor has AVX-512 (network.hpp, rows.hpp), else by
//     counting.
//  5. A bucket too large for a base case goes back as it is, and is sorted from step 2 on: by all threads if
//     it is a large share of the input, else by one thread.
//
// Pieces and blocks keep the order of the input, so the sort is stable. Few distinct keys without values may
// go to vqsort instead (quick.hpp).
#include <weft/core/values/float_mode.hpp>

#include "base_case.hpp"
#include "in_place.hpp"
#include "piece.hpp"

namespace weft::detail {

namespace {

using namespace cpu;

// Of a base case's records on average, which then stay in the second-level cache.
constexpr Index base_case_bytes = Index{128} << 10;
// Records are dealt in blocks, which fill whole cache lines, and are fetched so many ahead.
constexpr Index block_bytes = 512;
constexpr std::uint32_t blocks_ahead = 6;
// A sample spares a pass over the keys. Its range is widened by this part, for the keys that it missed.
constexpr Index most_samples = 1024;
constexpr Index keys_per_sample = 32;
constexpr int margin_divisor = 128;
// Where one step cannot end in base cases, so few buckets are the cheaper first one.
constexpr Index narrow_fan = 256;
// The survey does little with each key, so it has to fetch this far ahead to keep the memory busy.
constexpr Index survey_ahead_bytes = 4096;

// Whether there are only dense keys, which their codes give back. Those need no spare copy.
template <class Code>
bool has_keys_alone(const Columns& columns, const Coder<Code>& coder) {
  return columns.values.size == 0 && columns.has_dense_keys() && coder.is_reversible();
}

template <class Code>
class Sorter {
 public:
  explicit Sorter(const KeySort& sort) : columns_{sort}, coder_(sort) {
    const Index size = columns_.record_size(), largest = std::max<Index>(base_case_bytes / size, 32);
    const bool one_base_case = sort.count <= std::min(largest, least_for_a_thread);
    workers_ = static_cast<int>(std::clamp<Index>(sort.count / least_for_a_thread, 1, host_thread_count()));
    // Smaller base cases keep the buffers a small part of the input, and give every thread several.
    const Index share = std::max<Index>(sort.count / 512, std::clamp<Index>(sort.count / 128, 1024, 4096));
    target_ = std::min({share, largest, BaseCase<Code>::most_records / 2 + 32});
    capacity_ = std::min(round_up((one_base_case ? sort.count + 32 : target_) * 5 / 2, 64),
                         BaseCase<Code>::most_records);
    worker_bytes_ = BaseCase<Code>::bytes_for(columns_, capacity_);
    memory_ = Temporary(host(), "a sort's buffers", workers_ * worker_bytes_);
    if (sort.count > capacity_ && !has_keys_alone(columns_, coder_))
      spare_ = Temporary(host(), "a sort's spare records", sort.count * size);
  }

  void run(Task& task) const {
    const SortThreads threads{task, 0, workers_};
    const Segment all{0, columns_.count};
    if (columns_.positions) {
      threads.share(all, [&](Index /*index*/, Segment piece, int /*worker*/) {
        for (Index i = piece.first; i < piece.first + piece.count; ++i)
          *reinterpret_cast<Index*>(columns_.value(i)) = i;
      });
    }
    if (all.count > capacity_) return sort(threads, all, true);
    BaseCase<Code> base_case(columns_, memory_.data, capacity_);
    base_case.add_from_columns(0, all.count);
    base_case.finish(0);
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

  Survey survey(const SortThreads& threads, Segment whole) const {
    std::vector<Survey> parts(static_cast<std::size_t>(threads.pieces_of(whole)));
    threads.share(whole, [&](Index index, Segment piece, int /*worker*/) {
      std::byte staging[(key_batch + 1) * sizeof(Code)];
      Code codes[key_batch + 1];
      Survey part;
      for (Index at = piece.first; at < piece.first + piece.count; at += key_batch) {
        const Index length = std::min(key_batch + 1, whole.first + whole.count - at);
        const std::byte* const keys = columns_.dense_keys(at, length, staging);
        for (Index line = 0; line < length * columns_.keys.size; line += line_bytes)
          fetch_line(keys + survey_ahead_bytes + line);
        coder_.encode(keys, length, codes);
        part.include(codes, length);
      }
      parts[static_cast<std::size_t>(index)] = part;
    });
    Survey result;
    for (const Survey& part : parts) result.join(part);
    return result;
  }

  void reverse(const SortThreads& threads, Segment whole) const {
    threads.share(Segment{0, whole.count / 2}, [&](Index /*index*/, Segment piece, int /*worker*/) {
      columns_.exchange(whole.first + piece.first, whole.first + whole.count - 1 - piece.first, piece.count);
    });
  }

  // A sample's range is trusted only the first time. The exact one bounds the depth whatever the keys are.
  void sort(const SortThreads& threads, Segment whole, bool trust_sample) const {
    const Index samples = std::min(most_samples, whole.count / keys_per_sample), gap = whole.count / samples;
    std::byte keys[most_samples * sizeof(Code)] = {};
    Code codes[most_samples];
    for (Index k = 0; k < samples; ++k) {
      const Index place = whole.first + k * gap + k * k * 7919 % gap;
      copy_element(keys + k * columns_.keys.size, columns_.key(place), columns_.keys.size);
    }
    coder_.encode(keys, samples, codes);
    Survey seen;
    seen.include(codes, samples);
    if (trust_sample && seen.rises != 0 && seen.falls != 0) {
      const Code margin = (seen.range.high - seen.range.low) / margin_divisor;
      seen.range = {seen.range.low - std::min(margin, seen.range.low),
                    seen.range.high + std::min<Code>(margin, ~seen.range.high)};
    } else {
      seen = survey(threads, whole);
      if (seen.falls == 0) return;
      const bool ties_show =
          columns_.values.size != 0 || (columns_.kind == KeyKind::floating && columns_.stable);
      if (seen.rises == 0 && (seen.ties == 0 || !ties_show)) return reverse(threads, whole);
    }

    const Index base_cases = std::max<Index>(whole.count / target_, 4);
    // A bucket's block holds at least one record.
    const Index most = std::min(most_buckets, worker_bytes_ / columns_.record_size()), widest = most / 2;
    BucketRule<Code> rule(seen.range,
                          std::min(base_cases > widest * 3 / 2 ? narrow_fan : base_cases, widest));
    if (columns_.kind == KeyKind::floating && trust_sample)
      rule.consider_values(columns_, keys, codes, samples, most);
    const std::vector<Segment> left = deal_and_finish(threads, whole, rule);

    const auto needs_all = [&](Segment part) {
      return part.count > std::max(whole.count / (2 * Index{threads.size}), 2 * least_for_a_thread);
    };
    for (const Segment part : left) {
      if (needs_all(part)) sort(threads, part, false);
    }
    threads.share(static_cast<Index>(left.size()), [&](Index index, int worker) {
      const Segment part = left[static_cast<std::size_t>(index)];
      if (!needs_all(part)) sort(SortThreads{threads.task, worker, 1}, part, false);
    });
  }

  // Returns the buckets that were too large to finish.
  std::vector<Segment> deal_and_finish(const SortThreads& threads, Segment whole,
                                       const BucketRule<Code>& rule) const {
    const Index size = columns_.record_size();
    const Index room = std::min(worker_bytes_ / rule.count(), block_bytes * 3 / 2);
    const auto block =
        static_cast<Index>(std::bit_floor(static_cast<std::size_t>(std::max<Index>(room / size, 1))));
    assert_fits("a sort's buckets", rule.count(), most_buckets);
    assert_fits("a sort's blocks", rule.count() * block * size, worker_bytes_);
    std::vector<Piece> pieces(static_cast<std::size_t>(threads.pieces_of(whole)));
    threads.share(whole, [&](Index index, Segment piece, int worker) {
      std::byte* const share =
          spare_.data == nullptr ? columns_.key(piece.first) : spare_.data + piece.first * size;
      pieces[static_cast<std::size_t>(index)].deal(columns_, rule, piece.first, piece.count, share,
                                                   memory_.data + worker * worker_bytes_, block);
    });

    std::vector<Segment> buckets(static_cast<std::size_t>(rule.count())), left;
    Index first = whole.first;
    for (Index bucket = 0; bucket < rule.count(); ++bucket) {
      Segment& part = buckets[static_cast<std::size_t>(bucket)];
      part.first = first;
      for (const Piece& piece : pieces) part.count += piece.size_of(bucket);
      first += part.count;
    }
    for (const Segment part : buckets) {
      if (part.count > capacity_) left.push_back(part);
    }

    if (spare_.data == nullptr) {
      BlockMover(columns_, whole, block).gather(threads, pieces, buckets);
      finish_base_cases(threads, buckets, [&](Index bucket, std::uint32_t /*lead*/, const auto& take) {
        take(columns_.key(buckets.data()[bucket].first), buckets.data()[bucket].count);
      });
    } else {
      return_large(threads, pieces, buckets);
      finish_base_cases(threads, buckets, [&](Index bucket, std::uint32_t lead, const auto& take) {
        for (const Piece& piece : pieces) piece.visit(bucket, lead, take);
      });
    }
    return left;
  }

  // As one task for each piece, in case a bucket holds nearly everything. Nothing can throw once a record has
  // moved.
  void return_large(const SortThreads& threads, const std::vector<Piece>& pieces,
                    const std::vector<Segment>& buckets) const {
    struct Return {
      const Piece* piece;
      Index bucket;
      Index first;
    };
    std::vector<Return> moves;
    for (Index bucket = 0; bucket < std::ssize(buckets); ++bucket) {
      if (buckets.data()[bucket].count <= capacity_) continue;
      Index first = buckets.data()[bucket].first;
      for (const Piece& piece : pieces) {
        moves.push_back({&piece, bucket, first});
        first += piece.size_of(bucket);
      }
    }
    threads.share(std::ssize(moves), [&](Index index, int /*worker*/) {
      Return move = moves.data()[index];
      move.piece->visit(move.bucket, blocks_ahead, [&](const std::byte* records, Index count) {
        columns_.unpack(records, nullptr, move.first, count);
        move.first += count;
      });
    });
  }

  // A thread takes a few buckets at once, so that it can fetch each while it sorts the one before.
  template <class Visit>
  void finish_base_cases(const SortThreads& threads, const std::vector<Segment>& buckets,
                         const Visit& visit) const {
    const auto count = static_cast<Index>(buckets.size());
    const Index batch = std::clamp<Index>(count / (16 * Index{threads.size}), 1, 8);
    const auto is_base_case = [&](Index bucket) { return buckets.data()[bucket].count <= capacity_; };
    threads.share((count - 1) / batch + 1, [&](Index index, int worker) {
      const Index first = index * batch, last = std::min(first + batch, count);
      for (Index bucket = first; bucket < last; ++bucket) {
        if (!is_base_case(bucket) || buckets.data()[bucket].count == 0) continue;
        BaseCase<Code> base_case(columns_, memory_.data + worker * worker_bytes_, capacity_);
        visit(bucket, bucket == first ? blocks_ahead : 0,
              [&](const std::byte* records, Index length) { base_case.add(records, length); });
        if (bucket + 1 < last && is_base_case(bucket + 1)) {
          visit(bucket + 1, 0, [&](const std::byte* records, Index length) {
            base_case.expect(records, length * columns_.record_size());
          });
        }
        base_case.finish(buckets.data()[bucket].first);
      }
    });
  }

  Columns columns_;
  Coder<Code> coder_;
  int workers_;
  Index target_;    // records in a base case on average
  Index capacity_;  // and at most
  Index worker_bytes_;
  Temporary memory_;  // each worker's: first for its blocks, then for its base cases
  Temporary spare_;   // empty for a sort in place
};

template <class Code>
void sort_as(Task& task, const KeySort& sort) {
  const Coder<Code> coder(sort);
  if (!has_keys_alone(Columns{sort}, coder) || !few_keys_suit_quick_sort(sort, host_thread_count()))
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
