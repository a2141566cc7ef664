// A math function in a kernel, which is fast only if the call vectorises.
#include <cmath>
#include <weft/core.hpp>

#include "harness/bench.hpp"
#include "peers/kokkos.hpp"

// The C library's sine of a whole vector, which is also within 4 ulp.
#if defined(__GLIBC__) && defined(__AVX512F__)
#define VECTOR_SINE "_ZGVeN16v_sinf"
using Floats [[gnu::vector_size(64)]] = float;
#elif defined(__GLIBC__) && defined(__AVX2__)
#define VECTOR_SINE "_ZGVdN8v_sinf"
using Floats [[gnu::vector_size(32)]] = float;
#endif
#ifdef VECTOR_SINE
extern "C" Floats vector_sine(Floats) __asm__(VECTOR_SINE);
#endif

namespace {

using weft::Index;

constexpr Index size = Index{1} << 22;
constexpr Index middle = size / 2;
constexpr double kokkos_target = 5;

// From -32 to 32 in exact steps. A smooth input suits a scalar sine, whose branches it makes predictable.
constexpr float input(Index i) { return static_cast<float>(i % size - middle) / 65536; }

bool within_4_ulp(const float* y, Index n) {
  return bench::all_of(n, [=](Index i) {
    const double exact = std::sin(static_cast<double>(input(i)));
    return exact == 0 ? y[i] == 0 : std::abs(y[i] - exact) <= std::ldexp(4.0, std::ilogb(exact) - 23);
  });
}

void sine(bench::Row& row) {
  const Index n = row.scaled(size);
  row.headline("sin");
  row.work(static_cast<double>(n), "values");
  row.bound(2.0 * sizeof(float) * static_cast<double>(n), bench::Limit::cache);

  const weft::Array<float> x("x", n), y("y", n);
  weft::for_each(n, WEFT_KERNEL(Index i) { x(i) = input(i); });
  row.add({.name = "weft",
           .run = [&] { weft::for_each(n, WEFT_KERNEL(Index i) { y(i) = weft::sin(x(i)); }); },
           .finish = [] { weft::wait(); },
           .check = [&] { return within_4_ulp(y.data(), n); }});

#ifdef BENCH_HAS_KOKKOS
  bench::start_kokkos();
  const Kokkos::View<float*> view_x("x", n), view_y("y", n);
  const Kokkos::RangePolicy<Kokkos::IndexType<Index>> policy(0, n);
  Kokkos::parallel_for(policy, [=](Index i) { view_x(i) = input(i); });
  const auto body = [=](Index i) { view_y(i) = Kokkos::sin(view_x(i)); };
  row.add({.name = "Kokkos",
           .target = kokkos_target,
           .run = [&] { Kokkos::parallel_for(policy, body); },
           .finish = [] { Kokkos::fence(); },
           .check = [&] { return within_4_ulp(view_y.data(), n); }});
#else
  bench::skip_kokkos(row, kokkos_target);
#endif

#ifdef VECTOR_SINE
  const weft::Array<float> z("z", n);
  const auto by_vectors = [n, in = x.data(), out = z.data()] {
    constexpr Index width = sizeof(Floats) / sizeof(float);
#pragma omp parallel for schedule(static)
    for (Index step = 0; step < n / width; ++step)
      reinterpret_cast<Floats*>(out)[step] = vector_sine(reinterpret_cast<const Floats*>(in)[step]);
    for (Index i = n / width * width; i < n; ++i) out[i] = std::sin(in[i]);
  };
  row.add({.name = "libmvec", .target = 1, .run = by_vectors, .check = [&] {
             return within_4_ulp(z.data(), n);
           }});
#else
  row.skip_peer("libmvec", 1, "it needs glibc and AVX2");
#endif
  row.measure();
}

const bench::Registration sine_rows{{"math/sin", "y = sin(x), 2^22 floats", sine}};

}  // namespace
