#include <atomic>
#include <cstring>
#include <mutex>
#include <new>
#include <utility>
#include <weft/algorithms/indexed/host/private_copies.hpp>
#include <weft/algorithms/layer/host/running_launch.hpp>

namespace weft::detail::expressions {

namespace {

// Two cache lines, which processors fetch as a pair, so that no two threads' copies share one.
constexpr std::size_t copy_alignment = 128;

// An atomic deposit takes about as long as merging so many cells. So in a launch of few items a thread starts
// with atomics, and takes a copy only once they have cost as much as its merge will.
constexpr Index cells_per_atomic = 16;

std::atomic<bool> number_taken[PrivateCopies::most_threads];

// Holds a thread's number until the thread ends. It stays 0 if none is free.
struct NumberLease {
  NumberLease() {
    for (int number = 1; number < PrivateCopies::most_threads && thread_number == 0; ++number) {
      if (!number_taken[number].exchange(true, std::memory_order_acquire)) thread_number = number;
    }
  }
  ~NumberLease() { number_taken[std::exchange(thread_number, 0)].store(false, std::memory_order_release); }
  NumberLease(const NumberLease&) = delete;
  NumberLease& operator=(const NumberLease&) = delete;
};

// Several host threads may launch deposits on one grid at once.
struct GridLock {
  std::mutex mutex;
  int depositors = 0;
};

GridLock& lock_of(const void* grid_key) {
  constexpr std::size_t count = 61;
  static GridLock locks[count];
  return locks[reinterpret_cast<std::uintptr_t>(grid_key) % count];
}

}  // namespace

// One thread's dealings with the grid.
class alignas(copy_alignment) PrivateCopies::Depositor {
 public:
  explicit Depositor(PrivateCopies& of) : of_(of) {}
  ~Depositor() { operator delete(copy_, std::align_val_t{copy_alignment}); }
  Depositor(const Depositor&) = delete;
  Depositor& operator=(const Depositor&) = delete;

  void* claim(RunningLaunch launch) {
    if (!is_inside_ && !enter(launch)) return nullptr;
    if (atomics_left_-- > 0) return nullptr;
    if (copy_ == nullptr && !allocate()) {
      atomics_left_ = INT64_MAX;
      return nullptr;
    }
    has_deposits_ = true;
    return of_.in_use_[thread_number] = copy_;
  }

 private:
  struct Hook : Epilogue {
    Depositor* depositor;
  };

  // False while the copy serves another launch.
  bool enter(RunningLaunch launch) {
    GridLock& grid = lock_of(of_.grid_key_);
    const std::lock_guard lock(grid.mutex);
    if (launch_.empty()) {
      launch_ = launch;
      const Index atomics = of_.cells_ / cells_per_atomic;
      atomics_left_ = launch.items() < atomics ? atomics : 0;
      next_ = std::exchange(of_.at_work_, this);
      ++grid.depositors;
      launch.at_end(launch_ended_);
    }
    is_inside_ = launch_ == launch;
    if (is_inside_) RunningLaunch::at_leaving(thread_left_);
    return is_inside_;
  }

  bool allocate() {
    if (std::atomic_ref(of_.copies_left_).fetch_sub(1, std::memory_order_relaxed) <= 0) return false;
    const auto bytes = (static_cast<std::size_t>(of_.bytes_each_) / copy_alignment + 1) * copy_alignment;
    copy_ = operator new(bytes, std::align_val_t{copy_alignment}, std::nothrow);
    if (copy_ != nullptr) std::memset(copy_, 0, bytes);
    return copy_ != nullptr;
  }

  static void leave(Epilogue& hook) noexcept {
    Depositor& self = *static_cast<Hook&>(hook).depositor;
    self.of_.in_use_[thread_number] = nullptr;
    self.is_inside_ = false;
  }

  // Each of a launch's depositors is called in turn, and the last merges for all.
  static void end(Epilogue& hook) noexcept {
    Depositor& self = *static_cast<Hook&>(hook).depositor;
    GridLock& grid = lock_of(self.of_.grid_key_);
    const std::lock_guard lock(grid.mutex);
    self.has_ended_ = true;
    const RunningLaunch launch = self.launch_;
    for (const Depositor* other = self.of_.at_work_; other != nullptr; other = other->next_) {
      if (other->launch_ == launch && !other->has_ended_) return;
    }

    void* copies[most_threads];
    int count = 0;
    for (Depositor** link = &self.of_.at_work_; *link != nullptr;) {
      Depositor& one = **link;
      if (one.launch_ != launch) {
        link = &one.next_;
        continue;
      }
      if (std::exchange(one.has_deposits_, false)) copies[count++] = one.copy_;
      one.launch_ = {};
      one.has_ended_ = false;
      --grid.depositors;
      *link = one.next_;
    }
    if (count > 0) self.of_.merge({copies, count, grid.depositors > 0});
  }

  PrivateCopies& of_;
  void* copy_ = nullptr;
  Index atomics_left_ = 0;
  bool is_inside_ = false;
  bool has_deposits_ = false;
  Hook thread_left_{{leave}, this};

  // Under the grid's lock.
  RunningLaunch launch_;
  bool has_ended_ = false;
  Depositor* next_ = nullptr;
  Hook launch_ended_{{end}, this};
};

PrivateCopies::PrivateCopies(const void* grid_key, Index cells, Index cell_bytes, Index most_bytes)
    : grid_key_(grid_key),
      cells_(cells),
      bytes_each_(cells * cell_bytes),
      copies_left_(most_bytes / bytes_each_) {}

PrivateCopies::~PrivateCopies() {
  for (const Depositor* depositor : depositors_) delete depositor;
}

void* const* PrivateCopies::none_in_use() {
  static void* const none[most_threads] = {};
  return none;
}

void* PrivateCopies::claim() noexcept {
  static thread_local const NumberLease lease;
  const RunningLaunch launch = RunningLaunch::here();
  if (thread_number == 0 || launch.empty()) return nullptr;
  Depositor*& depositor = depositors_[thread_number];
  if (depositor == nullptr) depositor = new (std::nothrow) Depositor(*this);
  return depositor == nullptr ? nullptr : depositor->claim(launch);
}

}  // namespace weft::detail::expressions
