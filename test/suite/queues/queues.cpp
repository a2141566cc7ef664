#include <thread>

#include "../support.hpp"

using support::contains;
using support::counting;
using support::message_of;
using weft::Array;
using weft::Index;
using weft::Queue;

namespace {

// to = factor * from + 1, which shows any change in the order of a series of calls.
struct Step {
  Array<int> to;
  Array<const int> from;
  int factor;
  WEFT_FUNCTION void operator()(Index i) const { to(i) = factor * from(i) + 1; }
};

void step(const Queue& queue, const Array<int>& to, const Array<const int>& from, int factor) {
  weft::for_each(queue, to.size(), Step{to, from, factor});
}

void step(const Array<int>& to, const Array<const int>& from, int factor) {
  weft::for_each("step", to.size(), Step{to, from, factor});
}

void fail_on(const Queue& queue, const Array<int>& a) {
  weft::for_each(
      queue, "failing", 1, WEFT_KERNEL(Index) { static_cast<void>(WEFT_ASSERT(a(0) > 0, "not positive")); });
}

std::vector<int> all_of_value(Index n, int value) { return std::vector<int>(n, value); }

}  // namespace

TEST_CASE("an array that passes between queues orders them") {
  const Queue queues[3];
  for (int round = 0; round < 8; ++round) {
    const Array<int> a(queues[0], 300);
    const Array<int> b(queues[1], 300);
    step(queues[1], a, a, 2);  // after the zero fill
    step(queues[2], b, a, 3);  // a read after a write
    step(queues[0], a, a, 5);  // a write after a read
    step(queues[1], b, b, 7);
    CHECK(weft::to_vector(a) == all_of_value(300, 6));
    CHECK(weft::to_vector(b) == all_of_value(300, 29));
  }
}

TEST_CASE("memory is not reused while a queue needs it") {
  const Queue first;
  const Queue second;
  std::vector<Array<int>> results;
  for (int round = 0; round < 12; ++round) {
    results.emplace_back(first, 100);
    {
      const Array<int> temporary(first, 777);
      step(first, temporary, temporary, 0);
      step(first, results.back(), temporary, round);
    }
    const Array<int> next(second, 777);
    step(second, next, next, 9);
    step(second, next, next, 9);
    if (round % 3 == 2) second.wait();
  }
  for (int round = 0; round < 12; ++round)
    CHECK(weft::to_vector(results[round]) == all_of_value(100, round + 1));
}

TEST_CASE("events order unordered handles") {
  const Queue first;
  const Queue second;
  for (int round = 0; round < 8; ++round) {
    const Array<int> a(200);
    const Array<int> loose = weft::unordered(a);
    step(first, loose, loose, 1);
    second.wait(first.record());
    step(second, loose, loose, 4);
    const weft::Event done = second.record();
    done.wait();
    CHECK(done.done());
    CHECK(weft::to_vector(a) == all_of_value(200, 5));
  }
  CHECK(weft::Event().done());
}

TEST_CASE("a queue can be scoped, exposed and adopted") {
  const Queue queue;
  CHECK(weft::current_queue() != queue);
  {
    const weft::QueueScope scope(queue);
    CHECK(weft::current_queue() == queue);
  }
  const Queue adopted = Queue::adopt(queue.device(), queue.native());
  CHECK(adopted.native() == queue.native());
  const Array<int> a(10);
  step(adopted, a, a, 1);
  CHECK(weft::to_vector(a) == all_of_value(10, 1));
}

TEST_CASE("a fault is thrown once, by the next wait or read-back at the latest") {
  const Queue queue;
  const Array<int> a(1);
  const auto fails_by = [&](const auto& waiting) {
    const std::string message = message_of<weft::KernelFault>([&] {
      fail_on(queue, a);
      waiting();
    });
    CHECK(contains(message, "'failing'"));
    CHECK_NOTHROW(weft::wait());
  };
  fails_by([&] { queue.wait(); });
  fails_by([&] { queue.record().wait(); });
  fails_by([&] { weft::wait(); });
  fails_by([&] { weft::wait(a); });
  fails_by([&] { weft::to_vector(a); });
}

TEST_CASE("each thread has its own queue, and arrays outlive their thread") {
  const Queue mine = weft::current_queue();
  const Array<const int> shared = weft::from_host(all_of_value(500, 2));
  std::vector<Array<int>> results(8);
  std::vector<char> own_queue(8);
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (int t = 0; t < 8; ++t) {
    threads.emplace_back([&, t] {
      own_queue[t] = weft::current_queue() != mine ? 1 : 0;
      for (int round = 0; round < 10; ++round) {
        results[t] = Array<int>(500);
        step(results[t], shared, t);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (int t = 0; t < 8; ++t) CHECK(weft::to_vector(results[t]) == all_of_value(500, 2 * t + 1));
  CHECK(own_queue == std::vector<char>(8, 1));
}

TEST_CASE("an array handed to another thread is ordered without help") {
  const Array<int> a(400);
  step(a, a, 1);
  std::thread([&] { step(a, a, 3); }).join();
  step(a, a, 2);
  CHECK(weft::to_vector(a) == all_of_value(400, 9));
}

TEST_CASE("work runs where its arrays live, whichever device is current") {
  const weft::Device last = weft::device(weft::device_count() - 1);
  const Array<int> a(weft::device(0), "A", 4);
  const weft::DeviceScope scope(last);
  const Array<int> b("B", 4);
  CHECK(b.device() == last);
  step(a, a, 1);
  step(b, a.to(last), 2);
  CHECK(weft::to_vector(b) == all_of_value(4, 3));
  CHECK(weft::device_of("test", a) == weft::device(0));
  CHECK(contains(message_of([] { weft::device(weft::device_count()); }), "there is no device"));
}

TEST_CASE_IF("mixing devices throws before anything runs", support::on_device(), "a device") {
  const weft::Device other = weft::device_count() > 1 ? weft::device(1) : weft::Device(weft::host());
  const Array<int> a(weft::device(0), "A", 4);
  const Array<int> b(other, "B", 4);
  const std::string mixed = message_of<weft::WrongDevice>([&] { step(a, b, 1); });
  CHECK(contains(mixed, "kernel 'step'"));
  CHECK(contains(mixed, "'A' on device 0"));
  CHECK(contains(mixed, other.is_host() ? "'B' on the host" : "'B' on device 1"));
  CHECK(contains(mixed, ".to(weft::device(0))"));
  CHECK(contains(message_of<weft::WrongDevice>([&] { step(Queue(other), a, a, 1); }),
                 "but uses 'A' on device 0"));
  CHECK(weft::to_vector(a) == all_of_value(4, 0));
}

TEST_CASE("unified and pinned arrays work on the host and on every device") {
  const Array<int> arrays[] = {Array<int>(weft::unified, "u", 50), Array<int>(weft::pinned, "p", 50)};
  for (const Array<int>& a : arrays) {
    CHECK(a(49) == 0);
    a(0) = 10;
    for (int k = 0; k < weft::device_count(); ++k) {
      weft::prefetch(a, weft::device(k));
      step(weft::current_queue(weft::device(k)), a, a, 1);
    }
    step(weft::current_queue(weft::host()), a, a, 1);
    step(weft::current_queue(), a, a, 1);
    weft::prefetch(a, weft::host());
    weft::wait(a);
    CHECK(a(0) == 12 + weft::device_count());

    weft::copy(a, weft::from_host(counting<int>(50)));
    weft::wait(a);
    CHECK(a(49) == 49);
    CHECK(weft::to_vector(a.slice(weft::StepSpan{1, 50, 24}).to(weft::current_device())) ==
          std::vector{1, 25, 49});
  }
  CHECK(weft::from_host(counting<int>(3), weft::unified)(2) == 2);
}
