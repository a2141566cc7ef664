// Captures that a GPU cannot take, one for each macro, which `check` sees refused. Without a macro it
// compiles.
#include <string>
#include <vector>
#include <weft/core.hpp>

using weft::Array;
using Floats = weft::Pack<float, 2>;

struct Uneven {
#ifndef WEFT_DEVICE_PASS
  double on_host;
#endif
  float everywhere;
};

struct Tables {
  std::vector<float> values;
};

// As a Kokkos View: copying it may throw, and the host has work to do when it ends.
struct Counted {
  float value = 0;
  WEFT_FUNCTION Counted(const Counted& other) : value(other.value) {}
  WEFT_FUNCTION ~Counted() { WEFT_ON_DEVICE_ELSE(void(), count_down()); }
  void count_down();
};

struct Inner {
  Array<float> values;
};

template <class Member>
struct Outer {
  Member member;
  Array<double, 2> out;
  WEFT_FUNCTION void operator()(int i) const { out(0, i) = member.values(i); }
};

void launch(Array<float> x, const Floats& pack, const Tables& tables, Uneven uneven, Counted counted,
            weft::HostOnly<std::string> name) {
#if defined(PACK)
  weft::for_packs<2>(x.size(), WEFT_KERNEL(weft::PackIndex<2> i) { x(i) = pack; });
#elif defined(VECTOR)
  weft::for_each(x.size(), WEFT_KERNEL(int i) { x(i) = tables.values[i]; });
#elif defined(UNEVEN)
  weft::for_each(x.size(), WEFT_KERNEL(int i) { x(i) = uneven.everywhere; });
#else
  const Inner inner{weft::from_host(tables.values)};
  const Outer<Inner> nested{inner, Array<double, 2>(1, x.size())};
  weft::for_each(x.size(), nested);
  weft::for_packs<2>(weft::host(), x.size(), [=](weft::PackIndex<2> i) { x(i) = pack; });
  weft::for_each(weft::host(), x.size(), [=](int i) { x(i) = tables.values[i] + uneven.everywhere; });
  weft::for_each(
      x.size(), WEFT_KERNEL(int i) {
        static_cast<void>(name);
        x(i) = counted.value;
      });
#endif
}
