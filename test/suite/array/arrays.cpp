#include <array>
#include <span>
#include <sstream>

#include "../support.hpp"

using support::contains;
using support::counting;
using support::message_of;
using weft::Array;
using weft::Index;
using weft::Span;

namespace {

// Made before main and destroyed after it.
Array<int> at_namespace_scope;

template <class A>
std::string printed(const A& array) {
  std::ostringstream text;
  text << array;
  return text.str();
}

struct Particle {
  double position[3];
  char kind;
};

}  // namespace

TEST_CASE("a new array is zero, even in memory that another has used") {
  for (const Index n : {1, 1000, 1'100'000}) {
    weft::from_host(std::vector<int>(n, 7));
    const Array<int> a("a", n);
    CHECK(weft::to_vector(a) == std::vector<int>(n));
    CHECK(a.label() == "a");
    CHECK(a.device() == weft::current_device());
    CHECK(reinterpret_cast<std::uintptr_t>(a.data()) % 128 == 0);
  }
}

TEST_CASE("default and empty arrays") {
  const Array<float, 2> none;
  CHECK(none.size() == 0);
  CHECK(weft::to_vector(none).empty());
  const Array<float, 2> flat("flat", 5, 0);
  CHECK(flat.extent(0) == 5);
  CHECK(flat.to(weft::host()).empty());
  CHECK(flat.slice(Span{1, 3}, weft::all).extent(0) == 2);
  CHECK(printed(flat) == "[]");
}

TEST_CASE("a copy shares the memory and the last handle frees it") {
  const std::size_t before = weft::memory_info().live;
  {
    Array<const double> survivor;
    {
      const auto a = weft::from_host(counting<double>(100));
      survivor = a.slice(Span{10, 13});
    }
    CHECK(weft::memory_info().live == before + 800);
    CHECK(weft::to_vector(survivor) == std::vector<double>{10, 11, 12});
  }
  CHECK(weft::memory_info().live == before);
}

TEST_CASE("an array at namespace scope can be filled later") {
  at_namespace_scope = weft::from_host({4, 5});
  CHECK(weft::to_vector(at_namespace_scope) == std::vector{4, 5});
}

TEST_CASE("layouts fix the strides, and offsets are 64-bit") {
  CHECK(Array<char, 3>(2, 3, 4).strides() == weft::Extents{12, 4, 1});
  CHECK(Array<char, 3, weft::ColMajor>(2, 3, 4).strides() == weft::Extents{1, 2, 6});
  CHECK(Array<char, 6, weft::Strided>(1, 2, 3, 1, 2, 3).stride(1) == 18);
  char first = 0;
  CHECK(weft::wrap(weft::host(), &first, 4096, 33, 32768).offset(4095, 32, 32767) == 4429185023);
}

TEST_CASE("bad extents are refused before anything is allocated") {
  const std::size_t misses = weft::pool_statistics().misses;
  const std::string negative = message_of([] { Array<float, 2>("u", 3, -1); });
  CHECK(contains(negative, "'u' cannot have the extents 3 x -1"));
  CHECK(contains(negative, "negative"));
  CHECK(contains(message_of([] { Array<char, 2>(Index{1} << 32, Index{1} << 32); }), "overflows"));
  CHECK(contains(message_of([] { Array<double>(Index{1} << 61); }), "overflows"));
  CHECK(weft::pool_statistics().misses == misses);
}

TEST_CASE("slices") {
  const auto u = weft::from_host(counting<int>(20), "u", 4, 5);
  const auto row = u.slice(2, weft::all);
  const auto column = u.slice(weft::all, 3);
  const auto block = u.slice(Span{1, 3}, Span{2, 4});
  static_assert(std::is_same_v<decltype(row), const Array<int>>);
  static_assert(std::is_same_v<decltype(column), const Array<int, 1, weft::Strided>>);
  static_assert(std::is_same_v<decltype(block), const Array<int, 2>>);
  CHECK(weft::to_vector(row) == counting(5, 10));
  CHECK(weft::to_vector(column) == std::vector{3, 8, 13, 18});
  CHECK(weft::to_vector(block) == std::vector{7, 8, 12, 13});
  CHECK(weft::to_vector(row.slice(weft::StepSpan{0, 5, 2})) == std::vector{10, 12, 14});
  CHECK_FALSE(block.is_contiguous());
  CHECK(row.slice(Span{5, 5}).empty());

  CHECK(contains(message_of([&] { u.slice(4, weft::all); }),
                 "slice of 'u': index 4 is out of bounds on axis 0"));
  CHECK(contains(message_of([&] { u.slice(0, Span{2, 6}); }),
                 "from 2 to 6 is out of bounds on axis 1, whose extent is 5"));
  CHECK(contains(message_of([&] { row.slice(Span{3, 2}); }), "begin <= end"));
  CHECK(contains(message_of([&] { row.slice(weft::StepSpan{0, 2, 0}); }), "step"));
}

TEST_CASE("copies between any layouts, slices and devices") {
  // The larger shape takes several tiles on the host.
  for (const weft::Extents<3> shape : {weft::Extents{3, 4, 5}, weft::Extents{2, 37, 70}}) {
    const std::vector<int> values = counting<int>(shape.product());
    std::vector<weft::Device> devices{weft::host()};
    for (int k = 0; k < weft::device_count() && k < 2; ++k) devices.push_back(weft::device(k));
    for (const weft::Device source : devices) {
      for (const weft::Device target : devices) {
        const Array<int, 3, weft::ColMajor> columns(source, shape);
        weft::copy(columns, weft::from_host(values, target, shape));
        const Array<int, 3> wide(target, shape[0], shape[1] + 1, 2 * shape[2]);
        const auto gaps = wide.slice(weft::all, Span{1, shape[1] + 1}, weft::StepSpan{0, 2 * shape[2], 2});
        weft::copy(gaps, columns);
        CHECK(weft::to_vector(gaps) == values);
        CHECK(weft::to_vector(wide.slice(1, 0, weft::all)) == std::vector<int>(2 * shape[2]));
        const Array<int, 3> wider(source, shape[0], shape[1], shape[2] + 3);
        const auto other_gaps = wider.slice(weft::all, weft::all, Span{0, shape[2]});
        weft::copy(other_gaps, gaps);
        CHECK(weft::to_vector(other_gaps.to(target)) == values);
      }
    }
  }
}

TEST_CASE("a copy of part of each row moves no more, whatever the words that fit it") {
  const auto from = weft::from_host(support::counting<std::int16_t>(96), 3, 32);
  for (const weft::Span part : {weft::Span{0, 16}, {8, 24}, {4, 20}, {0, 12}, {1, 17}}) {
    const Array<std::int16_t, 2> to(3, 32);
    weft::copy(to.slice(weft::all, part), from.slice(weft::all, part));
    std::vector<std::int16_t> expected = support::counting<std::int16_t>(96);
    for (std::int16_t& value : expected)
      value = value % 32 >= part.begin && value % 32 < part.end ? value : std::int16_t{0};
    CHECK(weft::to_vector(to) == expected);
  }
}

TEST_CASE("a transfer longer than the staging blocks") {
  const std::vector<int> values = counting<int>(2'500'001);
  CHECK(weft::to_vector(weft::from_host(values)) == values);
}

TEST_CASE("a copy reads all before it writes, and checks the extents") {
  const auto a = weft::from_host(counting<int>(6), "a");
  weft::copy(a.slice(Span{1, 6}), a.slice(Span{0, 5}));
  CHECK(weft::to_vector(a) == std::vector{0, 0, 1, 2, 3, 4});
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { weft::copy(a, Array<int>("b", 5)); }),
                 "'b' (5) into 'a' (6)"));
  CHECK(contains(message_of<weft::ShapeMismatch>([] { weft::from_host(counting<int>(5), "u", 2, 3); }),
                 "5 values"));
}

TEST_CASE("resize keeps what fits, and other handles keep the old memory") {
  auto u = weft::from_host(counting<int>(6, 1), "u", 2, 3);
  const auto old = u;
  weft::resize(u, 3, 2);
  CHECK(weft::to_vector(u) == std::vector{1, 2, 4, 5, 0, 0});
  CHECK(u.label() == "u");
  CHECK(weft::to_vector(old) == counting(6, 1));
  CHECK_THROWS_AS(weft::resize(u, -1, 2), weft::Error);
  CHECK(u.extent(0) == 3);

  Array<Particle> particles;
  weft::resize(particles, 2);
  CHECK(weft::to_vector(particles)[1].kind == 0);
}

TEST_CASE("wrap uses the caller's memory") {
  std::vector<int> values = counting<int>(6);
  const auto columns = weft::wrap<weft::ColMajor>(weft::host(), values.data(), 2, 3);
  CHECK(columns(1, 2) == 5);
  CHECK(columns(0, 1) == 2);
  weft::wrap(values)(0) = 9;
  CHECK(values[0] == 9);
  const auto view = weft::wrap(std::span<const int>(values));
  static_assert(std::is_same_v<decltype(view), const Array<const int>>);
  CHECK(weft::to_vector(weft::wrap_strided(weft::host(), values.data(), weft::Extents{2}, {3})) ==
        std::vector{9, 3});

  const auto owner = weft::from_host(values);
  CHECK(weft::to_vector(weft::wrap(owner.device(), owner.data() + 1, 2)) == std::vector{1, 2});
  CHECK(
      contains(message_of([] { weft::wrap(weft::host(), static_cast<int*>(nullptr), 3); }), "null pointer"));
}

TEST_CASE("bools travel") {
  const std::vector<bool> values{true, false, true};
  CHECK(weft::to_vector(weft::from_host(values)) == values);
}

TEST_CASE("printing") {
  CHECK(printed(weft::from_host({1.5, -2.0})) == "[1.5, -2]");
  CHECK(printed(weft::from_host(counting<std::int8_t>(4, 8), 2, 2)) == "[[ 8,  9],\n [10, 11]]");
  CHECK(printed(weft::from_host(counting<int>(4), 2, 1, 2)) == "[[[0, 1]],\n\n [[2, 3]]]");
  CHECK(printed(weft::from_host(counting<int>(2000))) == "[0, 1, 2, ..., 1997, 1998, 1999]");
  const std::string corners = printed(weft::from_host(counting<int>(10000), 100, 100));
  CHECK(corners.starts_with("[[   0,    1,    2, ...,   97,   98,   99],\n"));
  CHECK(contains(corners, " 299],\n ...,\n [9700, "));
  CHECK(corners.ends_with("9999]]"));
}
