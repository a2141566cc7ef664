#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

#include "reports.hpp"

using weft::Reach;

namespace {

void smooth(const char* label, const Array<int, 2>& to, const Array<int, 2>& from, Index by) {
  weft::for_each(
      label, weft::Range({0, 3}, {4, 7}), WEFT_KERNEL(Index i, Index j) { to(i, j) = from(i, j - by) + 1; });
}

struct Cell {
  double mass, x, v;
  std::uint8_t kind, alive;
};

// Hides from the checks which of a kernel's accesses is which.
[[gnu::noinline]] double& through(const Array<double>& array, Index i) { return array(i); }

// The report on two steps over arrays of zeros, in which no write changes anything.
template <class T, class Step>
std::string report_on_zeros(Index reach, const Step& step) {
  Array<T> u("u", 100), v("v", 100);
  return report_of([&] {
    weft::chain(Reach{reach}, [&] {
      for (int count = 0; count < 2; ++count) {
        weft::for_each(100, WEFT_KERNEL(Index i) { step(v, u, i); });
        std::swap(u, v);
      }
    });
  });
}

template <class T, class Step>
void check_periodic(const Step& step) {
  const auto periodic = [=](const auto& to, const auto& from, Index i) { step(to, from, i, (i + 99) % 100); };
  const auto walled = [=](const auto& to, const auto& from, Index i) {
    step(to, from, i, i == 0 ? 0 : i - 1);
  };
  check_says(report_on_zeros<T>(1, periodic), {"reach fault", "Reach{99}"});
  check_says(report_on_zeros<T>(1, walled), {"no report"});
}

}  // namespace

TEST_CASE("a broken reach is reported with both kernels and the reach that would do") {
  for (const weft::Device device : {weft::current_device(), weft::Device(weft::host())}) {
    const auto run = [&](Index reach) {
      const Array<int, 2> u(device, "u", 4, 10), v(device, "v", 4, 10), w(device, "w", 4, 10);
      return report_of([&] {
        weft::chain(Reach{reach}, [&] {
          smooth("first", v, u, 0);
          smooth("second", w, v, 2);
          smooth("third", u, v, 3);
        });
      });
    };
    check_says(run(1), {"reach fault in kernel 'third'", "read element (", ", 3) of 'v'", "kernel 'first'",
                        "index 3 on axis 1", "a reach of 1", "weft::Reach{3}"});
    check_says(run(3), {"no report"});
  }
}

TEST_CASE("a write after a read breaks the reach too, and so does an atomic") {
  const Array<int, 2> u("u", 4, 10), v("v", 4, 10);
  check_says(report_of([&] {
               weft::chain(Reach{1}, [&] {
                 smooth("reader", v, u, 2);
                 smooth("writer", u, v, 0);
               });
             }),
             {"kernel 'writer'", "wrote element", "of 'u'", "kernel 'reader'", "Reach{2}"});
  const Array<int> total("total", 1);
  const auto count = [&] { weft::for_each(9, WEFT_KERNEL(Index) { weft::atomic_add(total(0), 1); }); };
  check_says(report_of([&] { weft::chain(Reach{0}, count); }), {"no report"});
  check_says(report_of([&] { weft::chain(Reach{0}, [&] { count(), count(); }); }), {"'total'", "Reach{8}"});
  check_says(report_of([&] { weft::chain(Reach{0}, [&] { count(), weft::wait(), count(); }); }),
             {"no report"});
}

TEST_CASE("a chain in a graph is verified when it runs") {
  const Array<int, 2> u("u", 4, 10), v("v", 4, 10), w("w", 4, 10);
  const weft::Graph graph = weft::record([&] {
    weft::chain(Reach{0}, [&] {
      smooth("first", v, u, 0);
      smooth("second", w, v, 1);
    });
  });
  check_says(report_of([&] { graph.run(); }), {"reach", "Reach{1}"});
}

TEST_CASE("a broken reach is reported though no write changes a value") {
  check_periodic<double>([](auto to, auto from, Index i, Index left) { to(i) = (from(left) + from(i)) / 2; });
  check_periodic<float>([](auto to, auto from, Index i, Index left) { to(i) += from(left) - from(i); });
  check_periodic<bool>([](auto to, auto from, Index i, Index left) { to(i) = from(left) != from(i); });
  check_periodic<int>([](auto to, auto from, Index i, Index left) { to(i) = weft::max(to(i), from(left)); });
  check_periodic<double>([](auto to, auto from, Index i, Index left) {
    const double mean = (through(from, left) + through(from, i)) / 2;
    through(to, i) = mean;
  });
  check_periodic<weft::Vec<float, 3>>([](auto to, auto from, Index i, Index left) { to(i) = from(left); });
  check_periodic<Cell>([](auto to, auto from, Index i, Index left) { to(i).x += from(i).v * from(left).x; });
  check_periodic<Cell>([](auto to, auto from, Index i, Index left) { to(i).alive = from(left).alive; });
}

TEST_CASE("a reach report on kernels without labels names their lines") {
  const std::string report =
      report_on_zeros<int>(0, [](auto to, auto from, Index i) { to(i) = from(99 - i) + 1; });
  check_says(report, {"reach fault in the kernel at chains.cpp:", ", which the kernel at chains.cpp:",
                      " earlier, in an item with index "});
}

TEST_CASE("what nothing writes may be read from afar") {
  const Array<double> table("table", 100);
  const auto looks_up = [=](auto to, auto from, Index i) { to(i) = from(i) + table(99 - i) + table(0); };
  check_says(report_on_zeros<double>(0, looks_up), {"no report"});

  const auto refers = [=](auto to, auto /*from*/, Index i) {
    double& entry = table(i);
    if (i == 0) entry = 0;
    to(i) = i < 50 ? 0 : table(149 - i);
  };
  check_says(report_on_zeros<double>(0, refers), {"no report"});

  const auto mass = [](auto to, auto from, Index i) {
    const Cell far = from(99 - i);
    to(i).x = from(i).x + far.mass + 1;
    to(i).v += 2;
    to(i).alive = from(99 - i).kind == 0;
  };
  check_says(report_on_zeros<Cell>(0, mass), {"no report"});
  const auto place = [](auto to, auto from, Index i) { to(i).x = from(99 - i).x + 1; };
  check_says(report_on_zeros<Cell>(0, place), {"reach fault", "Reach{99}"});
}

TEST_CASE("a member that makes a kernel crash or loop when it is disguised counts as read") {
  struct Task {
    const int* place;
    unsigned steps;
    int result;
  };
  const Array<int> one("one", 1);
  const Array<Task> tasks = weft::from_host(std::vector<Task>(8, {one.data(), 1, 0}), "tasks");
  const Array<int> out("out", 8);
  const auto run = [&](bool writes_steps) {
    return report_of([&] {
      weft::chain(Reach{0}, [&] {
        weft::for_each(
            8, WEFT_KERNEL(Index i) {
              const Task task = tasks(7 - i);
              for (volatile unsigned left = task.steps; left != 0;) left = left - 1;
              out(i) = *task.place;
            });
        if (writes_steps) weft::for_each(8, WEFT_KERNEL(Index i) { tasks(i).steps = 1; });
        weft::for_each(8, WEFT_KERNEL(Index i) { tasks(i).result = 1; });
      });
    });
  };
  check_says(run(false), {"no report"});
  check_says(run(true), {"reach fault", "'tasks'", "Reach{7}"});
}

TEST_CASE("host code may not use a large array that a pending launch writes, nor change one that it reads") {
  const Index n = 8193;
  const Array<double> u(weft::host(), "u", n), v(weft::host(), "v", n);
  const auto run = [&](const auto& use) {
    return report_of([&] {
      weft::chain(Reach{0}, [&] {
        weft::for_each("first", 10, WEFT_KERNEL(Index i) { v(i) = u(i); });
        use();
      });
    });
  };
  check_says(run([&] { CHECK(v(3) == 0); }),
             {"chain fault in host code", "used element 3 of 'v'", "kernel 'first'", "weft::wait()"});
  check_says(run([&] { CHECK(u(3) + v(10) == 0); }), {"no report"});
  check_says(run([&] { u(3) = 1; }), {"chain fault in host code", "changed element 3 of 'u'", "reads"});
  check_says(run([&] { weft::wait(), u(3) = v(3) + 1; }), {"no report"});
}

TEST_CASE("host code may use small arrays and fresh wraps in a chain") {
  const Index n = 9000;
  const Array<double> u(weft::host(), "u", n), dt(weft::host(), "dt", 1), probes(weft::host(), "probes", 4);
  weft::chain(Reach{0}, [&] {
    for (int step = 1; step <= 2; ++step) {
      dt(0) = step;
      weft::for_each(n, WEFT_KERNEL(Index i) { u(i) += dt(0); });
      weft::for_each(4, WEFT_KERNEL(Index i) { probes(i) = u(i); });
      CHECK(probes(3) == 2 * step - 1);
    }
    for (int step = 0; step < 2; ++step) {
      std::vector<double> local(n, 1);
      const Array<double> wrapped = weft::wrap(weft::host(), local.data(), n);
      weft::for_each(n, WEFT_KERNEL(Index i) { wrapped(step == 0 ? i : n - 1 - i) += u(i); });
      CHECK(wrapped(0) == 4);
    }
  });
}

TEST_CASE("host code may use a small array that a kernel writes only now and then") {
  const Array<int> events(weft::host(), "events", 4);
  check_says(report_of([&] {
               weft::chain(Reach{0}, [&] {
                 for (int step = 0; step < 2; ++step) {
                   weft::for_each(
                       4, WEFT_KERNEL(Index i) {
                         if (step == 1) events(i) = 1;
                       });
                   CHECK(events(0) == step);
                 }
               });
             }),
             {"no report"});
}

TEST_CASE("dry runs change neither shared memory nor files") {
  void* const pages = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::FILE* const log = std::tmpfile();
  REQUIRE((pages != MAP_FAILED && log != nullptr));
  const int file = fileno(log);
  {
    const Array<int> u = weft::wrap(weft::host(), static_cast<int*>(pages), "u", 10), v(weft::host(), 10);
    check_says(report_of([&] {
                 weft::chain(Reach{0}, [&] {
                   weft::for_each(10, [=](Index i) { u(i) += v(i) + static_cast<int>(write(file, "x", 1)); });
                   weft::for_each(10, [=](Index i) { u(9 - i) *= 1 + v(i); });
                 });
               }),
               {"reach fault", "'u'"});
    CHECK(weft::to_vector(u) == std::vector<int>(10, 1));
  }
  CHECK(lseek(file, 0, SEEK_END) == 10);
  std::fclose(log);
  munmap(pages, 4096);
}

TEST_CASE("the reach of teams depends neither on values nor on their scratch") {
  const auto run = [](Index reach) {
    Array<double> u("u", 20), v("v", 20);
    return report_of([&] {
      weft::chain(Reach{reach}, [&] {
        for (int step = 0; step < 2; ++step, std::swap(u, v)) {
          weft::for_each(
              weft::with_scratch(weft::Range({2}, {18}), 64), WEFT_KERNEL(weft::Team team, int i) {
                const auto near = team.scratch<double>(5);
                team.each(5, [&](int k) { near(k) = u(i + k - 2); });
                team.once([&] {
                  const double sum = near(0) + near(4);
                  v(i) += sum;
                });
              });
        }
      });
    });
  };
  check_says(run(1), {"reach fault", "Reach{2}"});
  check_says(run(2), {"no report"});
}
