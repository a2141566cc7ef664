#include <weft/algorithms/random/random.hpp>

#include "reports.hpp"

using weft::PackIndex;

TEST_CASE("a lane out of bounds is named by its item") {
  const Array<float, 2> a("a", 3, 10);
  check_says(report_of([&] {
               weft::for_packs<8>(
                   "shift", weft::indices(a), WEFT_KERNEL(Index i, PackIndex<8> j) {
                     a(i, j) = weft::load(i == 2 && j > 8, a, i, j + 1);
                   });
             }),
             {"kernel 'shift'", "item (2, 9)", "(2, 10)", "'a'"});
}

TEST_CASE("two lanes of one pack race") {
  const Array<int> a("a", 8);
  check_says(report_of([&] { weft::for_packs<8>(2, WEFT_KERNEL(PackIndex<8> i) { a(i / 2) = i + 1; }); }),
             {"race", "item 0 wrote", "item 1 wrote"});
  check_says(report_of([&] {
               weft::for_packs<8>(weft::host(), 2,
                                  [b = a.to(weft::host())](PackIndex<8> i) { b(i + 1) = b(i) + 5; });
             }),
             {"race", "item 0 wrote", "item 1 read"});
}

TEST_CASE("a pack's store is no read, and its load is one") {
  const Array<float> fresh(weft::uninitialized, "fresh", 11), out(11);
  check_says(report_of([&] { weft::for_packs<8>(10, WEFT_KERNEL(PackIndex<8> i) { fresh(i) = 1; }); }),
             {"no report"});
  check_says(report_of([&] { weft::for_packs<8>(11, WEFT_KERNEL(PackIndex<8> i) { out(i) = fresh(i); }); }),
             {"item 10", "'fresh'"});
}

TEST_CASE("a Random for several lanes refuses to draw one number for all") {
  const Array<float> out(4);
  check_says(report_of([&] {
               weft::for_packs<4>(
                   4, WEFT_KERNEL(PackIndex<4> i) { out(i) = weft::Random(1, i).uniform<float>(); });
             }),
             {"uniform<weft::Pack<float, N>>()"});
}

TEST_CASE("a change of a named load that nothing reads is reported") {
  using V = weft::Vec<float, 2>;
  const Array<float> a("a", 10), out("out", 10);
  const Array<V> v("v", 10);
  const Array<weft::Complex<float>> z("z", 10);
  const auto report = [&](const auto& body) {
    return report_of([&] { weft::for_packs<4>("bump", 10, WEFT_KERNEL(PackIndex<4> i) { body(i); }); });
  };
  const auto lost = [&](const char* array, const auto& body) {
    check_says(report(body),
               {"pack fault in kernel 'bump'", "changed its copy of element", array, "a(i) itself"});
  };
  lost("'a'", [=](auto i) {
    auto&& x = a(i);
    x += 1;
  });
  lost("'a'", [=](auto i) {
    auto&& x = a(i);
    x = x * 2;
    ++x;
  });
  lost("'a'", [=](auto i) { [](auto&& x) { x = 0; }(a(i)); });
  lost("'v'", [=](auto i) {
    auto&& x = v(i);
    x[0] -= x[1];
    out(i) = x[1];
  });
  lost("'v'", [=](auto i) {
    auto&& x = v(i);
    x *= 2.0F;
  });
  lost("'z'", [=](auto i) {
    auto&& x = z(i);
    x.imag(1);
  });

  const auto sound = [&](const auto& body) { check_says(report(body), {"no report"}); };
  sound([=](auto i) {
    auto x = a(i);
    x += 1;
    weft::store(i > 100, out, i, x);
  });
  sound([=](auto i) {
    auto x = a(i);
    for (int k = 0; k < 2; ++k, x *= 2) out(i) += x;
  });
  sound([=](auto i) {
    auto x = a(i);
    x -= 1;
    if (weft::any_of(i == 7)) out(i) = weft::exp(x);
  });
  sound([=](auto i) {
    auto x = v(i);
    x[1] = 3;
    out(i) = weft::dot(x, x);
  });
  sound([=](auto i) {
    auto x = z(i);
    x.real(1);
    z(i) = x;
  });
  CHECK(weft::reduce_packs<4>(
            10, 0.0F, weft::plus, WEFT_KERNEL(PackIndex<4> i) {
              auto x = a(i);
              x += 1;
              return x;
            }) == 10);
}

TEST_CASE("lanes race only if they use what they read") {
  const auto report = [](const auto& body) {
    const Array<float> u = weft::from_host(std::vector<float>{9, 1, 7, 2, 8, 3, 6, 4, 0, 5}, "u");
    return report_of(
        [&] { weft::for_packs<4>(weft::Range({1}, {9}), WEFT_KERNEL(PackIndex<4> i) { body(u, i); }); });
  };
  check_says(report([](auto u, auto i) { weft::store(i % 2 == 0, u, i, u(i - 1) + u(i + 1)); }),
             {"no report"});
  check_says(report([](auto u, auto i) { u(i) = weft::select(i % 2 == 1, u(i - 1) + u(i + 1), u(i)); }),
             {"no report"});
  check_says(report([](auto u, auto i) { weft::store(i % 3 != 0, u, i, u(i - 1) + u(i + 1)); }),
             {"race fault", "read element", "of 'u'", "wrote it"});

  const Array<int> u = weft::from_host(std::vector<int>{9, 1, 7, 2, 8, 3});
  weft::for_each(
      weft::Range({1}, {5}), WEFT_KERNEL(Index i) { weft::store(i % 2 == 0, u, i, u(i - 1) + u(i + 1)); });
  CHECK(weft::to_vector(u) == std::vector<int>{9, 1, 3, 2, 5, 3});
}

TEST_CASE("a step of for_lanes may write only its state") {
  for (const weft::Device device : {weft::current_device(), weft::Device(weft::host())}) {
    const Array<int> trace(device, "trace", 20), out(device, "out", 20);
    const auto report = [&](const auto& in_step) {
      return report_of([&] {
        weft::for_lanes(
            "walk", 20, WEFT_KERNEL(Index i) { return weft::Vec<Index, 2>{i, out(i) = 0}; },
            WEFT_KERNEL(weft::Vec<Index, 2> & state) {
              in_step(state[0]);
              return ++state[1] < 3;
            },
            WEFT_KERNEL(Index i, weft::Vec<Index, 2> & state) { out(i) = static_cast<int>(state[1]); });
      });
    };
    check_says(report([=](Index i) { trace(i) += 1; }),
               {"step fault in kernel 'walk'", "of 'trace'", "state"});
    check_says(report([=](Index) { weft::atomic_add(trace(0), 1); }), {"step fault", "element 0 of 'trace'"});
    check_says(report([=](Index i) { static_cast<void>(trace(i) + out(i)); }), {"no report"});
    CHECK(total_of(out) == 60);
  }
}
