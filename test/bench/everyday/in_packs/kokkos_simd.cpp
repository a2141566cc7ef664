// Three kernels of ../inner_loops.cpp in the SIMD types of Kokkos.
#ifdef BENCH_HAS_KOKKOS
#include <Kokkos_Core.hpp>
#endif

#if defined(BENCH_HAS_KOKKOS) && KOKKOS_VERSION >= 40600 && KOKKOS_VERSION < 40700
#include <Kokkos_SIMD.hpp>

#include "../inner_loops.hpp"
#include "vectors.hpp"

namespace EVERYDAY_NAMESPACE {
namespace {

namespace simd = Kokkos::Experimental;
using by_hand::start;

#ifdef KOKKOS_ARCH_AVX512XEON
using Floats = simd::basic_simd<float, simd::simd_abi::avx512_fixed_size<16>>;
#elif defined(KOKKOS_ARCH_AVX2)
using Floats = simd::basic_simd<float, simd::simd_abi::avx2_fixed_size<8>>;
#else
using Floats = simd::simd<float>;
#endif
using Doubles = simd::simd<double>;
constexpr long floats = Floats::size(), doubles = Doubles::size();

template <class Vector, class T>
[[gnu::always_inline]] inline Vector load(const T* from) {
  Vector vector;
  vector.copy_from(from, simd::simd_flag_default);
  return vector;
}

void filter(const Filter& d) {
  const float *weights = d.weights.data(), *signal = d.signal.data();
  float* out = d.out.data();
  const long n = d.n, taps = d.taps;
  Kokkos::parallel_for((n + floats - 1) / floats, [=](long vector) {
    const long i = start(vector * floats, floats, n);
    Floats sum(0.0F);
    for (long k = 0; k < taps; ++k) sum += Floats(weights[k]) * load<Floats>(signal + i + k);
    sum.copy_to(out + i, simd::simd_flag_default);
  });
}

void gravity(const Gravity& d) {
  const float *x = d.x.data(), *y = d.y.data(), *z = d.z.data(), *mass = d.mass.data();
  float* out = d.out.data();
  const long n = d.n;
  Kokkos::parallel_for((n + floats - 1) / floats, [=](long vector) {
    const long i = start(vector * floats, floats, n);
    const auto own_x = load<Floats>(x + i), own_y = load<Floats>(y + i), own_z = load<Floats>(z + i);
    Floats ax(0.0F), ay(0.0F), az(0.0F);
    for (long j = 0; j < n; ++j) {
      const Floats dx = Floats(x[j]) - own_x, dy = Floats(y[j]) - own_y, dz = Floats(z[j]) - own_z;
      const Floats r2 = Floats(0.01F) + dx * dx + dy * dy + dz * dz;
      const Floats pull = Floats(mass[j]) / (r2 * Kokkos::sqrt(r2));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    ax.copy_to(out + i, simd::simd_flag_default);
    ay.copy_to(out + n + i, simd::simd_flag_default);
    az.copy_to(out + 2 * n + i, simd::simd_flag_default);
  });
}

void matrix_product(const MatrixProduct& d) {
  const double *a = d.a.data(), *b = d.b.data();
  double* out = d.out.data();
  const long n = d.n;
  Kokkos::parallel_for(n, [=](long i) {
    for (long first = 0; first < n; first += doubles) {
      const long j = start(first, doubles, n);
      Doubles sum(0.0);
      for (long k = 0; k < n; ++k) sum += Doubles(a[i * n + k]) * load<Doubles>(b + k * n + j);
      sum.copy_to(out + i * n + j, simd::simd_flag_default);
    }
  });
}

const everyday::Registration kokkos_simd_recipes{
    "Kokkos SIMD/packs",
    {{"filter", "", workload_of<Filter, filter>},
     {"gravity", "", workload_of<Gravity, gravity>},
     {"matrix-product", "", workload_of<MatrixProduct, matrix_product>}}};

}  // namespace
}  // namespace EVERYDAY_NAMESPACE
#endif
