#include <cmath>

#include "../../../backends/cpu/loops/order.hpp"
#include "../../suite/support.hpp"

using weft::Index;

namespace {

// While it lives, large launches read along one stream or several as told, whatever the processor.
class Streams {
 public:
  explicit Streams(bool several) { weft::detail::cpu::likes_several_streams() = several; }
  ~Streams() { weft::detail::cpu::likes_several_streams() = outer_; }
  Streams(const Streams&) = delete;
  Streams& operator=(const Streams&) = delete;

 private:
  bool outer_ = weft::detail::cpu::likes_several_streams();
};

#ifdef __OPTIMIZE__
constexpr bool is_optimised = true;
#else
constexpr bool is_optimised = false;
#endif

}  // namespace

TEST_CASE_IF("reduce counts past 2^31 and 2^32", is_optimised, "an optimised build") {
  for (const Index n : {(Index{1} << 31) - 1, (Index{1} << 32) + 5}) {
    CHECK(weft::reduce(weft::host(), n, Index{0}, weft::max, [](Index i) { return i; }) == n - 1);
  }
}

TEST_CASE("a launch so large that each thread takes turns at several places runs every item once") {
  const Streams streams(true);
  for (const auto shape : {weft::Extents{1, 2'100'007}, {{700'001, 3}}, {{8300, 253}}, {{1031, 2051}}}) {
    const weft::Array<int, 2> u(weft::host(), shape);
    const auto flat = weft::wrap(weft::host(), u.data(), u.size());
    weft::for_each(weft::indices(u), WEFT_KERNEL(Index i, Index j) { u(i, j) += 1; });
    weft::for_each(flat.size(), WEFT_KERNEL(Index i) { flat(i) += 2; });
    CHECK(weft::to_vector(u) == std::vector<int>(u.size(), 3));
  }
}

TEST_CASE("a large reduction has the same bits along one stream as along several") {
  const weft::Array<float> x(weft::host(), 2'100'007);
  weft::for_each(x.size(), WEFT_KERNEL(Index i) { x(i) = 1 / static_cast<float>(1 + i % 1009); });
  const auto sum_along = [&](bool several) {
    const Streams streams(several);
    return weft::reduce(weft::host(), x.size(), 0.0F, weft::plus, [x](Index i) { return x(i); });
  };
  double exact = 0;
  for (const float value : weft::to_vector(x)) exact += value;
  CHECK(sum_along(true) == sum_along(false));
  CHECK(std::abs(sum_along(true) / exact - 1) < 1e-6);
}

TEST_CASE("a launch inside another gets its whole result") {
  const weft::Array<Index> sums(weft::host(), 8);
  weft::for_each(weft::host(), 8, [&](Index k) {
    sums(k) = weft::reduce(weft::host(), 100'000, k, weft::plus, [](Index i) { return i; });
  });
  CHECK(weft::to_vector(sums) == support::counting<Index>(8, 4'999'950'000));
}

TEST_CASE("a launch whose planes are cut into strips runs every item once") {
  for (const auto shape :
       {weft::Extents{35, 301, 257}, {{3, 100, 8001}}, {{33, 30'001, 3}}, {{1, 2000, 1100}}}) {
    const weft::Array<char, 3> u(weft::host(), shape);
    for (const bool several : {false, true}) {
      const Streams streams(several);
      weft::for_each(weft::indices(u), WEFT_KERNEL(Index i, Index j, Index k) { ++u(i, j, k); });
    }
    CHECK(weft::to_vector(u) == std::vector<char>(u.size(), 2));
  }
}
