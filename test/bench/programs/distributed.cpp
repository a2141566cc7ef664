// A gather across two ranks, beside one round trip per element and beside a hand-written exchange.
#include <mpi.h>

#include <weft/distributed.hpp>

#include "mpi_main.hpp"

namespace {

using weft::Index;

// Each element holds its own index.
struct Problem {
  explicit Problem(bench::Row& row)
      : table(MPI_COMM_WORLD, "table", row.scaled(1 << 24)), indices("indices", row.scaled(1'000'000)) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    weft::iota(table.local(), static_cast<double>(table.offset()));
    weft::Random random(1, static_cast<std::uint64_t>(rank));
    for (Index k = 0; k < indices.size(); ++k) {
      indices(k) = static_cast<Index>(random.bits() % static_cast<std::uint64_t>(table.size()));
    }
    row.work(static_cast<double>(indices.size()), "indices");
  }

  bool is_right(const double* got, Index count) const {
    return bench::all_of(count, [&](Index k) { return got[k] == static_cast<double>(indices(k)); });
  }

  weft::DistributedArray<double> table;
  weft::Array<Index> indices;
  int rank = 0;
};

// Each rank asks for its remote elements one by one, and answers the other's questions while it waits.
void one_at_a_time(const Problem& problem, Index count, double* got) {
  const int other = 1 - problem.rank;
  const auto swap = [&](void* data, MPI_Datatype type) {
    MPI_Sendrecv_replace(data, 1, type, other, 0, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  for (Index k = 0;;) {
    for (; k < count && problem.table.owns(problem.indices(k)); ++k)
      got[k] = problem.table(problem.indices(k));
    Index question = k < count ? problem.indices(k) : -1;
    swap(&question, MPI_INT64_T);
    if (question < 0 && k == count) return;
    double answer = question < 0 ? 0 : problem.table(question);
    swap(&answer, MPI_DOUBLE);
    if (k < count) got[k++] = answer;
  }
}

void gather(bench::Row& row) {
  const Problem problem(row);
  const Index n = problem.indices.size();
  row.samples(5);
  weft::Array<double> got;
  row.add({.name = "weft",
           .run = [&] { got = weft::gather(problem.table, problem.indices); },
           .check = [&] { return problem.is_right(got.data(), n); }});
  constexpr Index share = 50;
  std::vector<double> singly(static_cast<std::size_t>(n / share));
  row.add({.name = "one at a time",
           .target = 20,
           .self_timed =
               [&] {
                 MPI_Barrier(MPI_COMM_WORLD);
                 const double start = MPI_Wtime();
                 one_at_a_time(problem, n / share, singly.data());
                 return (MPI_Wtime() - start) * share;
               },
           .check = [&] { return problem.is_right(singly.data(), n / share); }});
  row.measure();
  row.note("the peer fetches a fiftieth of the indices, and its time is multiplied by 50");
  const weft::MpiTraffic before = problem.table.traffic();
  got = weft::gather(problem.table, problem.indices);
  const weft::MpiTraffic after = problem.table.traffic();
  row.note("one gather sends " + std::to_string(after.messages - before.messages) + " messages and " +
           std::to_string(after.bytes - before.bytes) + " bytes from rank 0");
}

// What an expert would keep between gathers: the requests grouped by owner, and each owner's in rising order.
class ByHand {
 public:
  explicit ByHand(const Problem& problem) : table_(problem.table.local().data()) {
    const weft::Array<Index> order = weft::argsort(problem.indices);
    std::vector<Index> asked;
    slots_.resize(static_cast<std::size_t>(order.size()));
    for (Index k = 0; k < order.size(); ++k) {
      const Index index = problem.indices(order(k));
      if (asked.empty() || asked.back() != index) {
        asked.push_back(index);
        ++asked_counts_[index < problem.table.rows_of(0).end ? 0 : 1];
      }
      slots_[order(k)] = static_cast<Index>(asked.size()) - 1;
    }
    MPI_Alltoall(asked_counts_, 1, MPI_INT, served_counts_, 1, MPI_INT, MPI_COMM_WORLD);
    asked_starts_[1] = asked_counts_[0];
    served_starts_[1] = served_counts_[0];
    served_.resize(static_cast<std::size_t>(served_counts_[0]) + served_counts_[1]);
    MPI_Alltoallv(asked.data(), asked_counts_, asked_starts_, MPI_INT64_T, served_.data(), served_counts_,
                  served_starts_, MPI_INT64_T, MPI_COMM_WORLD);
    for (Index& row : served_) row -= problem.table.offset();
    sent_.resize(served_.size());
    received_.resize(asked.size());
  }

  void gather(double* __restrict got) {
    for (std::size_t k = 0; k < served_.size(); ++k) sent_[k] = table_[served_[k]];
    MPI_Alltoallv(sent_.data(), served_counts_, served_starts_, MPI_DOUBLE, received_.data(), asked_counts_,
                  asked_starts_, MPI_DOUBLE, MPI_COMM_WORLD);
    for (std::size_t k = 0; k < slots_.size(); ++k) got[k] = received_[slots_[k]];
  }

 private:
  const double* table_;
  int asked_counts_[2] = {}, asked_starts_[2] = {}, served_counts_[2] = {}, served_starts_[2] = {};
  std::vector<Index> slots_, served_;
  std::vector<double> sent_, received_;
};

void kept_plan(bench::Row& row) {
  const Problem problem(row);
  const Index n = problem.indices.size();
  weft::AccessPlan plan(problem.table, problem.indices);
  const weft::Array<double> got("got", n), got_by_hand("got by hand", n);
  row.add({.name = "weft",
           .run = [&] { weft::gather(problem.table, plan, got); },
           .check = [&] { return problem.is_right(got.data(), n); }});
  ByHand by_hand(problem);
  row.add({.name = "pack and MPI_Alltoallv",
           .target = 0.9,
           .run = [&] { by_hand.gather(got_by_hand.data()); },
           .check = [&] { return problem.is_right(got_by_hand.data(), n); }});
  row.measure();
}

const bench::Registration rows{{"mpi/gather", "", gather}, {"mpi/kept-plan", "", kept_plan}};

}  // namespace

int main(int argc, char** argv) { return run_on_ranks(argc, argv); }
