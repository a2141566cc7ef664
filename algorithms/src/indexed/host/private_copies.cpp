#include <atomic>
#include <cstring>
#include <new>
#include <utility>
#include <weft/algorithms/indexed/host/private_copies.hpp>

namespace weft::detail::expressions {

namespace {

// Two cache lines, which processors fetch as a pair, so that no two threads' blocks share one.
constexpr std::size_t block_alignment = 128;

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

}  // namespace

PrivateCopies::PrivateCopies(Index bytes_each, Index most_bytes)
    : bytes_each_(bytes_each), blocks_left_(most_bytes / bytes_each) {}

PrivateCopies::~PrivateCopies() {
  for (void* block : blocks_) {
    if (block != nullptr) operator delete(block, std::align_val_t{block_alignment});
  }
}

void* PrivateCopies::claim() noexcept {
  static thread_local const NumberLease lease;
  if (thread_number == 0) return nullptr;
  void*& block = blocks_[thread_number];
  if (block == nullptr) {
    const std::atomic_ref<Index> left(blocks_left_);
    if (left.load(std::memory_order_relaxed) <= 0 || left.fetch_sub(1, std::memory_order_relaxed) <= 0)
      return nullptr;
    const std::size_t bytes = (static_cast<std::size_t>(bytes_each_) / block_alignment + 1) * block_alignment;
    block = operator new(bytes, std::align_val_t{block_alignment}, std::nothrow);
    if (block == nullptr) return nullptr;
    std::memset(block, 0, bytes);
  }
  return in_use_[thread_number] = block;
}

bool PrivateCopies::take_unmerged() {
  listed_count_ = 0;
  for (void*& block : in_use_) {
    if (block != nullptr) listed_[listed_count_++] = std::exchange(block, nullptr);
  }
  return listed_count_ != 0;
}

}  // namespace weft::detail::expressions
