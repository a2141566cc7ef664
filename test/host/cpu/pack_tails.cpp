// Packs at the edges of memory, and with traps on.
#include <sys/mman.h>
#include <unistd.h>

#include <cfenv>

#include "../../suite/support.hpp"

using weft::Index;
using weft::PackIndex;

namespace {

// A page between two that fault.
class GuardedPage {
 public:
  GuardedPage()
      : pages_(static_cast<char*>(mmap(nullptr, 3 * size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    REQUIRE(mprotect(pages_ + size_, size_, PROT_READ | PROT_WRITE) == 0);
  }
  ~GuardedPage() { munmap(pages_, 3 * size_); }
  GuardedPage(const GuardedPage&) = delete;
  GuardedPage& operator=(const GuardedPage&) = delete;

  template <class T>
  weft::Array<T> array(Index n, bool at_end) const {
    T* const first =
        at_end ? reinterpret_cast<T*>(pages_ + 2 * size_) - n : reinterpret_cast<T*>(pages_ + size_);
    return weft::wrap(weft::host(), first, n);
  }

 private:
  std::size_t size_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  char* pages_;
};

template <class T, int N>
void check_guarded_tails() {
  const GuardedPage from, to;
  for (const bool at_end : {false, true}) {
    for (Index n = 1; n <= 2 * N; ++n) {
      const weft::Array<T> a = from.array<T>(n, at_end), b = to.array<T>(n, at_end);
      for (Index i = 0; i < n; ++i) a(i) = static_cast<T>(i % 20);
      weft::for_packs<N>(weft::host(), n, [=](PackIndex<N> i) {
        const weft::Pack<int, N> backwards = n - 1 - i;
        b(i) = a(i) + weft::load(i > 0, a, i - 1) + weft::load(i < n - 1, a, i + 1);
        weft::store(a(i) > 2, b, i, b(i) + a(backwards));
      });
      for (Index i = 0; i < n; ++i) {
        const T expected = static_cast<T>(a(i) + (i > 0 ? a(i - 1) : 0) + (i < n - 1 ? a(i + 1) : 0) +
                                          (a(i) > 2 ? a(n - 1 - i) : 0));
        REQUIRE(b(i) == expected);
      }
    }
  }
}

}  // namespace

TEST_CASE("every tail stays between its guard pages") {
  check_guarded_tails<float, weft::pack_size<float>>();
  check_guarded_tails<double, 2 * weft::pack_size<double>>();
  check_guarded_tails<double, 2>();
  check_guarded_tails<std::int8_t, 16>();
  check_guarded_tails<std::uint16_t, 4>();
}

TEST_CASE("lanes past the end raise no floating-point exception") {
  const auto a = weft::from_host(std::vector{1.0, 2.0, 4.0}).to(weft::host());
  std::feclearexcept(FE_ALL_EXCEPT);
  weft::for_packs<8>(weft::host(), 3,
                     [=](PackIndex<8> i) { a(i) = 1 / a(i) + weft::sqrt(2.0 - i) / (3.0 - i); });
  CHECK(std::fetestexcept(FE_DIVBYZERO | FE_INVALID) == 0);
  CHECK(a(2) == 0.25);
}
