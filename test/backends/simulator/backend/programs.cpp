// Seeded random programs on several queues, devices and threads, against a model that runs each call at once.
// The threads take turns, so the program is sequential, but its streams are drained in adverse orders.
#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <random>
#include <semaphore>
#include <thread>
#include <weft/weft.hpp>

#include "kernels.hpp"

namespace backend_test {
namespace {

using Values = std::vector<unsigned>;

// Part of an array, and the model's copy of the whole.
struct Part {
  Array<unsigned, 1, weft::Strided> array;
  std::shared_ptr<Values> whole;
  bool is_shared;  // pinned or unified
  Index first = 0, step = 1;

  Values read() const {
    Values values;
    for (Index i = 0; i < array.size(); ++i) values.push_back((*whole)[first + i * step]);
    return values;
  }
  void write(const Values& values) const {
    for (Index i = 0; i < std::ssize(values); ++i) (*whole)[first + i * step] = values[i];
  }
  bool reaches(weft::Device device) const { return is_shared || array.device() == device; }
};

// y = 3 y + x + amount, which shows the order of any two launches.
struct Stir {
  Array<unsigned, 1, weft::Strided> y;
  Array<const unsigned, 1, weft::Strided> x;
  unsigned amount;
  WEFT_INLINE void operator()(Index i) const { y(i) = 3 * y(i) + x(i) + amount; }
};

// A thread with queues of its own, which runs one call at a time for the main thread.
class Helper {
 public:
  ~Helper() {
    run({});
    thread_.join();
  }
  void run(std::function<void()> call) {
    call_ = std::move(call);
    given_.release();
    done_.acquire();
  }

 private:
  std::function<void()> call_;
  std::binary_semaphore given_{0}, done_{0};
  std::thread thread_{[this] {
    for (bool more = true; more; done_.release()) {
      given_.acquire();
      if ((more = static_cast<bool>(call_))) call_();
    }
  }};
};

class Program {
 public:
  explicit Program(unsigned seed) : random_(seed) {}

  void run(int steps) {
    for (int step = 0; step < steps; ++step) {
      if (pick(4) == 0) {
        helper_.run([&] { take_step(); });
      } else {
        take_step();
      }
    }
    for (const Part& part : parts_) check(part);
  }

 private:
  // What the model does for a call.
  using Effect = std::function<void()>;

  Index pick(Index count) { return static_cast<Index>(random_() % static_cast<unsigned>(count)); }
  weft::Queue any_queue() {
    const Index number = pick(6);
    return number < 4 ? queues_[number] : weft::current_queue(weft::device(static_cast<int>(number - 4)));
  }

  // Few sizes, so that the pool's blocks change hands.
  Part new_part(const weft::Queue& queue, bool zeroed) {
    const Index size = pick(2) == 0 ? 64 : 200, kind = pick(8);
    const Array<unsigned> array = kind == 0   ? Array<unsigned>(queue, weft::pinned, size)
                                  : kind == 1 ? Array<unsigned>(queue, weft::unified, size)
                                  : zeroed    ? Array<unsigned>(queue, size)
                                              : Array<unsigned>(queue, weft::uninitialized, size);
    return {array, std::make_shared<Values>(size), kind < 2};
  }

  Part slice_of(Part part, Index length) {
    const Index step = part.array.size() >= 2 * length && pick(3) == 0 ? 2 : 1;
    const Index first = pick(part.array.size() - (length - 1) * step);
    part.array = part.array.slice(weft::StepSpan{first, first + (length - 1) * step + 1, step});
    part.first = first;
    part.step = step;
    return part;
  }

  // One that a device can reach, and that is not `other`.
  Part part_for(weft::Device device, Index length, const Part* other = nullptr) {
    for (;;) {
      const Part& part = parts_[pick(std::ssize(parts_))];
      if (part.reaches(device) && (other == nullptr || part.whole != other->whole))
        return slice_of(part, length);
    }
  }

  static Effect stirred(const Part& y, const Part& x, unsigned amount) {
    return [=] {
      Values values = y.read();
      const Values added = x.read();
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = 3 * values[i] + added[i] + amount;
      y.write(values);
    };
  }

  // A call that does not wait, and so may be recorded.
  Effect queue_work(const weft::Queue& queue) {
    const weft::QueueScope scope(queue);
    const Index length = 1 + pick(64);
    const Part y = part_for(queue.device(), length), x = part_for(queue.device(), length, &y);
    const auto amount = static_cast<unsigned>(pick(1000));
    switch (pick(8)) {
      case 0:
        weft::copy(y.array, x.array);
        return [=] { y.write(x.read()); };
      case 1: {
        const Array<unsigned> temporary(length);
        weft::for_each(queue, length, Stir{temporary, x.array, 0});
        weft::for_each(queue, length, Stir{y.array, temporary, amount});
        return stirred(y, x, amount);
      }
      case 2:
        weft::inclusive_scan(x.array, y.array);
        return [=] {
          Values values = x.read();
          std::partial_sum(values.begin(), values.end(), values.begin());
          y.write(values);
        };
      case 3:
        weft::sort(y.array);
        return [=] {
          Values values = y.read();
          std::sort(values.begin(), values.end());
          y.write(values);
        };
      default:
        weft::for_each(queue, length, Stir{y.array, x.array, amount});
        return stirred(y, x, amount);
    }
  }

  void take_step() {
    const weft::Queue queue = any_queue();
    const auto is_near = [&](const Part& part) { return part.reaches(queue.device()); };
    while (std::count_if(parts_.begin(), parts_.end(), is_near) < 2) parts_.push_back(new_part(queue, true));
    const Index length = 1 + pick(64), chosen = pick(std::ssize(parts_));
    const Part part = slice_of(parts_[chosen], length);
    switch (pick(16)) {
      case 0:
        return parts_.push_back(new_part(queue, true));
      case 1:
      case 2:
        parts_.erase(parts_.begin() + chosen);
        return;
      case 3: {  // made on one queue, and first written on another
        const Part made = new_part(queue, false);
        const weft::QueueScope scope(any_queue());
        return upload(parts_.emplace_back(made));
      }
      case 4: {
        const weft::QueueScope scope(queue);
        return upload(part);
      }
      case 5: {  // between any devices, and perhaps onto itself
        const Part from = slice_of(parts_[pick(std::ssize(parts_))], length);
        const weft::QueueScope scope(queue);
        weft::copy(part.array, from.array);
        return part.write(from.read());
      }
      case 6:
        if (!part.is_shared) return check(part);
        weft::for_each(weft::host(), length, Stir{part.array, part.array, 1});
        return stirred(part, part, 1)();
      case 7:
        return pick(3) == 0 ? check(part) : pick(8) == 0 ? weft::trim_cache(queue.device()) : void();
      case 8:
        return graphs_.empty() || pick(3) == 0 ? record(queue) : run_graph();
      default:
        return queue_work(queue)();
    }
  }

  void upload(const Part& part) {
    Values values(static_cast<std::size_t>(part.array.size()));
    for (unsigned& value : values) value = static_cast<unsigned>(random_());
    weft::copy(part.array, weft::wrap(weft::host(), values.data(), part.array.size()));
    part.write(values);
  }

  void record(const weft::Queue& queue) {
    std::vector<Effect> effects;
    const weft::Graph graph = weft::record([&] {
      for (Index k = pick(4); k >= 0; --k) effects.push_back(queue_work(queue));
    });
    if (graphs_.size() == 2) graphs_.erase(graphs_.begin());
    graphs_.emplace_back(graph, std::move(effects));
  }

  void run_graph() {
    const auto& [graph, effects] = graphs_[pick(std::ssize(graphs_))];
    graph.run(any_queue());
    for (const Effect& effect : effects) effect();
  }

  static void check(const Part& part) { EXPECT(weft::to_vector(part.array) == part.read()); }

  std::mt19937 random_;
  const weft::Queue queues_[4] = {weft::Queue(weft::device(0)), weft::Queue(weft::device(0)),
                                  weft::Queue(weft::device(1)), weft::Queue(weft::device(1))};
  Helper helper_;
  std::vector<Part> parts_;
  std::vector<std::pair<weft::Graph, std::vector<Effect>>> graphs_;
};

}  // namespace

ISOLATED_CASE("random programs give what they would give one call at a time") {
  const sim::Schedule schedules[] = {sim::Schedule::seeded, sim::Schedule::lazy, sim::Schedule::newest_first};
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::fprintf(stderr, "program %u\n", seed);
    sim::settings().schedule = schedules[seed % 3];
    Program(seed).run(300);
  }
}

}  // namespace backend_test
