// Gathering each bucket at its final place, after the pieces were dealt onto themselves. Fresh memory for a
// copy would cost more, since the system has to clear it.
//
// The keys now lie in blocks on a grid of sites. Each bucket's blocks are to take the sites within its own
// segment. The unfinished blocks, and one block of a bucket that is a site short, are set aside and fill the
// gaps in the end. Setting them aside frees sites, and from each free site runs a path of moves that no
// other path touches.
#pragma once

#include <utility>

#include "piece.hpp"
#include "threads.hpp"

namespace weft::detail::cpu {

class BlockMover {
 public:
  BlockMover(const Columns& columns, Segment whole, Index block)
      : keys_(columns.key(whole.first)),
        key_size_(columns.keys.size),
        whole_(whole),
        block_(block),
        bytes_(block * key_size_),
        sources_(static_cast<std::size_t>(whole.count / block), none),
        states_(sources_.size(), State::free) {
    assert_fits("a sort's block in hand", block, key_batch);
    assert_fits("a sort's sites", std::ssize(sources_), none);
  }

  // Nothing can throw once a key has moved.
  void gather(const SortThreads& threads, std::vector<Piece>& pieces, const std::vector<Segment>& buckets) {
    std::vector<Index> rests{std::ssize(buckets) * bytes_};
    for (const Piece& piece : pieces) rests.push_back(rests.back() + piece.rest_bytes());
    const Temporary loose(host(), "a sort's loose keys", rests.back());
    std::byte* const aside = loose.data;
    const Index sites = std::ssize(sources_);

    threads.share(std::ssize(pieces), [&](Index index, int /*worker*/) {
      pieces.data()[index].move_rests(aside + rests.data()[index]);
    });
    threads.share(std::ssize(buckets), [&](Index bucket, int /*worker*/) {
      plan(pieces, bucket, buckets.data()[bucket], aside + bucket * bytes_);
    });
    // Free sites cluster at the pieces' ends, so they are shared out a few at a time.
    const auto each_site = [&](State wanted, const auto& action) {
      constexpr Index few = 64;
      threads.share((sites + few - 1) / few, [&](Index index, int /*worker*/) {
        for (Index site = index * few; site < std::min(index * few + few, sites); ++site) {
          if (states_.data()[site] == wanted) action(static_cast<Site>(site));
        }
      });
    };
    each_site(State::free, [&](Site site) { fill_path(site); });
    if (mark_cycles()) each_site(State::leads_cycle, [&](Site site) { turn_cycle(site); });
    threads.share(std::ssize(buckets), [&](Index bucket, int /*worker*/) {
      fill_gaps(pieces, bucket, buckets.data()[bucket], aside + bucket * bytes_);
    });
  }

 private:
  using Site = std::uint32_t;
  static constexpr Site none = ~Site{0};
  enum class State : unsigned char { free, taken, leads_cycle, in_cycle };

  std::byte* at(Index site) const { return keys_ + site * bytes_; }

  // The sites that lie wholly within a bucket's segment.
  Segment sites_of(Segment part) const {
    const Index begin = part.first - whole_.first, first = (begin + block_ - 1) / block_;
    return {first, std::max<Index>((begin + part.count) / block_ - first, 0)};
  }

  void plan(const std::vector<Piece>& pieces, Index bucket, Segment part, std::byte* aside) {
    const Segment sites = sites_of(part);
    const int shift = bits_in(static_cast<std::uint64_t>(bytes_)) - 1;
    Index next = sites.first;
    for (const Piece& piece : pieces) {
      piece.visit(bucket, 0, [&](const std::byte* keys, Index count) {
        if (count < block_) return;
        if (next == sites.first + sites.count) return copy_bytes(aside, keys, bytes_);
        const Index source = (keys - keys_) >> shift;
        sources_.data()[next] = source == next ? none : static_cast<Site>(source);
        states_.data()[source] = State::taken;
        ++next;
      });
    }
  }

  // Fills a site, then the one that this has freed, and so on. Returns the one whose source is `last`,
  // unfilled.
  Site fill_path(Site site, Site last = none) {
    Site* const sources = sources_.data();
    Site scout = site;
    const auto look_ahead = [&] {
      if (sources[scout] == last) return;
      scout = sources[scout];
      for (Index line = 0; line <= bytes_; line += line_bytes) fetch_line(at(scout) + line);
    };
    for (int lead = 0; lead < 6; ++lead) look_ahead();
    while (sources[site] != last) {
      look_ahead();
      copy_bytes(at(site), at(sources[site]), bytes_);
      site = std::exchange(sources[site], none);
    }
    return site;
  }

  // The moves that no path reached form cycles.
  bool mark_cycles() {
    bool any = false;
    for (std::size_t site = 0; site < sources_.size(); ++site) {
      if (sources_[site] == none || states_[site] != State::taken) continue;
      for (Site next = sources_[site]; next != site; next = sources_[next]) states_[next] = State::in_cycle;
      states_[site] = State::leads_cycle;
      any = true;
    }
    return any;
  }

  void turn_cycle(Site leader) {
    std::byte kept[key_batch * sizeof(std::uint64_t)];
    copy_bytes(kept, at(leader), bytes_);
    copy_bytes(at(fill_path(leader, leader)), kept, bytes_);
  }

  void fill_gaps(const std::vector<Piece>& pieces, Index bucket, Segment part, const std::byte* aside) const {
    const Segment sites = sites_of(part);
    Index blocks = 0;
    for (const Piece& piece : pieces) blocks += piece.size_of(bucket) / block_;
    Index next = (part.first - whole_.first) * key_size_;
    Index skipped = std::min(blocks, sites.count) * bytes_;
    const auto put = [&](const std::byte* from, Index size) {
      const Index before = std::clamp<Index>(sites.first * bytes_ - next, 0, size);
      copy_bytes(keys_ + next, from, before);
      next += before;
      if (before == size) return;
      next += std::exchange(skipped, 0);
      copy_bytes(keys_ + next, from + before, size - before);
      next += size - before;
    };
    if (blocks > sites.count) put(aside, bytes_);
    for (const Piece& piece : pieces) put(piece.rest_of(bucket), piece.size_of(bucket) % block_ * key_size_);
  }

  std::byte* keys_;
  Index key_size_;
  Segment whole_;
  Index block_;  // in keys: a power of two, and at most a batch, of which pieces hold a whole number
  Index bytes_;
  std::vector<Site> sources_;  // of the block that is still to come to each site
  std::vector<State> states_;
};

}  // namespace weft::detail::cpu
