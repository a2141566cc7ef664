// Counting the handles to an array.
#include <utility>
#include <weft/core/error.hpp>
#include <weft/runtime/pool.hpp>

#include "wraps.hpp"

namespace weft::detail {

namespace {

void drop(Allocation* memory, Index references) noexcept {
  // The only handle cannot be copied meanwhile, which spares the usual case an atomic update.
  if (memory->references.load(std::memory_order_acquire) != references &&
      memory->references.fetch_sub(references, std::memory_order_acq_rel) != references) {
    return;
  }
  if (memory->pool != nullptr) {
    if (memory->owner.release != nullptr) {
      std::exchange(memory->owner.release, nullptr)(std::exchange(memory->owner.object, nullptr));
      memory->halos.reset();
    }
    return memory->pool->give_back(memory);
  }
  if (memory->owner.release != nullptr) {
    try {
      memory->uses.wait_all();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the device is lost, and its work with it
    }
    memory->owner.release(memory->owner.object);
  }
  if (Allocation* const whole = end_wrap(memory)) drop(whole, 1);
}

// Threads that slice one array in a kernel would fight over its counter. So each takes a large stock of
// references at once, and returns what is left when it leaves the kernel.
class Stocks : Epilogue {
 public:
  constexpr Stocks() : Epilogue{return_all} {}

  Index* find(const Allocation* memory) {
    for (int at = 0; at < count_; ++at) {
      if (stocks_[at].memory == memory) return &stocks_[at].left;
    }
    return nullptr;
  }

  // False if there is no room for another array.
  bool take_one(Allocation* memory) {
    if (Index* const left = find(memory)) {
      --*left;
      return true;
    }
    if (count_ == capacity) return false;
    if (count_ == 0) Launch::Running::at_end(*this);
    memory->references.fetch_add(stock, std::memory_order_relaxed);
    stocks_[count_++] = {memory, stock - 1};
    return true;
  }

 private:
  static void return_all(Epilogue& epilogue) noexcept {
    auto& self = static_cast<Stocks&>(epilogue);
    while (self.count_ > 0) {
      const Stock last = self.stocks_[--self.count_];
      drop(last.memory, last.left);
    }
  }

  struct Stock {
    Allocation* memory;
    Index left;
  };
  static constexpr int capacity = 16;
  static constexpr Index stock = Index{1} << 40;
  int count_ = 0;
  Stock stocks_[capacity] = {};
};

constinit thread_local Stocks stocks;

}  // namespace

Reference share(Reference array) noexcept {
  if (!array.is(Reference::counted)) return count_in_kernel(array);
  if (Launch* const launch = thread_state.capturing) {
    launch->note(array);
    if (launch != thread_state.counting)
      return {(array.bits & ~Reference::counted) | (launch->names_host() ? Reference::lent : 0)};
  }
  if (Index* const left = thread_state.running != nullptr ? stocks.find(array.allocation()) : nullptr) {
    --*left;
  } else {
    array.allocation()->references.fetch_add(1, std::memory_order_relaxed);
  }
  return array;
}

Reference count_in_kernel(Reference uncounted) noexcept {
  const Launch* const launch = thread_state.running;
  if (launch == nullptr || thread_state.capturing != nullptr || !launch->device().is_host()) return uncounted;
  if (!stocks.take_one(uncounted.allocation()))
    uncounted.allocation()->references.fetch_add(1, std::memory_order_relaxed);
  return {(uncounted.bits & ~Reference::lent) | Reference::counted};
}

void release(Reference counted) noexcept {
  if (thread_state.counting != nullptr) thread_state.counting->forget(counted);
  if (Index* const left = thread_state.running != nullptr ? stocks.find(counted.allocation()) : nullptr) {
    ++*left;
  } else {
    drop(counted.allocation(), 1);
  }
}

}  // namespace weft::detail
