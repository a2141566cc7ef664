// Bugs of the sorts that people make when they port a code to a GPU, each with a sound twin.
// docs/reference/tools/debugging.md gives the score.
#include <weft/weft.hpp>

#include "reports.hpp"

namespace {

constexpr Index n = 100;
using Group32 = weft::Group<32>;

struct Particle {
  double x, speed;
};

// `x` counts from 0, and the others are zero.
using Reals = const Array<double>&;
using Program = void (*)(bool bug, Reals x, Reals y, const Array<int>& k, const Array<double, 2>& grid);

// `kind` is in the report of the bug, and is null for one that is missed.
void check(const char* kind, Program program) {
  const auto report = [&](bool bug) {
    const Array<double> x("x", n), y("y", n);
    weft::iota(x);
    return report_of<weft::Error>(
        [&] { program(bug, x, y, Array<int>("k", n), Array<double, 2>("grid", 4, 8)); });
  };
  check_says(report(false), {"no report"});
  check_says(report(true), {kind != nullptr ? kind : "no report"});
}

}  // namespace

#define PORT(name, kind, ...)                                                                           \
  TEST_CASE(name) {                                                                                     \
    check(kind, [](bool bug, [[maybe_unused]] Reals x, [[maybe_unused]] Reals y,                        \
                   [[maybe_unused]] const Array<int>& k, [[maybe_unused]] const Array<double, 2>& grid) \
                    __VA_ARGS__);                                                                       \
  }

PORT("a loop bound that includes its end", "bounds fault",
     { weft::for_each(n + (bug ? 1 : 0), WEFT_KERNEL(Index i) { y(i) = x(i); }); })

PORT("a stencil without its halo", "bounds fault", {
  weft::for_each(weft::Range<1>({bug ? 0 : 1}, {n}), WEFT_KERNEL(Index i) { y(i) = x(i) - x(i - 1); });
})

PORT("Fortran's first index", "bounds fault",
     { weft::for_each(weft::Range<1>({1}, {n + 1}), WEFT_KERNEL(Index i) { y(bug ? i : i - 1) = 1; }); })

PORT("indices in the wrong order", "bounds fault", {
  weft::for_each(weft::indices(grid), WEFT_KERNEL(Index i, Index j) { (bug ? grid(j, i) : grid(i, j)) = 1; });
})

PORT("a periodic neighbour by a signed remainder", "bounds fault",
     { weft::for_each(n, WEFT_KERNEL(Index i) { y(i) = x((i - 1 + (bug ? 0 : n)) % n); }); })

PORT("no guard in the last group", "bounds fault", {
  weft::for_groups<32>(
      n, WEFT_KERNEL(Group32 g) {
        g.each([&](auto it) {
          if (bug || it.inside()) y(it.global(0)) = 1;
        });
      });
})

PORT("a tile without room for its halo", "bounds fault", {
  weft::for_groups<32>(
      64, WEFT_KERNEL(Group32 g) {
        WEFT_SHARED weft::Tile<double, 32> tile;
        g.each([&](auto it) { tile(it.local(0) + (bug ? 1 : 0)) = 1; });
      });
})

PORT("the greatest value in a bin past the last", "bounds fault", {
  weft::for_each(
      n, WEFT_KERNEL(Index i) {
        const auto bin = static_cast<Index>(x(i) / (n - 1) * 10);
        weft::atomic_add(k(bug ? n - 10 + bin : n - 10 + weft::min(bin, 9)), 1);
      });
})

PORT("a list that overflows its room", "bounds fault", {
  weft::for_each(
      2 * n, WEFT_KERNEL(Index) {
        const int place = weft::atomic_add(k(0), 1);
        if (bug || place < n) y(place) = 1;
      });
})

PORT("a neighbour list's end mark used as an index", "bounds fault", {
  weft::fill(k, -1);
  weft::for_each(
      n, WEFT_KERNEL(Index i) {
        if (bug || k(i) >= 0) y(i) = x(k(i));
      });
})

PORT("a 32-bit offset that wraps", "bounds fault", {
  weft::for_each(
      n, WEFT_KERNEL(unsigned i) {
        if (bug || i > 0) y(i) = x(i - 1);
      });
})

PORT("a third component of a plane vector", "bounds fault", {
  const Array<weft::Vec<double, 2>> v(n);
  weft::for_each(
      n, WEFT_KERNEL(Index i) {
        for (int d = 0; d < (bug ? 3 : 2); ++d) v(i)[d] = 1;
      });
})

PORT("a sum into one element", "race fault",
     { weft::for_each(n, WEFT_KERNEL(Index i) { bug ? y(0) += x(i) : weft::atomic_add(y(0), x(i)); }); })

PORT("a maximum by test and store", "race fault", {
  weft::for_each(
      n, WEFT_KERNEL(Index i) {
        if (!bug) weft::atomic_max(y(0), x(i));
        if (bug && x(i) > y(0)) y(0) = x(i);
      });
})

PORT("a stencil in place", "race fault", {
  const Array<double> to = bug ? x : y;
  weft::for_each(n - 1, WEFT_KERNEL(Index i) { to(i) = (x(i) + x(i + 1)) / 2; });
})

PORT("a recurrence along the range", "race fault", {
  if (!bug) return weft::inclusive_scan(x, x);
  weft::for_each(n - 1, WEFT_KERNEL(Index i) { x(i + 1) += x(i); });
})

PORT("forces on both partners of a pair", "race fault", {
  weft::for_each(
      n - 1, WEFT_KERNEL(Index i) {
        for (const Index j : {i, i + 1}) bug ? y(j) += 1 : weft::atomic_add(y(j), 1);
      });
})

PORT("one scratch row for all items", "race fault", {
  weft::for_each(
      4, WEFT_KERNEL(Index i) {
        const Index row = bug ? 0 : i;
        grid(row, 0) = x(i);
        y(i) = 2 * grid(row, 0);
      });
})

PORT("a counter that hands out places", "race fault",
     { weft::for_each(n, WEFT_KERNEL(Index i) { y(bug ? k(0)++ : weft::atomic_add(k(0), 1)) = x(i); }); })

PORT("an inner sum made a second axis", "race fault",
     { weft::for_each(weft::Range{4, bug ? 8 : 1}, WEFT_KERNEL(Index i, Index) { y(i) += 1; }); })

PORT("a transpose in place over the whole square", "race fault", {
  weft::for_each(
      weft::Range{4, 4}, WEFT_KERNEL(Index i, Index j) {
        if (!bug && i >= j) return;
        const double kept = x(4 * i + j);
        x(4 * i + j) = x(4 * j + i);
        x(4 * j + i) = kept;
      });
})

PORT("two colours that touch", "race fault",
     { weft::for_each(n / 2 - 2, WEFT_KERNEL(Index i) { x(2 * i) = x(2 * i + (bug ? 2 : 1)) + 1; }); })

PORT("a counter zeroed by the kernel that adds to it", "race fault", {
  weft::fill(k, bug ? 7 : 0);
  weft::for_each(
      n, WEFT_KERNEL(Index i) {
        if (bug && i == 0) k(0) = 0;
        weft::atomic_add(k(0), 1);
      });
})

PORT("positions moved by the kernel that reads them", "race fault", {
  const Array<Particle> p(n);
  weft::for_each(
      n, WEFT_KERNEL(Index i) {
        p(i).speed += 1 + p((i + 1) % n).x;
        if (bug) p(i).x += p(i).speed;
      });
})

PORT("no barrier after loading a tile", "fault", {
  weft::for_groups<32>(
      64, WEFT_KERNEL(Group32 g) {
        WEFT_SHARED weft::Tile<double, 32> tile;
        g.each([&](auto it) {
          tile(it.local(0)) = x(it.global(0));
          if (bug) y(it.global(0)) = tile(31 - it.local(0));
        });
      });
})

PORT("groups that read each other's results", "race fault", {
  weft::for_groups<32>(
      64, WEFT_KERNEL(Group32 g) {
        g.once([&] { y(g.index()) = 1; });
        g.once([&] { k(g.index()) = static_cast<int>(y(bug ? 0 : g.index())); });
      });
})

PORT("a group's atomic on memory that all share", "race fault", {
  weft::for_groups<32>(
      64, WEFT_KERNEL(Group32 g) { g.each([&](auto it) { it.atomic_add(k(bug ? 0 : g.index()), 1); }); });
})

PORT("a result stored by every item of a group", "once fault", {
  weft::for_groups<32>(
      64, WEFT_KERNEL(Group32 g) {
        if (bug) y(g.index()) = 1;
        g.once([&] { y(g.index()) = 2; });
      });
})

PORT("a barrier under a condition of the item", "phase fault", {
  weft::for_groups<32>(
      64, WEFT_KERNEL(Group32 g) {
        g.each([&](auto it) {
          if (bug && it.local(0) < 16) g.once([] {});
        });
      });
})

PORT("a tile of counts that is not zeroed", "uninitialized fault", {
  weft::for_groups<32>(
      64, WEFT_KERNEL(Group32 g) {
        WEFT_SHARED weft::Tile<int, 32> counts;
        if (!bug) g.each([&](auto it) { counts(it.local(0)) = 0; });
        g.each([&](auto it) { it.atomic_add(counts(it.local(0) % 4), 1); });
      });
})

PORT("ghost cells that nothing sets", "uninitialized fault", {
  const Array<double> u(weft::uninitialized, n + 1);
  weft::for_each(n + (bug ? 0 : 1), WEFT_KERNEL(Index i) { u(i) = 1; });
  weft::for_each(n, WEFT_KERNEL(Index i) { y(i) = u(i + 1) - u(i); });
})

PORT("zero times a fresh output", "uninitialized fault", {
  const Array<double> c(weft::uninitialized, n);
  weft::for_each(n, WEFT_KERNEL(Index i) { c(i) = bug ? x(i) + 0 * c(i) : x(i); });
})

PORT("a norm of the whole buffer, not of what was filled", "uninitialized fault", {
  const Array<double> u(weft::uninitialized, 2 * n);
  const auto used = u.slice(weft::Span{0, n});
  weft::copy(used, x);
  weft::norm(bug ? u : used);
})

PORT("a device's array read on the host", "device fault", {
  const Array<double> seen = bug ? x : x.to(weft::host());
  CHECK(seen(3) == 3);
})

PORT("a result read before the kernel has ended", "device fault", {
  const Array<double> u(weft::unified, n);
  weft::for_each(n, WEFT_KERNEL(Index i) { u(i) = 1; });
  if (!bug) weft::wait(u);
  CHECK(u(0) == 1);
})

PORT("a member array reached through this", "capture fault", {
  const Array<double>* const owner = &y;
  weft::for_each(n, WEFT_KERNEL(Index i) { (bug ? *owner : y)(i) = x(i); });
})

PORT("one generator for all items", "mutable fault", {
  weft::Random shared(1, 0);
  weft::for_each(n, [=](Index i) mutable {
    weft::Random own(1, i);
    y(i) = (bug ? shared : own).uniform<double>();
  });
})

PORT("a host buffer taken for a device's", "device fault", {
  std::vector<double> buffer(n);
  weft::copy(y, weft::wrap(bug ? y.device() : weft::Device(weft::host()), buffer.data(), n));
})

PORT("an overrun through a raw pointer", nullptr,
     { weft::for_each(4, WEFT_KERNEL(Index i) { (grid.data() + 8 * i)[bug && i == 0 ? 8 : 0] = 1; }); })

PORT("a host scalar captured by reference", "capture fault", {
  const double factor = x.size() > 0 ? 2 : 1, *const pointer = &factor;
  weft::for_each(n, WEFT_KERNEL(Index i) { y(i) = (bug ? *pointer : factor) * x(i); });
})
