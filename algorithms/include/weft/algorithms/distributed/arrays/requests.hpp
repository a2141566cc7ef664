// Who needs which rows of a distributed array.
#pragma once

#include <weft/algorithms/distributed/arrays/array.hpp>
#include <weft/algorithms/expressions/arrange.hpp>
#include <weft/algorithms/expressions/elementwise.hpp>
#include <weft/algorithms/scans/scan.hpp>
#include <weft/algorithms/sorts/search.hpp>
#include <weft/algorithms/sorts/sort.hpp>

namespace weft::detail::mpi {

// 1 where a sorted index differs from the one before it.
struct MarkNew {
  Array<const Index> sorted;
  Array<Index> marks;
  WEFT_INLINE void operator()(Index k) const { marks(k) = k == 0 || sorted(k) != sorted(k - 1) ? 1 : 0; }
};

struct NumberDistinct {
  Array<const Index> sorted, order;
  Array<const Index> counted;  // the distinct indices up to and including each
  Array<Index> distinct, slots;
  WEFT_INLINE void operator()(Index k) const {
    slots(order(k)) = counted(k) - 1;
    if (k == 0 || counted(k) != counted(k - 1)) distinct(counted(k) - 1) = sorted(k);
  }
};

struct MakeLocal {
  Array<Index> rows;
  Index offset;
  WEFT_INLINE void operator()(Index k) const { rows(k) -= offset; }
};

// Sorting removes the duplicates and groups the rest by owner at once, since owners hold runs of rows.
struct Requests {
  Array<Index> slots;   // for each of the caller's indices, its place among the distinct ones
  Array<Index> served;  // the local rows that the ranks want, rank by rank
  Bounds asked_of;      // the distinct indices, by their owner
  Bounds served_to;

  // `load` returns a new array of the caller's indices.
  template <class Load>
  void find(CollectiveCall& call, const Distribution& distribution, const std::string& subject,
            const Load& load) {
    const Network& network = call.network();
    Array<Index> distinct;
    std::vector<Index> asked, wanted;
    call.together([&] {
      distinct = deduplicate(load(), distribution.bounds, subject);
      for (std::size_t rank = 1; rank < asked_of.size(); ++rank)
        asked.push_back(asked_of[rank] - asked_of[rank - 1]);
      wanted.resize(asked.size());
    });
    // It may block, as all ranks are known to be here.
    check(
        MPI_Alltoall(asked.data(), 1, MPI_INT64_T, wanted.data(), 1, MPI_INT64_T, network.channel->handle()),
        "MPI_Alltoall");
    served_to = bounds_of(wanted);

    Buffer from, to;
    call.together([&] {
      served = Array<Index>(distinct.device(), uninitialized, "a plan's served rows", served_to.back());
      from = Buffer(network, distinct, asked_of);
      to = Buffer(network, served, served_to);
    });
    exchange(call, from, to);
    const Index offset = distribution.mine.origin[0];
    launch_each(served.device(), "a plan's served rows", served.size(), MakeLocal{served, offset});
  }

 private:
  Array<Index> deduplicate(const Array<Index>& sorted, const Bounds& owners, const std::string& subject) {
    const Device device = sorted.device();
    const Index count = sorted.size();
    const Array<Index> order(device, uninitialized, "a plan's order", count);
    weft::iota(order);
    weft::sort_by_key(sorted, order);
    for (const Index end : {Index{0}, count - 1}) {
      if (count == 0) break;
      const Index index = weft::value_at(sorted, end);
      if (index >= 0 && index < owners.back()) continue;
      throw KernelFault(subject + ": the index " + std::to_string(index) + ", at position " +
                        std::to_string(weft::value_at(order, end)) +
                        ", is out of bounds. Give indices from 0 to below " + std::to_string(owners.back()) +
                        ".");
    }

    const Array<Index> counted(device, uninitialized, "a plan's counts", count);
    launch_each(device, "a plan's distinct indices", count, MarkNew{sorted, counted});
    weft::inclusive_scan(counted, counted);
    Array<Index> distinct(device, uninitialized, "a plan's distinct indices",
                          count == 0 ? 0 : weft::value_at(counted, count - 1));
    slots = Array<Index>(device, uninitialized, "a plan's slots", count);
    launch_each(device, "a plan's slots", count, NumberDistinct{sorted, order, counted, distinct, slots});
    asked_of = to_vector(weft::searchsorted(distinct, from_host(owners, device)));
    return distinct;
  }
};

}  // namespace weft::detail::mpi
