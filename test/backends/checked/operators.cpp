// Operators and comparisons that break their laws.
#include <cmath>
#include <weft/algorithms/scans/by_key.hpp>
#include <weft/algorithms/scans/kernel_scan.hpp>
#include <weft/algorithms/sorts/search.hpp>
#include <weft/algorithms/sorts/sort.hpp>

#include "reports.hpp"

namespace {

// From -1 to 1, in no order.
constexpr auto noise = [](Index i) { return std::sin(static_cast<double>(i * i + 1)); };

template <class Op, class Value>
std::string reduce_report(Index count, const Op& op, const Value& value) {
  return report_of([&] { weft::reduce("total", count, value(0), op, value); });
}

template <class Value>
auto array_of(Index count, const Value& value) {
  std::vector<decltype(value(0))> values;
  for (Index i = 0; i < count; ++i) values.push_back(value(i));
  return weft::from_host(values);
}

}  // namespace

TEST_CASE("a reduction's operator must be associative and commutative") {
  const auto squares = [](double sum, double term) { return sum + term * term; };
  check_says(reduce_report(3, squares, [](Index i) { return static_cast<double>(i + 1); }),
             {"operator fault in kernel 'total'",
              "not associative: op(op(1, 2), 3) gives 14, but op(1, op(2, 3)) gives 122",
              "Compute each term in the kernel"});
  check_says(reduce_report(10000, squares, [](Index) { return 1.0; }), {"not associative"});
  check_says(reduce_report(10000, squares, [](Index i) { return i == 9000 ? 2.0 : 0.0; }),
             {"operator fault"});
  check_says(reduce_report(100, squares, [](Index i) { return 1e-9 * noise(i); }), {"not commutative"});

  const auto index = [](Index i) { return static_cast<int>(i) - 5; };
  check_says(reduce_report(2, weft::minus, index),
             {"not commutative: op(-5, -4) gives -1, but op(-4, -5) gives 1"});
  check_says(
      reduce_report(50, [](int count, int term) { return count + (term > 0); }, index), {"operator fault"});
  check_says(reduce_report(50, [](double a, double b) { return (a + b) / 2; }, noise), {"not associative"});
  check_says(reduce_report(
                 50, [](double a, double b) { return weft::max(a, std::abs(b)); }, noise),
             {"operator fault"});

  using V = weft::Vec<double, 2>;
  check_says(reduce_report(
                 50, [](V a, V b) { return V{a[0] + b[0], a[1] + b[0] * b[0]}; },
                 [](Index i) { return V{noise(i), 0}; }),
             {"op(op(a, b), c) and op(a, op(b, c)) differ"});
  check_says(report_of([&] {
               weft::for_groups<32>(
                   32, WEFT_KERNEL(weft::Group<32> g) { g.reduce(g.per_item(1.0), squares); });
             }),
             {"not associative"});
}

TEST_CASE("rounding, ties and padding break no law") {
  const auto sound = [](const auto& op, const auto& value) {
    check_says(reduce_report(9000, op, value), {"no report"});
  };
  sound([](float a, float b) { return a + b; },
        [](Index i) { return static_cast<float>(noise(i) * std::exp(30 * noise(i + 1))); });
  sound([](double a, double b) { return std::hypot(a, b); }, noise);
  sound([](double a, double b) { return a * b; }, [](Index i) { return 1e-160 * noise(i); });
  sound([](double a, double b) { return a < b ? a : b; },
        [](Index i) { return i % 5 == 0 ? NAN : noise(i); });

  struct Least {
    double value;
    int index;
  };
  sound([](Least a, Least b) { return a.value < b.value ? a : b; },
        [](Index i) { return Least{std::round(noise(i)), static_cast<int>(i)}; });

  struct Compensated {
    float sum, error;
  };
  sound(
      [](Compensated a, Compensated b) {
        const float sum = a.sum + b.sum, part = sum - a.sum;
        return Compensated{sum, a.error + b.error + ((a.sum - (sum - part)) + (b.sum - part))};
      },
      [](Index i) { return Compensated{static_cast<float>(noise(i)), 0}; });

  struct Moments {
    Index count;
    float mean, squares;
  };
  sound(
      [](Moments a, Moments b) {
        const float gap = b.mean - a.mean,
                    share = static_cast<float>(b.count) / static_cast<float>(a.count + b.count);
        return Moments{a.count + b.count, a.mean + gap * share,
                       a.squares + b.squares + gap * gap * share * static_cast<float>(a.count)};
      },
      [](Index i) { return Moments{1, static_cast<float>(1e6 + noise(i)), 0}; });
}

TEST_CASE("a scan's operator must be associative") {
  const Array<int> in = array_of(5, [](Index i) { return static_cast<int>(i + 1); }), out(5), keys(5);
  const auto digits = [](int a, int b) { return 2 * a + b; };
  check_says(report_of([&] { weft::inclusive_scan(in, out, digits); }),
             {"operator fault in inclusive_scan", "not associative"});
  check_says(report_of([&] { weft::reduce_by_key(keys, in, weft::minus); }),
             {"reduce_by_key", "not associative"});
  check_says(report_of([&] {
               weft::scan(
                   5, 0, digits, WEFT_KERNEL(int i) { return i; },
                   WEFT_KERNEL(int i, int before) { out(i) = before; });
             }),
             {"not associative"});
  weft::exclusive_scan(in, out, 0, [](int a, int b) { return b % 2 == 0 ? a : b; }, Array<int>(1));
  CHECK(weft::to_vector(out) == std::vector<int>{0, 1, 1, 3, 3});
}

TEST_CASE("a sort's comparison must be a strict weak order") {
  const auto report = [](const auto& before) {
    return report_of([&] { weft::sort(array_of(3000, noise), before); });
  };
  const auto at_most = [](double a, double b) { return a <= b; };
  check_says(report(at_most),
             {"order fault in kernel 'sort'", "no strict weak order", "before itself", "not as <="});
  check_says(report([](double a, double b) { return a != b; }), {"each before the other"});
  check_says(report([](double a, double b) { return a < b - 1e-3; }),
             {"order fault", "neither after the first"});
  check_says(report([](double a, double b) { return std::round(9 * a) > std::round(9 * b); }), {"no report"});
  check_says(report_of([&] { weft::argsort(array_of(2, noise), at_most); }),
             {"order fault in kernel 'argsort'"});
  check_says(report_of([&] {
               weft::searchsorted(array_of(1, noise), array_of(9, noise), weft::Side::left, at_most);
             }),
             {"order fault in kernel 'searchsorted'"});

  using V = weft::Vec<double, 2>;
  const Array<V> points = array_of(100, [](Index i) { return V{noise(i), noise(i + 100)}; });
  check_says(report_of([&] { weft::sort(points, [](V a, V b) { return a[0] < b[0] && a[1] < b[1]; }); }),
             {"order fault"});
}

TEST_CASE("the operators of teams obey the same laws") {
  const auto squares = [](double sum, double term) { return sum + term * term; };
  const auto launch = [](const auto& kernel) { return report_of([&] { weft::for_each(2, kernel); }); };
  check_says(launch([=](weft::Team team, int) { team.reduce(9, 0.0, squares, noise); }), {"not associative"});
  check_says(launch([=](weft::Team team, int) { team.scan(9, 0.0, squares, noise, [](int, double) {}); }),
             {"not associative"});
  check_says(report_of([&] { weft::reduce(9, 0.0, squares, [](weft::Team, int i) { return noise(i); }); }),
             {"not associative"});
}
