// Origins, lists and mirrors, beside weft's own time for plain arrays and beside Kokkos.
#include <weft/weft.hpp>

#include "harness/bench.hpp"
#include "peers/kokkos.hpp"

namespace {

using weft::Index;
using Plain = weft::Array<float, 2>;

enum class Form : std::uint8_t { items, packs, chained };

// Four sweeps over the cells from `first` on.
template <Form How, class Field>
void sweep(Field u, Field v, Index first, Index n) {
  const weft::Range cells({first, first}, {first + n, first + n});
  const auto sweeps = [&] {
    for (int step = 0; step < 4; ++step, std::swap(u, v)) {
      const auto kernel = WEFT_KERNEL(auto i, auto j) {
        v(i, j) = 0.25F * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1));
      };
      if constexpr (How == Form::packs) {
        weft::for_packs<weft::pack_size<float>>(cells, kernel);
      } else {
        weft::for_each(cells, kernel);
      }
    }
  };
  How == Form::chained ? weft::chain(weft::Reach{1}, sweeps) : sweeps();
}

template <Form How, Index Side>
void origins(bench::Row& row) {
  const Index n = row.scaled(Side, 2);
  const Plain u(n + 4, n + 4), v(n + 4, n + 4);
  weft::fill(u, 1);
  weft::fill(v, 1);
  const auto right = [&] { return weft::minimum(u) == 1 && weft::maximum(u) == 1; };
  const auto g = weft::with_origin(u, -2, -2), h = weft::with_origin(v, -2, -2);
  row.work(4.0 * static_cast<double>(n * n), "cells");
  row.add({.name = "weft", .run = [&] { sweep<How>(g, h, 0, n); }, .check = right});
  row.add({.name = "weft, plain", .target = 0.97, .run = [&] { sweep<How>(u, v, 2, n); }, .check = right});
  row.measure();
}

// The sides are 32, or with a spread from 32 - spread to 32 + spread.
std::vector<Plain> make_patches(Index count, int spread, float value) {
  std::vector<Plain> patches;
  for (Index p = 0; p < count; ++p) {
    const Index side = 32 - spread + p * 7 % (2 * spread + 1);
    weft::fill(patches.emplace_back(side, side), value);
  }
  return patches;
}

template <int Spread, bool Reduces>
void patches(bench::Row& row) {
  const Index count = row.scaled(1000);
  const weft::ArrayList x(make_patches(count, Spread, 1)), y(make_patches(count, Spread, 0));
  const Index size = weft::indices(x).size();
  const Plain whole_x(size / 1024, 1024), whole_y(size / 1024, 1024);
  weft::fill(whole_x, 1);
  row.work(static_cast<double>(size), "cells");
  float sum = 0;
  const auto on_list = [&] {
    if constexpr (Reduces) {
      sum = weft::reduce(
          weft::indices(x), 0.0F, weft::plus, WEFT_KERNEL(Index p, Index i, Index j) { return x(p)(i, j); });
    } else {
      weft::for_each(
          weft::indices(y), WEFT_KERNEL(Index p, Index i, Index j) { y(p)(i, j) = 2 * x(p)(i, j) + 1; });
    }
  };
  const auto on_array = [&](const Plain& from, const Plain& to) {
    if constexpr (Reduces) {
      sum += weft::reduce(
          weft::indices(from), 0.0F, weft::plus, WEFT_KERNEL(Index i, Index j) { return from(i, j); });
    } else {
      weft::for_each(weft::indices(to), WEFT_KERNEL(Index i, Index j) { to(i, j) = 2 * from(i, j) + 1; });
    }
  };
  const auto is_right = [&] {
    return Reduces ? sum == static_cast<float>(size)
                   : bench::all_of(count, [&](Index p) { return weft::minimum(y(p)) == 3; });
  };
  row.add({.name = "weft", .run = on_list, .check = is_right});
  row.add({.name = "weft, one array",
           .target = 0.8,
           .run =
               [&] {
                 sum = 0;
                 on_array(whole_x, whole_y);
               },
           .check =
               [&] {
                 return Reduces ? sum == static_cast<float>(whole_x.size()) : weft::minimum(whole_y) == 3;
               }});
  row.add({.name = "weft, a launch for each",
           .run =
               [&] {
                 sum = 0;
                 for (Index p = 0; p < count; ++p) on_array(x(p), y(p));
               },
           .check = is_right});
  row.measure();
}

// A buffer goes to the host, as for a message, and comes back.
void mirrors(bench::Row& row) {
  const Index n = row.scaled(4096);
  const weft::Array<double> buffer("buffer", n);
  row.work(1, "round trips");
  row.add({.name = "weft",
           .run =
               [&] {
                 const auto on_host = weft::mirror(buffer, weft::host());
                 on_host(0) = 1;
                 weft::copy(buffer, on_host);
               },
           .check = [&] { return buffer(0) == 1; }});
#ifdef BENCH_HAS_KOKKOS
  bench::start_kokkos();
  const Kokkos::View<double*> view("buffer", n);
  row.add({.name = "Kokkos",
           .target = 1,
           .run =
               [&] {
                 const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
                 on_host(0) = 1;
                 Kokkos::deep_copy(view, on_host);
               },
           .check = [&] { return view(0) == 1; }});
#else
  bench::skip_kokkos(row, 1);
#endif
  row.measure();
}

const bench::Registration rows{
    {"origins/for_each", "4 Jacobi sweeps of 256 x 256 floats, from the origin -2",
     origins<Form::items, 256>},
    {"origins/packs", "the same with packs", origins<Form::packs, 256>},
    {"origins/chain", "the same in a chain, with 4096 x 4096", origins<Form::chained, 4096>},
    {"patches/for_each", "y = 2 x + 1, 1000 patches of 32 x 32 floats", patches<0, false>},
    {"patches/uneven", "the same with sides from 8 to 56", patches<24, false>},
    {"patches/reduce", "the sum of 1000 patches of 32 x 32 floats", patches<0, true>},
    {"mirror/round-trip", "4096 doubles to the host and back", mirrors}};

}  // namespace
