// <weft/kokkos.hpp>: Views as arrays and back.
#include "../../conditional.hpp"

#include <weft/kokkos.hpp>

namespace {

using doctest::Contains;
using weft::Index;
using Part = Kokkos::pair<int, int>;
using HostRange = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
template <class Data, class Layout = Kokkos::LayoutRight>
using HostView = Kokkos::View<Data, Layout, Kokkos::HostSpace>;

// Kokkos's default space may be a GPU.
template <class... Layout, class Array>
auto host_view(const Array& array) {
  return weft::kokkos_view<Layout..., Kokkos::HostSpace>(array);
}

template <class View, class Array>
void check_same_memory(const View& view, const Array& array) {
  CHECK(view.data() == array.data());
  CHECK(view.label() == array.label());
  for (int axis = 0; axis < Array::rank; ++axis) {
    CHECK(view.extent_int(axis) == array.extent(axis));
    CHECK(static_cast<Index>(view.stride(axis)) == array.stride(axis));
  }
}

}  // namespace

TEST_CASE("kernels of both libraries take turns on the same memory") {
  const Index n = 1000;
  // [one-kernel]
  Kokkos::View<double*> x("x", n), y("y", n);
  Kokkos::parallel_for("fill", n, KOKKOS_LAMBDA(Index i) { x(i) = static_cast<double>(i); });

  auto wx = weft::wrap(x), wy = weft::wrap(y);  // the same memory, as weft Arrays
  weft::for_each("axpy", n, WEFT_KERNEL(Index i) { wy(i) += 2 * wx(i); });

  auto result = weft::kokkos_view(wy);  // and as a View again
  double total = 0;
  Kokkos::parallel_reduce("sum", n, KOKKOS_LAMBDA(Index i, double& sum) { sum += result(i); }, total);
  // [/one-kernel]
  CHECK(total == n * (n - 1));
}

TEST_CASE("a wrapped View keeps its layout, strides and label") {
  const HostView<float***> right("right", 3, 4, 5);
  const HostView<int* [7], Kokkos::LayoutLeft> left("left", 6);
  static_assert(std::is_same_v<decltype(weft::wrap(right)), weft::Array<float, 3>>);
  static_assert(std::is_same_v<decltype(weft::wrap(left)), weft::Array<int, 2, weft::ColMajor>>);
  static_assert(std::is_same_v<decltype(weft::wrap(HostView<const int*, Kokkos::LayoutLeft>())),
                               weft::Array<const int>>);
  check_same_memory(right, weft::wrap(right));
  check_same_memory(left, weft::wrap(Kokkos::DefaultHostExecutionSpace(), left));
  CHECK(weft::wrap(right).device().is_host());

  const auto corner = Kokkos::subview(left, Part(1, 4), Part(2, 6));
  check_same_memory(corner, weft::wrap(corner));
  CHECK(&weft::wrap(corner)(2, 3) == &left(3, 5));

  const auto plane = Kokkos::subview(right, Kokkos::ALL, Part(1, 3), 2);
  static_assert(std::is_same_v<decltype(weft::wrap(plane)), weft::Array<float, 2, weft::Strided>>);
  check_same_memory(plane, weft::wrap(plane));
  CHECK(&weft::wrap(plane)(2, 1) == &right(2, 2, 2));
}

TEST_CASE("the View of an array keeps its layout, strides and label") {
  const weft::Array<double, 3> rows(weft::host(), "rows", 3, 4, 5);
  const weft::Array<double, 2, weft::ColMajor> columns(weft::host(), "columns", 6, 7);
  static_assert(
      std::is_same_v<decltype(weft::kokkos_view(rows)), Kokkos::View<double***, Kokkos::LayoutRight>>);
  static_assert(std::is_same_v<decltype(weft::kokkos_view(columns.as_const())),
                               Kokkos::View<const double**, Kokkos::LayoutLeft>>);
  check_same_memory(host_view(rows), rows);
  check_same_memory(weft::kokkos_view<Kokkos::HostSpace>(columns.as_const()), columns);

  const auto padded_columns = columns.slice(weft::Span{1, 4}, weft::Span{2, 6});
  const auto padded_rows = rows.slice(1, weft::all, weft::Span{1, 3});
  const auto strided = rows.slice(weft::all, weft::StepSpan{0, 4, 2}, 1);
  check_same_memory(host_view(padded_columns), padded_columns);
  check_same_memory(host_view(padded_rows), padded_rows);
  check_same_memory(host_view(strided), strided);
  CHECK(&host_view(padded_rows)(3, 1) == &rows(1, 3, 2));
  CHECK(&host_view(strided)(2, 1) == &rows(2, 2, 1));
}

TEST_CASE("gaps that a layout cannot describe are refused, and the remedy works") {
  const weft::Array<double, 3> u(weft::host(), "u", 4, 5, 6);
  const auto interior = u.slice(weft::Span{1, 3}, weft::Span{1, 4}, weft::Span{1, 5});
  CHECK_THROWS_WITH_AS(
      host_view(interior),
      "weft::kokkos_view: 'u' (2 x 3 x 4) has the stride 30 along axis 0, where the View's layout "
      "needs 12. Use kokkos_view<Kokkos::LayoutStride>(a).",
      weft::Error);
  check_same_memory(host_view<Kokkos::LayoutStride>(interior), interior);
  CHECK_THROWS_WITH_AS(host_view<Kokkos::LayoutLeft>(u.slice(0, weft::all, weft::all)),
                       Contains("has the stride 6 along axis 0"), weft::Error);
}

TEST_CASE("empty Views and arrays convert") {
  CHECK(weft::wrap(HostView<int*>()).empty());
  CHECK(weft::wrap(HostView<int**>("none", 3, 0)).extents() == weft::Extents<2>{3, 0});
  CHECK(weft::kokkos_view(weft::Array<int>()).size() == 0);
  CHECK(host_view(weft::Array<int, 2>(weft::host(), 0, 3)).extent(1) == 3);
}

TEST_CASE("an array keeps its View alive") {
  HostView<int*> view("kept", 100);
  view(99) = 7;
  {
    const auto tail = weft::wrap(view).slice(weft::Span{90, 100});
    CHECK(view.use_count() == 2);
  }
  CHECK(view.use_count() == 1);
  const auto array = weft::wrap(view);
  view = {};
  const HostView<int*> other("other", 100);
  CHECK(other.data() != array.data());
  CHECK(array(99) == 7);
}

TEST_CASE("a View keeps its array alive") {
  const auto live = [] { return weft::memory_info(weft::host()).live; };
  const std::size_t before = live();
  {
    const auto tail =
        Kokkos::subview(host_view(weft::Array<int>(weft::host(), "kept", 1000)), Part(990, 1000));
    CHECK(live() >= before + 4000);
    CHECK(tail.label() == "kept");
    Kokkos::parallel_for(HostRange(0, 10), [=](int i) { tail(i) += i; });
    CHECK(tail(9) == 9);
  }
  CHECK(live() == before);
}

TEST_CASE("a queue is shared with an execution space") {
  const Kokkos::View<int*> view("counts", 64);
  const auto counts = weft::wrap(view);
  // [queue]
  weft::QueueScope scope(weft::kokkos_queue());  // weft's work now goes to Kokkos's stream
  for (int step = 0; step < 10; ++step) {
    Kokkos::parallel_for(64, KOKKOS_LAMBDA(int i) { view(i) += 1; });
    weft::for_each(64, WEFT_KERNEL(Index i) { counts(i) *= 2; });
  }
  // [/queue]
  CHECK(weft::to_vector(counts) == std::vector<int>(64, 2046));
}

TEST_CASE_IF("an array beyond the space's reach is refused", !weft::current_device().is_host(), "a device") {
  const weft::Array<int> far(weft::device(0), "far", 8);
  CHECK_THROWS_WITH_AS(weft::kokkos_view<Kokkos::HostSpace>(far), Contains("'far' is on device 0"),
                       weft::WrongDevice);
}

TEST_CASE_IF("the View of a unified array follows the kernels that wrote it",
             !weft::current_device().is_host(), "a device") {
  const weft::Array<int> shared(weft::unified, "shared", 8);
  weft::for_each(weft::device(0), 8, WEFT_KERNEL(Index i) { shared(i) = 5; });
  CHECK(weft::kokkos_view<Kokkos::HostSpace>(shared)(7) == 5);
}
