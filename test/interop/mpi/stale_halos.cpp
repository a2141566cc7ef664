// What the checked back end says of halos.
#include "support.hpp"

using support::contains;
using weft::Index;
using Plate = weft::DistributedGrid<double, 2>;

namespace {

constexpr const char* clean = "nothing was thrown";

template <class Work>
std::string report_of(const Work& work) {
  return support::message_of<weft::KernelFault>(work);
}

void set(const weft::Range<2>& range, const Plate& u, double value) {
  weft::for_each(range, WEFT_KERNEL(Index i, Index j) { u(i, j) = value; });
}

void step(const auto& range, const Plate& u, const Plate& v) {
  weft::for_each(
      "step", range,
      WEFT_KERNEL(Index i, Index j) { v(i, j) = u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1); });
}

}  // namespace

TEST_CASE("a read of a halo is reported if the grid has been written since its exchange") {
  const Plate u(MPI_COMM_WORLD, "u", weft::Periodic{true}, 12, 12), v(u, "v");
  CHECK(contains(report_of([&] { step(weft::indices(v), u, v); }), clean));
  set(weft::indices(u), u, 1);
  const std::string report = report_of([&] { step(weft::indices(v), u, v); });
  for (const char* part : {"halo fault in kernel 'step'", "of 'u'", "stale", "weft::exchange_halos"})
    CHECK(contains(report, part));
  weft::exchange_halos(u);
  CHECK(contains(report_of([&] { step(weft::indices(v), u, v); }), clean));
  CHECK(contains(report_of([&] { step(weft::with_halos(weft::indices(u), u), v, u); }), "of 'v'"));

  weft::exchange_halos(u);
  weft::fill(u, 3);
  CHECK(contains(report_of([&] { step(weft::indices(v), u, v); }), "stale"));
}

TEST_CASE("writes that no halo copies, walls and deep halos are sound") {
  const Plate u(MPI_COMM_WORLD, "u", weft::Halo{2}, weft::Periodic{false, true}, 24, 24), v(u, "v");
  set(weft::indices(u, weft::Range({-1, 0}, {24, 24})), u, 1);
  for (int round = 0; round < 3; ++round) {
    weft::exchange_halos(u);
    set(weft::indices(u, weft::Range({2, 2}, {3, 3})), u, round);
    step(weft::indices(v, 1), u, v);
    step(weft::indices(u), v, u);
  }
  // These store the values that the stale halos have.
  set(weft::indices(u, 2), u, 5);
  set(weft::indices(u), u, 6);
  set(weft::indices(u, 2), u, 5);
  step(weft::indices(v, 1), u, v);
  CHECK(contains(report_of([&] { step(weft::indices(u, 1), v, u); }), "stale"));
}

TEST_CASE("a red-black sweep needs an exchange between its colours") {
  const Plate u(MPI_COMM_WORLD, "u", weft::Periodic{true}, 24, 24);
  const auto sweep = [&](Index colour) {
    weft::for_each(
        weft::indices(u), WEFT_KERNEL(Index i, Index j) {
          if ((i + j) % 2 == colour) u(i, j) = 1 + u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1);
        });
  };
  for (const Index colour : {0, 0, 1}) {
    if (colour == 1) weft::exchange_halos(u);
    CHECK(contains(report_of([&] { sweep(colour); }), clean));
  }
  CHECK(contains(report_of([&] { sweep(0); }), "stale"));
}

TEST_CASE("an exchange that would overwrite deposits is reported, and so is a deposit on a copy") {
  const Plate rho(MPI_COMM_WORLD, "rho", weft::Periodic{true}, 12, 12);
  const auto deposit = [&] {
    weft::for_each(
        "deposit", weft::indices(rho),
        WEFT_KERNEL(Index i, Index j) { weft::atomic_add(rho(i + 1, j), 1.0); });
  };
  deposit();
  const std::string report = report_of([&] { weft::exchange_halos(rho); });
  for (const char* part : {"halo fault", "'rho'", "weft::add_halos"}) CHECK(contains(report, part));
  weft::add_halos(rho);
  CHECK(contains(report_of([&] { weft::exchange_halos(rho); }), clean));
  CHECK(weft::sum(rho) == 144);

  set(weft::indices(rho), rho, 0);
  CHECK(contains(report_of(deposit), "still holds a copy"));
  weft::fill(rho, 0);
  CHECK(contains(report_of(deposit), clean));
}
