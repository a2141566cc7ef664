// <weft/kokkos.hpp> with a Kokkos whose default space is a GPU. It starts only where there is one.
#include <doctest/doctest.h>

#include <weft/kokkos.hpp>

using doctest::Contains;
using weft::Array;
using weft::Index;

TEST_CASE("before Kokkos starts, a View of the host's memory becomes an array on the host") {
  int memory[6] = {};
  const Kokkos::View<int**, Kokkos::LayoutLeft, Kokkos::HostSpace> view(memory, 2, 3);
  const auto array = weft::wrap(view);
  CHECK(array.device().is_host());
  weft::for_each(weft::indices(array), WEFT_KERNEL(int i, int j) { array(i, j) = 10 * i + j; });
  CHECK(memory[5] == 12);
  CHECK(weft::kokkos_queue(Kokkos::DefaultHostExecutionSpace()).device().is_host());
  CHECK_THROWS_WITH_AS(weft::kokkos_view(array), Contains("Kokkos is not running"), weft::Error);
}

TEST_CASE("a View on the GPU is an array there, and the reverse") {
  const Kokkos::View<int**> view("cells", 3, 4);
  const auto cells = weft::wrap(Kokkos::DefaultExecutionSpace(), view);
  static_assert(std::is_same_v<decltype(cells), const Array<int, 2, weft::ColMajor>>);
  CHECK(cells.device() == weft::kokkos_queue().device());
  CHECK(!cells.device().is_host());
  weft::for_each(weft::indices(cells), WEFT_KERNEL(int i, int j) { cells(i, j) = 10 * i + j; });
  CHECK(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), weft::kokkos_view(cells))(2, 3) == 23);
  CHECK_THROWS_AS(weft::kokkos_view(Array<int>(weft::host(), 4)), weft::WrongDevice);
}

TEST_CASE("each library's kernels may capture the other's arrays") {
  const weft::QueueScope scope(weft::kokkos_queue());
  const Kokkos::View<int*> view("from", 64);
  const Array<int> to(64);
  weft::for_each(64, WEFT_KERNEL(int i) { view(i) = i; });
  Kokkos::parallel_for(
      64, KOKKOS_LAMBDA(int i) {
        if (WEFT_ASSERT(view(i) == i, "Kokkos ran ahead of weft")) to.slice(weft::Span{i, 64})(0) = 2 * i;
      });
  CHECK(weft::to_vector(to)[63] == 126);
}

template <class Space>
void check_shared(const Array<int>& own) {
  const Kokkos::View<int*, Space> view("shared", 8);
  const Array<int> wrapped = weft::wrap(view);
  weft::for_each(weft::kokkos_queue(), 8, WEFT_KERNEL(Index i) { wrapped(i) = own(i) = 5; });
  CHECK(weft::kokkos_view<Space>(own)(7) == 5);
  weft::wait(wrapped);
  CHECK(view(7) == 5);
  CHECK_THROWS_WITH_AS(weft::kokkos_view<Space>(Array<int>(8)), Contains("weft::unified"), weft::WrongDevice);
}

TEST_CASE("memory that both sides reach converts both ways") {
  check_shared<Kokkos::SharedSpace>(Array<int>(weft::unified, 8));
  check_shared<Kokkos::SharedHostPinnedSpace>(Array<int>(weft::pinned, 8));
}
