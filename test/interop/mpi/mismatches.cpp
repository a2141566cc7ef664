// Ranks that make different calls.
#include "support.hpp"

using support::contains;
using support::message_of;
using weft::Array;
using weft::Index;
using Plate = weft::DistributedGrid<double, 2>;
using Table = weft::DistributedArray<double>;

namespace {

// With up to four ranks, each is then a neighbour of the last.
const weft::Periodic around{true};

struct Objects {
  MPI_Comm ranks;
  Plate u{ranks, "u", around, 12, 12}, v{u, "v"};
  weft::DistributedGrid<std::int64_t, 2> counts{u, "counts"};
  Table d{ranks, "d", 24}, e{ranks, "e", 24};
  Array<Index> indices = weft::from_host(std::vector<Index>{0, 23});
  weft::AccessPlan<double> plan{d, indices}, other_plan{d, indices};
};

struct Element {
  Plate u;
  WEFT_INLINE double operator()(Index i, Index j) const { return u(i, j); }
};

struct NamedCall {
  const char* name;
  void (*make)(Objects&);
};

const NamedCall calls[] = {
    {"exchange", [](Objects& o) { weft::exchange_halos(o.u); }},
    {"add_halos", [](Objects& o) { weft::add_halos(o.u); }},
    {"sum of a grid", [](Objects& o) { weft::sum(o.u); }},
    {"maximum", [](Objects& o) { weft::maximum(o.u); }},
    {"reduce", [](Objects& o) { weft::reduce(weft::all_ranks(o.u), 0.0, weft::plus, Element{o.u}); }},
    {"reduce with halos",
     [](Objects& o) {
       weft::reduce(weft::with_halos(weft::all_ranks(o.u), o.u), 0.0, weft::plus, Element{o.u});
     }},
    {"collect a grid", [](Objects& o) { weft::collect(o.u); }},
    {"distribute", [](Objects& o) { weft::distribute(o.u, Array<double, 2>(12, 12)); }},
    {"write_npy", [](Objects& o) { weft::write_npy("never written.npy", o.u); }},
    {"read_npy", [](Objects& o) { weft::read_npy("never written.npy", o.u); }},
    {"a new grid", [](Objects& o) { Plate(o.u, "w"); }},
    {"a new array", [](Objects& o) { Table(o.ranks, 5); }},
    {"a new plan", [](Objects& o) { weft::AccessPlan(o.d, o.indices); }},
    {"gather", [](Objects& o) { weft::gather(o.d, o.plan); }},
    {"scatter_add", [](Objects& o) { weft::scatter_add(o.d, o.plan, 1.0); }},
    {"sum of an array", [](Objects& o) { weft::sum(o.d); }},
    {"collect an array", [](Objects& o) { weft::collect(o.d); }}};

template <class Error = weft::Error>
std::string refusal(Objects& objects, void (*of_others)(Objects&), void (*of_last)(Objects&)) {
  return message_of<Error>([&] { (is_last() ? of_last : of_others)(objects); });
}

// The calls that follow a mismatch get their own messages.
void check_in_step(Objects& o, double value) {
  weft::fill(o.u, value);
  weft::exchange_halos(o.u);
  CHECK(weft::minimum(o.u.local()) == value);
  CHECK(weft::sum(o.u) == 144 * value);
  CHECK(weft::to_vector(weft::gather(o.d, o.plan)) == std::vector<double>{0, 0});
}

}  // namespace

TEST_CASE_IF("each pair of calls throws on all ranks, which can then go on",
             !support::on_device() && (ranks() == 2 || ranks() == 3), "the host, and two or three ranks") {
  Objects objects{MPI_COMM_WORLD};
  double value = 0;
  for (const NamedCall& first : calls) {
    for (const NamedCall* second = calls; second != &first; ++second) {
      // A pair may wait 50 ms before the ranks compare notes, so two ranks take half of them and three the
      // rest.
      if ((second - calls + ranks()) % 2 != 0) continue;
      INFO(first.name, " against ", second->name);
      const bool is_turned = ranks() == 3;
      CHECK(contains(refusal(objects, (is_turned ? first : *second).make, (is_turned ? *second : first).make),
                     "the ranks disagree"));
      check_in_step(objects, ++value);
    }
  }
}

TEST_CASE_IF("one call on other objects or with other arguments throws on all", ranks() > 1 && ranks() <= 4,
             "two to four ranks") {
  using weft::ShapeMismatch;
  Objects objects{MPI_COMM_WORLD};
  const auto both = [](Objects& o) { weft::exchange_halos(o.u, o.v); };
  const auto one = calls[0].make, sum = calls[2].make, reduce = calls[4].make, gather = calls[13].make;
  const std::string turned = refusal(objects, both, [](Objects& o) { weft::exchange_halos(o.v, o.u); });
  CHECK(contains(turned, "it is an exchange of the halos of 'u' (12 x 12 of double, Halo{1, 1}), 'v'"));
  CHECK(contains(turned, "but on rank " + std::to_string(ranks() - 1) + " an exchange of the halos of 'v'"));
  check_in_step(objects, 1);
  CHECK(contains(refusal<ShapeMismatch>(objects, one, both), "the same grids"));
  CHECK(contains(refusal<ShapeMismatch>(objects, one, [](Objects& o) { weft::exchange_halos(o.counts); }),
                 "'counts' (12 x 12 of long"));
  CHECK(contains(refusal(objects, sum, [](Objects& o) { weft::sum(o.v); }), "sum of 'v'"));
  CHECK(contains(
      refusal(
          objects, [](Objects& o) { weft::sum(o.u + o.v); }, [](Objects& o) { weft::sum(o.u * o.v); }),
      "different expressions"));
  CHECK(
      contains(refusal(objects, reduce,
                       [](Objects& o) { weft::reduce(weft::all_ranks(o.u), 0.0, weft::max, Element{o.u}); }),
               "operators"));
  CHECK(contains(refusal(objects, gather, [](Objects& o) { weft::gather(o.e, o.plan); }), "'e'"));
  CHECK(contains(refusal(objects, gather, [](Objects& o) { weft::gather(o.d, o.other_plan); }),
                 "different plans"));
  CHECK(contains(refusal<ShapeMismatch>(
                     objects, [](Objects& o) { weft::DistributedArray<int>(o.ranks, 8); },
                     [](Objects& o) { weft::DistributedArray<float>(o.ranks, 8); }),
                 "8 of float"));
  check_in_step(objects, 2);
}

TEST_CASE_IF("messages too long to be sent at once are abandoned too", ranks() == 2, "two ranks") {
  const Plate u(MPI_COMM_WORLD, "u", around, weft::Halo{1, 0}, weft::Ranks{2, 1}, 2, 20'000), v(u, "v");
  weft::fill(v, 1);
  CHECK(contains(message_of([&] { weft::exchange_halos(is_last() ? u : v); }), "the ranks disagree"));
  weft::fill(u, 2);
  weft::exchange_halos(u);
  CHECK(weft::minimum(u.local()) == 2);
}

TEST_CASE("an error between a gather's halves reaches all ranks") {
  const Table d(MPI_COMM_WORLD, "d", 24);
  CHECK(contains(message_of([&] {
                   weft::AccessPlan plan(d, weft::from_host(std::vector<Index>{0, 23}));
                   plan.start_gather(d);
                   if (is_last()) throw weft::Error("on purpose");
                   plan.finish_gather();
                 }),
                 "on purpose"));
  CHECK(weft::sum(d) == 0);
}

TEST_CASE("a slow rank is waited for, and communicators that are freed are given back") {
  const Table d(MPI_COMM_WORLD, "d", 24);
  weft::fill(d, 1);
  if (is_last()) std::this_thread::sleep_for(std::chrono::milliseconds(120));
  CHECK(weft::sum(d) == 24);

  int highest = 0;
  for (int round = 0; round < 40; ++round) {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    CHECK(weft::maximum(Table(copy, 3)) == 0);
    if (round == 0) highest = MPI_Comm_c2f(copy) + 20;
    CHECK(MPI_Comm_c2f(copy) <= highest);
    MPI_Comm_free(&copy);
  }
}

TEST_CASE("ranks with unequal numbers of batches go on together") {
  const Table weights(MPI_COMM_WORLD, "weights", 24);
  const std::vector<Array<Index>> batches(rank_in(), weft::from_host(std::vector<Index>{5}));
  // [batches]
  auto most = static_cast<Index>(batches.size());
  MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
  for (Index k = 0; k < most; ++k) {
    const Array<Index> rows = k < std::ssize(batches) ? batches[k] : Array<Index>();
    weft::scatter_add(weights, rows, 1.0);
  }
  // [/batches]
  CHECK(2 * weft::sum(weights) == ranks() * (ranks() - 1));
}
