// A cache of blocks for one kind of memory on one device. A block keeps the log of its uses while it is
// cached, so releasing an array never waits for the work that uses it.
#pragma once

#include <weft/runtime/allocation.hpp>

namespace weft::detail {

struct LiveArray {
  std::string label;
  std::size_t bytes;
};

// What some pools hold.
struct PoolReport {
  std::size_t live = 0;
  std::size_t cached = 0;
  std::size_t held = 0;  // live and cached blocks, at their rounded sizes
  PoolStatistics statistics;
  std::vector<LiveArray> largest;  // a few, largest first
};

class Pool {
 public:
  // Pools are never destroyed, as arrays may outlive `main`.
  static Pool& of(Device device, MemoryKind kind);
  static PoolReport report(Device device);
  // A new reference to the live array that holds an address, or null.
  static Allocation* share_array_at(Device device, const std::byte* address);
  static void trim(Device device);
  static void lock_host_during_forks();

  Pool(Device device, MemoryKind kind);

  // Memory with one reference, or null if there is none even after trimming. Device memory is ready for the
  // queue's later work, and any other for the host.
  Allocation* take(std::size_t bytes, std::string_view label, QueueState* queue);
  void give_back(Allocation* memory) noexcept;

  bool is_plain_host() const { return device_.is_host() && kind_ == MemoryKind::local; }

 private:
  // Blocks in the order in which they joined.
  struct List {
    Allocation* oldest = nullptr;
    Allocation* newest = nullptr;
    void push(Allocation* memory);
    void remove(const Allocation* memory);
  };

  static constexpr int size_classes = 8 * 64;

  Allocation* find_ready(int size_class, const QueueState* queue) const;
  Allocation* take_pending(int size_class, QueueState* queue);
  Allocation* take_new(std::size_t bytes, int size_class, const QueueState* queue);
  Allocation* new_record();
  void uncache(Allocation* memory);
  void renew(Allocation* memory);
  void cache(Allocation* memory);
  void make_live(Allocation* memory, std::size_t bytes, std::string_view label);
  std::size_t cache_limit() const;
  void shrink_to(std::size_t cached_bytes) noexcept;
  Block allocate_block(std::size_t bytes, const QueueState* queue) const;
  void destroy(Allocation* memory) noexcept;

  const Device device_;
  const MemoryKind kind_;
  std::size_t cache_limit_;
  std::size_t largest_cached_;

  SpinLock lock_;  // for the rest
  std::size_t live_bytes_ = 0;
  std::size_t most_live_bytes_ = 0;
  std::size_t cached_bytes_ = 0;
  std::size_t held_bytes_ = 0;
  std::uint64_t releases_ = 0;
  PoolStatistics statistics_;
  List live_;
  List unused_records_;
  List cached_[size_classes];
};

// Throws OutOfMemory with an account of who holds the device's memory.
[[noreturn]] void reject_allocation(Device device, MemoryKind kind, std::string_view label,
                                    std::size_t bytes);

}  // namespace weft::detail
