// Threads that draw random arrays, launches, algorithms and failures, and swap arrays with each other. Every
// array travels with the values that it should hold.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <numeric>
#include <thread>
#include <weft/weft.hpp>

#include "../../../examples/options.hpp"

namespace {

using weft::Index;
using Word = std::uint32_t;
using Words = weft::Array<Word>;

struct Known {
  Words array;
  std::vector<Word> values;
};

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(std::string("wrong result: ") + what);
}

template <class Expected, class Action>
void require_failure(const char* what, const Action& action) {
  try {
    action();
  } catch (const Expected&) {
    return;
  }
  require(false, what);
}

void mix(const weft::Queue& queue, const Words& a, Word salt) {
  weft::for_each(queue, a.size(), WEFT_KERNEL(Index i) { a(i) = a(i) * 2654435761U + salt; });
}

void reverse_in_groups(const Words& to, const Words& from) {
  weft::for_groups<64>(
      from.size(), WEFT_KERNEL(weft::Group<64> g) {
        g.each([&](auto it) {
          if (it.inside()) to(to.size() - 1 - it.global()) = from(it.global());
        });
      });
}

void mix_in_packs(const Words& a, Word salt) {
  weft::for_packs<8>(a.size(), WEFT_KERNEL(weft::PackIndex<8> i) { a(i) = a(i) * 2654435761U + salt; });
}

// Adds to each element its left neighbour, in a new array.
Words add_neighbours(const Words& from) {
  const Words to(from.device(), weft::uninitialized, from.size());
  weft::for_each(from.size(), WEFT_KERNEL(Index i) { to(i) = from(i) + (i > 0 ? from(i - 1) : 0); });
  return to;
}

// Cuts an array into pieces, some of them empty, and adds to each its number. Returns the new sum.
Word number_pieces(const Words& a, Index length) {
  std::vector<Words> pieces;
  for (Index start = 0; start < a.size(); start += length) {
    pieces.push_back(a.slice(weft::Span{start, std::min(start + length, a.size())}));
    pieces.push_back(a.slice(weft::Span{start, start}));
  }
  const weft::ArrayList list(pieces);
  weft::for_each(weft::indices(list), WEFT_KERNEL(Index p, Index i) { list(p)(i) += static_cast<Word>(p); });
  return weft::reduce(
      weft::indices(list), Word{0}, weft::plus, WEFT_KERNEL(Index p, Index i) { return list(p)(i); });
}

// On a queue and an array of its own, since a fault goes to whoever waits first.
void fail_an_assertion(weft::Device device, Index n) {
  const weft::Queue queue(device);
  weft::for_each(queue, n, WEFT_KERNEL(Index i) { static_cast<void>(WEFT_ASSERT(i != n / 2, "injected")); });
  queue.wait();
}

struct IsOdd {
  WEFT_FUNCTION bool operator()(Word value) const { return value % 2 == 1; }
};

class Exchange {
 public:
  void swap(Known& known, std::size_t slot) {
    const std::lock_guard lock(mutex_);
    std::swap(known, slots_[slot % std::size(slots_)]);
  }

 private:
  std::mutex mutex_;
  Known slots_[4];
};

class Worker {
 public:
  Worker(Exchange& exchange, std::uint64_t seed, int number, Index largest)
      : exchange_(exchange), random_(seed, static_cast<std::uint64_t>(number)), largest_(largest) {}

  // Returns false if memory ran out, which must leave the array as it was.
  bool step() {
    try {
      if (known_.values.empty()) renew();
      act();
      if (!known_.values.empty() && below(3) == 0)
        require(weft::to_vector(known_.array) == known_.values, "contents");
      return true;
    } catch (const weft::OutOfMemory&) {
      require(weft::to_vector(known_.array) == known_.values, "contents after OutOfMemory");
      known_ = {};
      return false;
    }
  }

 private:
  Index below(Index limit) { return static_cast<Index>(random_.bits() % static_cast<std::uint64_t>(limit)); }
  weft::Device any_device() {
    const auto number = static_cast<int>(below(weft::device_count() + 1));
    return number == 0 ? weft::Device(weft::host()) : weft::device(number - 1);
  }

  void renew() {
    std::vector<Word> values(static_cast<std::size_t>(1 + below(1 + (largest_ >> below(10)))));
    for (Word& value : values) value = static_cast<Word>(random_.bits());
    known_ = {weft::from_host(values, any_device(), "endurance"), values};
  }

  void mix_values(Word salt) {
    for (Word& value : known_.values) value = value * 2654435761U + salt;
  }

  void add_and_mix_values(Word salt) {
    std::adjacent_difference(known_.values.begin(), known_.values.end(), known_.values.begin(), std::plus{});
    mix_values(salt);
  }

  // Arrays are made and dropped inside it, and every other one ends by an exception.
  void run_chain(Word salt) {
    const Index steps = 1 + below(4);
    Words latest = known_.array;
    try {
      weft::chain(weft::Reach{1}, [&] {
        for (Index step = 0; step < steps; ++step) {
          latest = add_neighbours(latest);
          mix_in_packs(latest, salt);
        }
        if (salt % 2 == 0) throw std::range_error("injected");
      });
      require(salt % 2 != 0, "a chain's exception was lost");
    } catch (const std::range_error&) {
      require(salt % 2 == 0, "an exception from nowhere");
    }
    known_.array = latest;
    for (Index step = 0; step < steps; ++step) add_and_mix_values(salt);
  }

  void run_graph(Word salt) {
    const Words a = known_.array;
    const weft::Graph graph = weft::record([&] {
      weft::copy(a, add_neighbours(a));
      mix_in_packs(a, salt);
    });
    for (Index runs = below(3); runs > 0; --runs) {
      runs == 2 ? graph.run(weft::Queue(a.device())) : graph.run();
      add_and_mix_values(salt);
    }
  }

  // On a copy, since memory may run out between its two launches.
  void run_list() {
    const Words a = known_.array.to(known_.array.device());
    const Index length = 1 + a.size() / (1 + below(40));
    const Word sum = number_pieces(a, length);
    known_.array = a;
    for (Index at = 0; at < a.size(); ++at) known_.values.data()[at] += static_cast<Word>(at / length * 2);
    require(sum == std::accumulate(known_.values.begin(), known_.values.end(), Word{0}), "a list's sum");
  }

  void act() {
    const Words a = known_.array;
    std::vector<Word>& values = known_.values;
    const auto salt = static_cast<Word>(random_.bits());
    switch (below(22)) {
      case 0:
        return renew();
      case 1:
        return exchange_.swap(known_, salt);
      case 2:
        known_.array = a.to(any_device());
        return;
      case 3:
      case 4:
        mix(salt % 2 == 0 ? weft::Queue(a.device()) : weft::current_queue(a.device()), a, salt);
        return mix_values(salt);
      case 5: {
        const Words reversed(a.device(), a.size());
        reverse_in_groups(reversed, a);
        known_.array = reversed;
        return std::reverse(values.begin(), values.end());
      }
      case 6:
        weft::sort(a);
        return std::sort(values.begin(), values.end());
      case 7:
        weft::inclusive_scan(a, a);
        std::inclusive_scan(values.begin(), values.end(), values.begin());
        return;
      case 8:
        known_.array = weft::copy_if(a, IsOdd{});
        std::erase_if(values, [](Word value) { return value % 2 == 0; });
        return;
      case 9:
        return require(weft::sum(a) == std::accumulate(values.begin(), values.end(), std::uint64_t{0}),
                       "sum");
      case 10:
        weft::assign(a.slice(weft::Span{1, a.size()}), a.slice(weft::Span{0, a.size() - 1}) + salt);
        for (std::size_t at = values.size() - 1; at > 0; --at) values[at] = values[at - 1] + salt;
        return;
      case 11:
        weft::resize(known_.array, below(a.size() + 100));
        return values.resize(static_cast<std::size_t>(known_.array.size()));
      case 12:
        return require_failure<weft::OutOfMemory>("no OutOfMemory",
                                                  [&] { Words(a.device(), Index{1} << 50); });
      case 13:
        return require_failure<weft::KernelFault>("no KernelFault",
                                                  [&] { fail_an_assertion(a.device(), a.size()); });
      case 14:
        return require_failure<std::range_error>("a kernel's exception was lost", [&] {
          weft::for_each(weft::host(), a.size(), [&](Index i) {
            if (i == salt % a.size()) throw std::range_error("injected");
          });
        });
      case 15:
        mix_in_packs(a, salt);
        return mix_values(salt);
      case 16:
      case 17:
        return run_chain(salt);
      case 18:
        return run_graph(salt);
      case 19:
        return require_failure<weft::Error>("a recording waited", [&] {
          weft::record([&] {
            mix_in_packs(a, salt);
            static_cast<void>(weft::sum(a));
          });
        });
      case 20:
        return run_list();
      default:
        return require_failure<weft::ShapeMismatch>("no ShapeMismatch",
                                                    [&] { weft::copy(a, a.slice(weft::Span{1, a.size()})); });
    }
  }

  Exchange& exchange_;
  weft::Random random_;
  Index largest_;
  Known known_;
};

// Threads come and go with each round, while the exchange's arrays live on.
Index run_round(Exchange& exchange, std::uint64_t seed, int thread_count, int steps, Index largest) {
  std::atomic<Index> shortages = 0;
  std::vector<std::exception_ptr> failures(static_cast<std::size_t>(thread_count));
  std::vector<std::thread> threads;
  threads.reserve(failures.size());
  for (int number = 0; number < thread_count; ++number) {
    threads.emplace_back([&, number] {
      try {
        Worker worker(exchange, seed, number, largest);
        for (int step = 0; step < steps; ++step) shortages += worker.step() ? 0 : 1;
        weft::wait();
      } catch (...) {
        failures[static_cast<std::size_t>(number)] = std::current_exception();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
  return shortages;
}

double resident_mebibytes() {
  char text[128] = {};
  std::FILE* const file = std::fopen("/proc/self/statm", "re");
  if (file == nullptr) return 0;
  const std::size_t length = std::fread(text, 1, sizeof text - 1, file);
  static_cast<void>(std::fclose(file));
  const std::size_t space = std::string_view(text, length).find(' ');
  return space == std::string_view::npos ? 0 : std::strtod(text + space, nullptr) / 256;
}

}  // namespace

int main(int argc, char** argv) {
  std::uint64_t seed = 1;
  int threads = 8;
  int steps = 300;
  double seconds = 0;
  Index largest = 40'000;
  example::Options options("Random work and injected failures from many threads.");
  options.integer("--seed S", "of the first round", seed)
      .integer("--threads T", "the number of threads", threads, 1, 256)
      .integer("--steps N", "of each thread in a round", steps, 1)
      .integer("--largest N", "elements in an array", largest, 1)
      .real("--seconds S", "go on with new rounds for this long", seconds, 0);
  return options.run(argc, argv, [&] {
    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [&] {
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    {
      Exchange exchange;
      Index shortages = 0;
      double next_report = 0;
      for (std::uint64_t round = 1; round == 1 || elapsed() < seconds; ++round) {
        shortages += run_round(exchange, seed + round - 1, threads, steps, largest);
        if (elapsed() < next_report && elapsed() < seconds) continue;
        next_report += seconds / 10;
        std::printf("%6.0f s: %llu rounds, %lld times out of memory, %.0f MiB resident\n", elapsed(),
                    static_cast<unsigned long long>(round), static_cast<long long>(shortages),
                    resident_mebibytes());
        static_cast<void>(std::fflush(stdout));
      }
    }
    require(weft::memory_info(weft::host()).live == 0, "memory leaked on the host");
    for (int k = 0; k < weft::device_count(); ++k)
      require(weft::memory_info(weft::device(k)).live == 0, "memory leaked");
  });
}
