#include <functional>
#include <memory>
#include <span>

#include "reports.hpp"

namespace {

struct Solver {
  Array<int> state{"state", 4};
  void through_this() const {
    weft::for_each("step", 4, [this](Index i) { state(i) += 1; });
  }
  void by_value() const {
    weft::for_each("step", 4, WEFT_MEMBER_KERNEL(Index i) { state(i) += 1; });
  }
};

struct Model {
  Array<int> out{"out", 5000};
  int factor = 2;
  std::string name = "a name that is too long to lie within the string";
  weft::HostOnly<std::vector<int>> history{std::vector<int>(3, 1)};

  void carries() const {
    weft::for_each(out.size(), WEFT_MEMBER_KERNEL(Index i) { out(i) = factor; });
  }
  void copies() const {
    weft::for_each(
        out.size(), WEFT_MEMBER_KERNEL(Index i) {
          const auto own = history;
          out(i) = factor;
        });
  }
  void uses_history() const {
    weft::for_each(out.size(), WEFT_MEMBER_KERNEL(Index i) { out(i) = (*history)[0]; });
  }
  void reads_through_this() const {
    weft::for_each(out.size(), [this, to = out](Index i) { to(i) = factor; });
  }
};

}  // namespace

TEST_CASE("a device's kernel must capture its arrays by value") {
  const Array<int> x("x", 4);
  const Array<int>* const pointer = &x;
  check_says(report_of([&] { weft::for_each("fill", 1, [&](Index i) { x(i) = 1; }); }),
             {"capture", "'fill'", "item 0 reached element 0 of 'x' (4)", "by value"});
  check_says(report_of([&] { weft::for_each(4, WEFT_KERNEL(Index i) { x(i) = (*pointer)(i); }); }),
             {"capture", "'x'"});
  check_says(report_of([&] { weft::for_each(4, [&](Index i) { x.slice(weft::all)(i) = 1; }); }), {"capture"});
  check_says(report_of([&] { weft::for_each(4, [&](Index i) { x.data()[i] = 1; }); }),
             {"capture", "the data of 'x'"});

  const Solver solver;
  solver.by_value();
  CHECK(total_of(solver.state) == 4);
  check_says(report_of([&] { solver.through_this(); }), {"capture", "'state'"});
}

TEST_CASE("a device's kernel may not reach the host's memory") {
  const Array<int> out("out", 5000);
  std::vector<int> table(5000, 1);
  int scalar = 1;
  const auto report = [&](const auto& value) {
    return report_of([&] { weft::for_each("look up", 5000, WEFT_KERNEL(Index i) { out(i) = value(i); }); });
  };
  const auto reported = [&](const auto& value) {
    check_says(report(value), {"capture fault in kernel 'look up'", "the host's memory", "weft::from_host"});
  };
  for (int launch = 0; launch < 6; ++launch) reported([table](Index i) { return table[i]; });
  reported([part = std::span(table)](Index i) { return part[i]; });
  reported([&scalar](Index) { return scalar; });
  reported([shared = std::make_shared<int>(1)](Index) { return *shared; });
  reported(std::function<int(Index)>([](Index) { return 1; }));
  check_says(report([first = table.data()](Index i) { return i == 4321 ? *first : 0; }),
             {"item 4321 reached"});
  check_says(report_of([&] { weft::reduce(10, 0, weft::plus, [=](Index i) { return table[i]; }); }),
             {"the host's memory"});
  check_says(report_of([&] {
               weft::for_groups<4>(8, [=](weft::Group<4> g) { g.once([&] { out(g.index()) = table[0]; }); });
             }),
             {"group 0 reached the host's memory"});

  const Array<int> on_device(5000), pinned(weft::pinned, 5000);
  check_says(
      report([from = on_device.data(), or_from = pinned.data()](Index i) { return from[i] + or_from[i]; }),
      {"no report"});
  const auto address = reinterpret_cast<std::uintptr_t>(&scalar);
  check_says(report([address](Index) { return static_cast<int>(address % 2); }), {"no report"});
  CHECK(weft::reduce(weft::host(), 10, 0, weft::plus, [=](Index i) { return table[i]; }) == 10);
}

TEST_CASE("a device's kernel may carry what only the host uses") {
  const Model model;
  model.carries();
  model.copies();
  CHECK(total_of(model.out) == 10000);
  check_says(report_of([&] { model.uses_history(); }), {"weft::HostOnly was used on a device"});
  check_says(report_of([&] { model.reads_through_this(); }), {"capture fault", "`this`"});
}

TEST_CASE("the host may not index a device's array") {
  const Array<int> x(weft::device(1), "x", 4);
  check_says(report_of<weft::WrongDevice>([&] { x(2) = 1; }),
             {"device fault in host code", "element 2 of 'x' (4)", "lives on device 1", "to_vector"});
  check_says(report_of<weft::WrongDevice>(
                 [&] { weft::for_each(weft::host(), "peek", 1, [&](Index i) { x(i) = 1; }); }),
             {"device", "'peek'", "item 0", "'x'"});
  check_says(report_of<weft::WrongDevice>(
                 [&] { weft::for_each(weft::device(0), 4, WEFT_KERNEL(Index i) { x(i) = 1; }); }),
             {"device 0", "'x' on device 1"});
}

TEST_CASE("the host waits before it indexes a unified or pinned array") {
  for (const Array<int>& x : {Array<int>(weft::unified, "x", 4), Array<int>(weft::pinned, "x", 4)}) {
    const weft::Queue queue(weft::device(1));
    const auto launch = [&] { weft::for_each(queue, 4, WEFT_KERNEL(Index i) { ++x(i); }); };
    x(0) = 10;
    launch();
    check_says(report_of<weft::WrongDevice>([&] { x(0) = 0; }),
               {"device", "element 0 of 'x' (4)", "weft::wait(array)"});
    check_says(report_of<weft::WrongDevice>(
                   [&] { weft::reduce(weft::host(), 4, 0, weft::plus, [&](Index i) { return x(i); }); }),
               {"weft::wait(array)"});
    weft::wait(x);
    CHECK(x(0) == 11);
    launch();
    queue.wait();
    CHECK(x(0) == 12);
    launch();
    const weft::Event event = queue.record();
    event.wait();
    CHECK(event.done());
    CHECK(x(0) == 13);
    launch();
    CHECK(weft::reduce(queue, 4, 0, weft::plus, WEFT_KERNEL(Index i) { return x(i); }) == 26);
    CHECK(x(0) == 14);
    launch();
    weft::for_each(weft::host(), 4, WEFT_KERNEL(Index i) { ++x(i); });
    CHECK(x(0) == 16);
  }
}

TEST_CASE("reduce has the bits of the CPU's own tree") {
  const auto value = WEFT_KERNEL(Index i) { return 1.0f / static_cast<float>(1 + i * 7919 % 1013); };
  for (const Index count : {1, 33, 512, 4095, 4097, 20000, 600000}) {
    using namespace weft::detail;
    Launch launch(weft::host(), {"plain", SourceLine()});
    auto op = weft::plus;
    const float plain =
        cpu::Backend<serial::Scheduler>::reduce<float>(launch, Box<1>{{0}, {count}}, op, value);
    CHECK(weft::reduce(count, 0.0f, weft::plus, value) == plain);
  }
}

TEST_CASE("wrapped memory must be where it is said to be") {
  std::vector<int> on_host(4);
  const Array<int> on_device(weft::device(1), 4), shared(weft::unified, 4);
  check_says(report_of<weft::WrongDevice>([&] { weft::wrap(weft::device(0), on_host.data(), "v", 4); }),
             {"'v' lives on device 0", "std::vector"});
  check_says(report_of<weft::WrongDevice>([&] { weft::wrap(weft::device(0), on_device.data(), 4); }),
             {"is on device 1"});
  check_says(report_of<weft::WrongDevice>([&] { weft::wrap(weft::host(), on_device.data() + 1, 3); }),
             {"lives on the host"});
  CHECK(total_of(weft::wrap(weft::device(0), shared.data(), 4)) == 0);
}

TEST_CASE("a kernel on a device may not change its captures") {
  const auto counting = [](const Array<int>& out) {
    return [out, next = 0](Index i) mutable { out(i) = ++next; };
  };
  const Array<int> on_device(10), on_host(weft::host(), 10);
  check_says(report_of([&] { weft::for_each("count", 10, counting(on_device)); }),
             {"mutable fault in kernel 'count'"});
  weft::for_each(weft::host(), 10, counting(on_host));
  CHECK(total_of(on_host) == 55);
  weft::for_each(10, [=](Index i) mutable { on_device(i) = 1; });
  CHECK(total_of(on_device) == 10);
}

TEST_CASE("a handle that was made in a kernel ends with its launch, unless that names the host") {
  std::vector<Array<int>> all;
  {
    const Array<int, 2> rows(weft::host(), "rows", 1, 4);
    weft::for_each(1, [rows, &all](Index i) {
      const Array<int> row = rows.slice(i, weft::all);
      all.push_back(row);
    });
  }
  const Array<int>& kept = all[0];
  weft::trim_cache(weft::host());
  check_says(report_of([&] { kept(0) = 1; }), {"handle fault in host code", "inside an earlier kernel"});
  check_says(report_of([&] { weft::to_vector(kept); }), {"handle fault"});
  check_says(report_of([&] { weft::for_each(weft::host(), 4, [=](Index i) { kept(i) = 1; }); }),
             {"handle fault in the kernel"});
}
