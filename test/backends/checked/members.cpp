// Items that meet in one structure.
#include "reports.hpp"

namespace {

struct Particle {
  double x, force;
  int hits;
};

Array<Particle> particles(Index n) {
  std::vector<Particle> made;
  for (Index i = 0; i < n; ++i) made.push_back({static_cast<double>(i), -1, 0});
  return weft::from_host(made, "p");
}

}  // namespace

TEST_CASE("different members of a structure are no race, and the kernel's effects happen once") {
  const Index n = 5000;
  const Array<Particle> p = particles(n);
  const Array<int> calls("calls", n);
  weft::for_each(
      n, WEFT_KERNEL(Index i) {
        p(i).force += p((i + 1) % n).x + p((i + 77) % n).x;
        weft::atomic_add(p((i + 3) % n).hits, 1);
        ++calls.data()[i];
      });
  const Particle seventh = weft::to_vector(p)[7];
  CHECK((seventh.force == 91 && seventh.hits == 1 && total_of(calls) == n));

  const Array<weft::Vec<float, 2>> halves("halves", 10);
  weft::for_each(20, WEFT_KERNEL(Index i) { halves(i / 2)[i % 2] = static_cast<float>(i + 1); });
  CHECK(weft::to_vector(halves)[9][1] == 20);
}

TEST_CASE("one member is a race, however it is used") {
  const auto report = [](const auto& body) {
    const Array<Particle> p = particles(100);
    const Array<double> out("out", 100);
    return report_of([&] { weft::for_each("move", 100, WEFT_KERNEL(Index i) { body(p, out, i); }); });
  };
  check_says(
      report([](auto p, auto, Index i) { p(i).x = p(i == 40 ? 60 : i).x + 1; }),
      {"race fault in kernel 'move'", "item 40 used a member of element 60 of 'p' (100) that item 60 wrote"});
  check_says(report([](auto p, auto, Index i) { p(i).x = p((i + 1) % 100).x; }), {"race"});
  check_says(report([](auto p, auto, Index i) { p(i / 2).force = static_cast<double>(i); }), {"race"});
  check_says(report([](auto p, auto, Index) { p(0).force += 1; }), {"race"});
  check_says(report([](auto p, auto out, Index i) {
               weft::atomic_add(p(0).hits, 1);
               out(i) = p(0).hits;
             }),
             {"race"});

  const Array<Particle> p = particles(100);
  check_says(report_of([&] {
               weft::reduce(
                   100, 0.0, weft::plus, WEFT_KERNEL(Index i) {
                     p(i).force = 1;
                     return p(99 - i).force;
                   });
             }),
             {"race"});
}

TEST_CASE("groups that stage whole structures race only if they use what others write") {
  for (const bool uses_force : {false, true}) {
    const Array<Particle> p = particles(64);
    check_says(report_of([&] {
                 weft::for_groups<32>(
                     64, WEFT_KERNEL(weft::Group<32> g) {
                       WEFT_SHARED weft::Tile<Particle, 32> tile;
                       g.each([&](auto it) { tile(it.local(0)) = p(63 - it.global(0)); });
                       g.each([&](auto it) {
                         const Particle other = tile(31 - it.local(0));
                         p(it.global(0)).force = uses_force ? other.force + 2 : other.x;
                       });
                     });
               }),
               {uses_force ? "race" : "no report"});
  }
}
