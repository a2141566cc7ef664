// What the tests under the MPI launcher share.
#pragma once

#include <weft/distributed.hpp>

#include "../../suite/support.hpp"

inline int rank_in(MPI_Comm communicator = MPI_COMM_WORLD) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

inline int ranks() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

inline bool is_last() { return rank_in() == ranks() - 1; }
inline std::string on_last() { return "on rank " + std::to_string(ranks() - 1) + ": "; }

/// Calls visit(i, j, k) for each index of a range on this thread. Those past its rank are 0.
template <int Rank, class Order, class Visit>
void visit_all(const weft::Range<Rank, Order>& range, const Visit& visit) {
  const auto begin = [&](int axis) { return axis < Rank ? range.begin(axis) : 0; };
  const auto end = [&](int axis) { return axis < Rank ? range.end(axis) : 1; };
  for (weft::Index i = begin(0); i < end(0); ++i) {
    for (weft::Index j = begin(1); j < end(1); ++j) {
      for (weft::Index k = begin(2); k < end(2); ++k) visit(i, j, k);
    }
  }
}

/// Every way to arrange the ranks along so many axes.
inline std::vector<weft::Ranks> arrangements(int axes) {
  std::vector<weft::Ranks> all;
  for (int a = 1; a <= ranks(); ++a) {
    for (int b = 1; a * b <= ranks(); ++b) {
      if (ranks() % (a * b) != 0) continue;
      if (axes == 3) all.emplace_back(a, b, ranks() / (a * b));
      if (axes == 2 && a * b == ranks()) all.emplace_back(a, b);
    }
  }
  if (axes == 1) all.emplace_back(ranks());
  return all;
}
