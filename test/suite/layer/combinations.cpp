// Every algorithm and form of launch, in every place and on every kind of array and range.
#include <weft/linalg.hpp>
#include <weft/ode.hpp>
#include <weft/weft.hpp>

#include "../support.hpp"

namespace combinations {

using support::contains;
using support::message_of;
using weft::Array;
using weft::Axis;
using weft::Device;
using weft::Index;
using weft::to_vector;
using Values = std::vector<Index>;

// The kinds of array. Each makes one that starts at `first` along every axis.
struct Plain {
  static constexpr Index first = 0;
  template <class T, int Rank>
  static auto like(const Array<T, Rank>& array) {
    return array;
  }
};

struct WithGaps {
  static constexpr Index first = 0;
  template <class T, int Rank>
  static auto like(const Array<T, Rank>& array) {
    const Index rows = array.extent(0), columns = array.extent(Rank - 1);
    Array<T, Rank, weft::Strided> result;
    if constexpr (Rank == 1) {
      result = Array<T, 2>(array.device(), rows, 2).slice(weft::all, 1);
    } else {
      result = Array<T, 3, weft::ColMajor>(array.device(), 2, rows, columns).slice(1, weft::all, weft::all);
    }
    weft::copy(result, array);
    return result;
  }
};

struct WithOrigin {
  static constexpr Index first = -2;
  template <class T, int Rank>
  static auto like(const Array<T, Rank>& array) {
    weft::Extents<Rank> origin;
    for (Index& index : origin.values) index = first;
    return weft::with_origin(array, origin);
  }
};

template <class Kind>
struct Maker {
  Device device;

  auto operator()(const Values& values) const { return Kind::like(weft::from_host(values, device)); }
  template <class T = Index>
  auto table(const std::vector<T>& values, Index rows) const {
    return Kind::like(weft::from_host(values, device, rows, static_cast<Index>(values.size()) / rows));
  }
  // Positions from 0, as this kind's indices.
  static Values indices(Values positions) {
    for (Index& position : positions) position += Kind::first;
    return positions;
  }
  // A result's values, which must have this kind's indices.
  template <class A>
  auto kept(const A& result) const {
    for (int axis = 0; axis < A::rank; ++axis) CHECK(weft::indices(result).begin(axis) == Kind::first);
    CHECK(result.device() == device);
    return to_vector(result);
  }
};

template <class Kind, class... Where>
void store(const Maker<Kind>& make, const Where&... where) {
  const auto a = make({0, 0, 0}), b = make({1, 2, 3});
  weft::fill(where..., a, {7});
  weft::assign(where..., a, a + b);
  CHECK(make.kept(weft::eval(where..., a + b)) == Values{9, 11, 13});
  weft::copy(where..., b, a);
  CHECK(to_vector(b) == Values{8, 9, 10});
  weft::iota(where..., a, 4);
  CHECK(to_vector(a) == Values{4, 5, 6});
  CHECK(make.kept(weft::transpose(where..., make.table({1, 2, 3, 4, 5, 6}, 2))) == Values{1, 4, 2, 5, 3, 6});

  const auto numbers = make.table(std::vector<double>(6), 2);
  weft::Random random(1, 2, 3);
  weft::fill_uniform(where..., numbers, {1, 2, 3});
  CHECK(to_vector(numbers)[0] == random.uniform<double>());
  weft::fill_normal(where..., numbers, {1, 2}, 5.0, 0.0);
  CHECK(to_vector(numbers) == std::vector<double>(6, 5));
}

template <class Kind, class... Where>
void reduce(const Maker<Kind>& make, const Where&... where) {
  const auto a = make({3, 1, 2}), one = make({0}), two = make({0, 0});
  const auto table = make.table({3, 1, 2, 4, 6, 0}, 2);
  CHECK(weft::sum(where..., a) == 6);
  CHECK(weft::argmin(where..., a) == Kind::first + 1);
  CHECK(weft::together(where..., weft::sum_of(a), weft::argmin_of(a)).template get<1>() == Kind::first + 1);
  weft::sum(where..., a, one);
  CHECK(to_vector(one) == Values{6});
  CHECK(make.kept(weft::sum(where..., table, Axis{0})) == Values{7, 7, 2});
  weft::argmin(where..., table, Axis{1}, two);
  CHECK(to_vector(two) == make.indices({1, 2}));
  weft::histogram(where..., a, 2, 0, 4, two);
  CHECK(to_vector(two) == Values{1, 2});
}

template <class Kind, class... Where>
void follow_indices(const Maker<Kind>& make, const Where&... where) {
  const auto a = make({10, 20, 30}), chosen = make(make.indices({2, 0, 2, 1}));
  CHECK(make.kept(weft::gather(where..., a, chosen)) == Values{30, 10, 30, 20});
  CHECK(make.kept(weft::gather(where..., make.table({1, 2, 3, 4, 5, 6}, 3), chosen)) ==
        Values{5, 6, 1, 2, 5, 6, 3, 4});
  weft::scatter_add(where..., a, chosen, make({1, 2, 3, 4}));
  CHECK(to_vector(a) == Values{12, 24, 34});
}

template <class Kind, class... Where>
void scan(const Maker<Kind>& make, const Where&... where) {
  const auto keys = make({1, 1, 2, 2}), a = make({3, 0, 4, 1}), out = make({0, 0, 0, 0}), total = make({0});
  weft::inclusive_scan(where..., a, out, total);
  CHECK((to_vector(out) == Values{3, 3, 7, 8} && to_vector(total) == Values{8}));
  CHECK(weft::exclusive_scan(where..., a + keys, out, {}, weft::with_total) == 14);
  weft::inclusive_scan_by_key(where..., keys, a, out);
  CHECK(to_vector(out) == Values{3, 3, 4, 5});
  weft::exclusive_scan_by_key(where..., keys, a, out, {1});
  CHECK(to_vector(out) == Values{1, 4, 1, 5});
  CHECK(to_vector(weft::reduce_by_key(where..., keys, a).values) == Values{3, 5});
  CHECK(to_vector(weft::copy_if(where..., keys, a)) == Values{1, 2, 2});
  CHECK(weft::unique(where..., keys, out) == 2);
}

template <class Kind, class... Where>
void sort(const Maker<Kind>& make, const Where&... where) {
  const auto keys = make({30, 10, 20}), values = make({1, 2, 3});
  CHECK(make.kept(weft::argsort(where..., keys)) == make.indices({1, 2, 0}));
  weft::sort_by_key(where..., keys, values);
  CHECK(to_vector(values) == Values{2, 3, 1});
  CHECK(make.kept(weft::searchsorted(where..., keys, make({5, 20, 31}))) == make.indices({0, 1, 3}));
  weft::sort(where..., values);
  CHECK(to_vector(values) == Values{1, 2, 3});
}

struct Decay {
  WEFT_INLINE double operator()(double u, Index rate, double /*t*/) const {
    return -static_cast<double>(rate) * u;
  }
};

template <class Kind, class... Where>
void solve(const Maker<Kind>& make, const Where&... where) {
  const auto a = make.table(std::vector{1.0, 2.0, 3.0, 4.0}, 2);
  CHECK(make.kept(weft::matmul(where..., a, a)) == std::vector{7.0, 10.0, 15.0, 22.0});
  const auto solution = weft::ode::solve(where..., Decay{}, 1.0, make({0, 1}));
  CHECK(weft::value_at(solution.states, Kind::first + 1, 0) == doctest::Approx(std::exp(-1.0)).epsilon(1e-3));
  CHECK(make.kept(solution.reached) == std::vector{1.0, 1.0});
}

template <class Sums>
struct Deposit {
  Sums sums;
  Index first;
  template <class I>
  WEFT_INLINE void operator()(I item) const {
    sums(first + item % 2, first + 1) += item;
    sums(first, first) += item - 1;
    sums(first + item / 5, first + 2) -= 1;
  }
};

template <class Kind, class... Where>
void scatter(const Maker<Kind>& make, const Where&... where) {
  const auto grid = make.table(Values(6), 2);
  const weft::Scatter sums(grid);
  const Deposit<weft::Scatter<Index, 2, typename decltype(grid)::layout>> deposit{
      weft::Scatter<Index, 2, typename decltype(grid)::layout>(grid, 0), Kind::first};
  weft::for_each(where..., 7, deposit);
  weft::for_packs<4>(where..., 7, Deposit<decltype(sums)>{sums, Kind::first});
  CHECK(make.kept(sums.grid()) == Values{28, 24, -10, 0, 18, -4});
}

template <class Kind, class... Where>
void run_all(Device device, const Where&... where) {
  for (const auto run :
       {store<Kind, Where...>, reduce<Kind, Where...>, follow_indices<Kind, Where...>, scan<Kind, Where...>,
        sort<Kind, Where...>, solve<Kind, Where...>, scatter<Kind, Where...>}) {
    run({device}, where...);
  }
}

TEST_CASE_TEMPLATE("every algorithm runs in every place", Kind, Plain, WithGaps, WithOrigin) {
  const Device device = weft::current_device();
  run_all<Kind>(device);
  run_all<Kind>(device, device);
  run_all<Kind>(device, weft::Queue());
  run_all<Kind>(weft::host(), weft::host());
}

// The kernels of the launches, for an array or a list of them.
template <class A, bool Reads>
struct Visit {
  A cells;

  template <class First, class... Rest>
  WEFT_INLINE auto operator()(First first, Rest... rest) const {
    if constexpr (std::is_same_v<A, weft::ArrayList<Array<Index>>>) {
      return visit(cells(first), rest...);
    } else {
      return visit(cells, first, rest...);
    }
  }

  template <class One, class... Indices>
  WEFT_INLINE static auto visit(const One& array, Indices... at) {
    if constexpr (Reads) {
      return array(at...) + 0;
    } else {
      array(at...) += 1;
    }
  }
};

// The same by a team, whose kernel must spell its parameters out.
template <class A, bool Reads, class... Indices>
struct VisitInTeam {
  Visit<A, Reads> visit;
  WEFT_FUNCTION auto operator()(weft::Team team, Indices... at) const {
    return team.once([&] { return visit(at...); });
  }
};

template <class A>
struct AddBefore {
  A cells;
  WEFT_INLINE void operator()(Index i, Index before) const { cells(i) += before; }
};

template <class A>
struct BumpInGroup {
  A cells;
  WEFT_FUNCTION void operator()(weft::Group<4> group) const {
    group.each([&](const weft::Item<4>& item) {
      if (item.inside()) cells(item.global(0)) += 1;
    });
  }
};

struct Halve {
  WEFT_INLINE bool operator()(Index& state) const { return (state /= 2) > 1; }
};

// The range covers six cells of 0. The result goes to an array of one element.
template <class Items, class A, class Result, class... Where>
void launch_over(const Items& range, const A& cells, const Result& result, const Where&... where) {
  const Visit<A, false> bump{cells};
  const Visit<A, true> read{cells};
  weft::for_each(where..., range, bump);
  CHECK(weft::reduce(where..., range, Index{0}, weft::plus, read) == 6);
  weft::for_packs<4>(where..., "packs", range, bump);
  CHECK(weft::reduce_packs<4>(where..., range, Index{0}, weft::plus, read) == 12);
  weft::reduce_into(where..., result, range, 1, weft::plus, read);
  CHECK(to_vector(result) == Values{13});
  weft::reduce_packs_into<4>(where..., result, "packs", range, 2, weft::plus, read);
  CHECK(to_vector(result) == Values{14});
}

// The same, and then the forms that take one axis.
template <class Items, class A, class... Where>
void launch_along(const Items& range, const A& cells, const A& result, const Where&... where) {
  launch_over(range, cells, result, where...);
  const Visit<A, true> read{cells};
  weft::for_groups<4>(where..., range, BumpInGroup<A>{cells});
  weft::for_lanes(where..., range, read, Halve{}, AddBefore<A>{cells});
  weft::scan_into(where..., result, range, 0, weft::plus, read, AddBefore<A>{cells});
  CHECK((to_vector(cells) == Values{4, 8, 12, 16, 20, 24} && to_vector(result) == Values{24}));
}

// The range covers six cells of 0.
template <class... Indices, class Items, class A, class... Where>
void launch_teams(const Items& range, const A& cells, const Where&... where) {
  weft::for_each(where..., range, VisitInTeam<A, false, Indices...>{{cells}});
  CHECK(weft::reduce(where..., range, Index{0}, weft::plus, VisitInTeam<A, true, Indices...>{{cells}}) == 6);
}

template <class... Where>
void launch_all(Device device, const Where&... where) {
  const Maker<Plain> plain{device};
  const Maker<WithGaps> with_gaps{device};
  const Maker<WithOrigin> with_origin{device};
  const auto line = with_origin(Values(6));
  const weft::ArrayList list(std::vector{plain(Values(1)), plain(Values(5))});
  launch_along(weft::Range<1>(6), plain(Values(6)), plain({0}), where...);
  launch_along(weft::indices(line), line, with_origin({0}), where...);
  launch_over(weft::with_blocks<64>(6), plain(Values(6)), plain({0}), where...);
  launch_over(weft::Range<2, weft::ColMajor>(2, 3), with_gaps.table(Values(6), 2), with_gaps({0}), where...);
  launch_over(weft::indices(list), list, plain({0}), where...);
  launch_teams<Index>(weft::with_team_size(weft::indices(line), 4), with_origin(Values(6)), where...);
  launch_teams<int, int>(weft::Range<2, weft::ColMajor>(2, 3), with_gaps.table(Values(6), 2), where...);
}

TEST_CASE("every form of launch runs in every place, over every kind of range") {
  const Device device = weft::current_device();
  launch_all(device);
  launch_all(device, device);
  launch_all(device, weft::Queue());
  launch_all(weft::host(), weft::host());
}

TEST_CASE("arrays that meet in an algorithm have the same indices") {
  const auto a = weft::from_host(Values{0, 1, 1}, "a");
  const auto b = weft::with_origin(weft::from_host(Values{1, 2, 3}, "b"), 1);
  const auto table = weft::with_origin(Array<double, 2>("table", 3, 3), 0, 1);
  const auto refused = [](const auto& call) {
    CHECK(contains(message_of<weft::ShapeMismatch>(call), "indices"));
  };
  refused([&] { weft::inclusive_scan(a, b); });
  refused([&] { weft::reduce_by_key(a, b); });
  refused([&] { weft::copy_if(a, b); });
  refused([&] { weft::sort_by_key(a, b); });
  refused([&] { weft::argsort(b, a); });
  refused([&] { weft::searchsorted(a, b, a); });
  refused([&] { weft::gather(a, a, b); });
  refused([&] { weft::scatter_add(a, a, b); });
  refused([&] { weft::sum(table, Axis{0}, Array<double>(3)); });
  refused([&] { weft::transpose(table, table); });
  refused([&] { weft::matmul(table, table); });
  CHECK(contains(message_of<weft::KernelFault>([&] { weft::wait(weft::gather(b, a)); }), "'b' (1..3)"));
}

TEST_CASE_IF("an algorithm that is sent to the host refuses a device's array", support::on_device(),
             "a device") {
  const Array<Index> a("a", 3);
  CHECK(contains(message_of<weft::WrongDevice>([&] { weft::sum(weft::host(), a); }), "'a'"));
  CHECK(contains(message_of<weft::WrongDevice>([&] { weft::sort(Device(weft::host()), a); }), "'a'"));
}

TEST_CASE("an algorithm on the host takes any callable") {
  const auto a = weft::from_host(Values{1, 3, 2}, weft::host());
  const Values weights{0, 5, 1, 3};
  const auto weight = [&](Index k) { return weights[k]; };
  weft::sort(weft::host(), a, [&](Index x, Index y) { return weight(x) < weight(y); });
  CHECK(to_vector(a) == Values{2, 3, 1});
  CHECK(weft::sum(weft::host(), weft::map(weight, a)) == 9);
}

}  // namespace combinations
