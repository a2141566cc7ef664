// The memory that handles share, and the queued work that uses it.
#pragma once

#include <functional>
#include <memory>
#include <weft/runtime/queue_state.hpp>

namespace weft::detail {

class Pool;

enum class Access : std::uint8_t { write, read, unordered };

inline Access access_of(Reference array) {
  if (array.is(Reference::unordered)) return Access::unordered;
  return array.is(Reference::read_only) ? Access::read : Access::write;
}

// The last uses of some memory by each queue. Host work is over when its call returns, and leaves none.
class UseLog {
 public:
  UseLog() = default;
  ~UseLog() { leave(); }
  UseLog(const UseLog&) = delete;
  UseLog& operator=(const UseLog&) = delete;

  // Work that every later use follows, even an unordered one: the zero fill, or the memory's previous life.
  void record_birth(Use use);
  void record(Use use, Access access);
  // Only when nobody else can reach the memory.
  void clear() { entries_.clear(); }
  bool empty() const { return entries_.empty(); }

  // For memory that overlaps the other's. This log takes over its past uses, and after `join` the two record
  // each other's later ones, until this one leaves.
  void inherit(const UseLog& other);
  void join(UseLog& other);
  void leave() noexcept;

  // Makes the queue's later work follow the uses that conflict with an access, or all uses.
  void order(QueueState& queue, Access access) const;
  void order_all(QueueState& queue) const;
  // Blocks for those uses instead.
  void wait(Access access) const;
  void wait_all() const;
  void throw_fault() const;

  // Whether the host knows every use to be over, those on one queue aside. `poll` asks the driver too.
  bool finished(const QueueState* aside = nullptr) const;
  bool poll() const;

 private:
  // Each serial is at least the one before it.
  enum Level : std::uint8_t { birth, write, read, any, levels };
  struct Entry {
    QueueState* queue;
    Serial serials[levels];
  };

  static Level conflicts_with(Access access);
  void record_own(Use use, Level level);
  template <class Visit>
  void visit(Level level, const Visit& visit) const;

  mutable SpinLock lock_;
  std::vector<Entry> entries_;
  std::atomic<bool> is_joined_{false};
  std::vector<UseLog*> joined_;  // under one lock for all logs
};

// What a driver or the system handed out.
struct Block {
  void* base = nullptr;
  std::size_t bytes = 0;
  void* data = nullptr;
  int device = -1;  // whose driver was asked
};

// Where an array would live in a build for a GPU, as far as its making tells.
enum class Residence : std::uint8_t { unknown, host, device };

// What a back end that checks knows of an array that was made without zeros.
struct Freshness {
  std::uint32_t element_size = 0;  // 0 for any other array
  std::uint8_t pattern = 0;
  std::vector<unsigned char> written;  // a flag for each element, where its value cannot tell
};

// The host may use an array of this size while a chain has deferred launches that hold it.
inline constexpr std::size_t small_array_bytes = std::size_t{64} << 10;

// Its address tells this copy of weft from those in plugins.
extern const char this_copy_of_weft;

struct alignas(64) Allocation {
  std::atomic<Index> references{1};
  const char* maker = &this_copy_of_weft;
  Device device;
  MemoryKind kind = MemoryKind::local;
  Residence residence = Residence::unknown;
  std::size_t bytes = 0;  // as asked for
  std::byte* first = nullptr;
  std::size_t span = 0;           // from the first element to the end of the last
  std::uint64_t wrap_number = 0;  // `wrap_count()` when it had been wrapped
  std::string label;
  UseLog uses;

  Owner owner;
  Pool* pool = nullptr;  // null for wrapped memory and empty arrays
  Block block;
  int size_class = 0;
  std::uint64_t released_at = 0;  // 0 until the block is first cached
  Allocation* older = nullptr;    // in the pool's list of live or of cached blocks
  Allocation* newer = nullptr;
  Freshness freshness;
  std::shared_ptr<void> halos;  // what such a back end knows of a grid's

  // Whether queued work can use the memory while the host can address it.
  bool is_shared() const { return kind != MemoryKind::local; }
  bool is_on_host() const { return device.is_host() || is_shared(); }
  bool is_small() const { return span != 0 && span <= small_array_bytes && span <= bytes; }
  // Whether weft cannot keep the memory alive.
  bool is_borrowed() const { return pool == nullptr && owner.release == nullptr && span != 0; }
  bool overlaps(const Allocation& other) const {
    return std::less<>()(first, other.first + other.span) && std::less<>()(other.first, first + span);
  }
};

// How often this process has wrapped memory.
std::uint64_t wrap_count();

inline Handle handle_to(Allocation& memory) {
  return Handle(share({reinterpret_cast<std::uintptr_t>(&memory) | Reference::counted}));
}
inline std::string name_of(const Allocation& memory) {
  return name_of(Reference{reinterpret_cast<std::uintptr_t>(&memory)});
}

// Before any use of an array: runs what other threads' chains have deferred on it. Throws if another copy of
// weft made it.
void prepare_use(const Allocation* memory, Access access);
// While this is 0, `prepare_use` has nothing to run.
extern constinit std::atomic<int> deferred_batches;
// Runs the launches that other threads' chains have deferred on a queue.
void run_deferred_on(const QueueState& queue);

// Whether the host has waited for all the work that was queued on an array.
bool host_may_touch(Reference array);

}  // namespace weft::detail
