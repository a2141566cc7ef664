#include <pthread.h>

#include <algorithm>
#include <bit>
#include <weft/core/error.hpp>
#include <weft/runtime/host_memory.hpp>
#include <weft/runtime/pool.hpp>

namespace weft::detail {

namespace {

constexpr int uncached = -1;
constexpr std::size_t smallest_block = 256;
constexpr std::size_t host_cache_limit = std::size_t{128} << 20;
constexpr std::size_t shared_cache_limit = std::size_t{256} << 20;
// How many blocks of a size may wait for their work before a request waits for one rather than adding
// another.
constexpr int most_busy_blocks = 4;
constexpr int most_searched = 64;
constexpr std::size_t largest_listed = 5;

constexpr MemoryKind kinds[] = {MemoryKind::local, MemoryKind::unified, MemoryKind::pinned};

// Eight classes to each power of two, so rounding wastes under an eighth.
int size_class_of(std::size_t bytes) {
  const std::size_t below = (bytes < smallest_block ? smallest_block : bytes) - 1;
  const int shift = 60 - std::countl_zero(below);
  return shift * 8 + static_cast<int>(below >> shift) - 8;
}

std::size_t bytes_of(int size_class) {
  return static_cast<std::size_t>(size_class % 8 + 9) << (size_class / 8);
}

Driver& driver() { return *machine().driver; }

// Null until the pool is first used.
std::atomic<Pool*>& slot_of(Device device, MemoryKind kind) {
  static auto* const slots =
      new std::atomic<Pool*>[3 * static_cast<std::size_t>(machine().device_count + 1)]();
  return slots[3 * (device.number() + 1) + static_cast<int>(kind)];
}

[[gnu::noinline]] Pool& make_pool(Device device, MemoryKind kind) {
  auto* const made = new Pool(device, kind);
  Pool* earlier = nullptr;
  if (!slot_of(device, kind).compare_exchange_strong(earlier, made, std::memory_order_acq_rel)) {
    delete made;
    return *earlier;
  }
  if (made->is_plain_host()) Pool::lock_host_during_forks();
  return *made;
}

void list_if_large(std::vector<LiveArray>& largest, const Allocation& memory) {
  auto at = largest.begin();
  while (at != largest.end() && at->bytes >= memory.bytes) ++at;
  if (at == largest.end() && largest.size() == largest_listed) return;
  largest.insert(at, {memory.label, memory.bytes});
  if (largest.size() > largest_listed) largest.pop_back();
}

}  // namespace

void Pool::List::push(Allocation* memory) {
  memory->older = newest;
  memory->newer = nullptr;
  (newest != nullptr ? newest->newer : oldest) = memory;
  newest = memory;
}

void Pool::List::remove(const Allocation* memory) {
  (memory->older != nullptr ? memory->older->newer : oldest) = memory->newer;
  (memory->newer != nullptr ? memory->newer->older : newest) = memory->older;
}

Pool& Pool::of(Device device, MemoryKind kind) {
  Pool* const pool = slot_of(device, kind).load(std::memory_order_acquire);
  return pool != nullptr ? *pool : make_pool(device, kind);
}

// A child has none of the other threads, so it must not find the pool in the hands of one.
void Pool::lock_host_during_forks() {
  const auto unlock = [] { of({}, MemoryKind::local).lock_.unlock(); };
  pthread_atfork([] { of({}, MemoryKind::local).lock_.lock(); }, unlock, unlock);
}

Pool::Pool(Device device, MemoryKind kind) : device_(device), kind_(kind) {
  cache_limit_ = largest_cached_ = std::max(shared_cache_limit, host_memory().total / 4);
  if (is_plain_host()) {
    cache_limit_ = std::max(host_cache_limit, host_memory().total / 8);
    largest_cached_ = cache_limit_ / 2;
  } else if (kind == MemoryKind::local) {
    cache_limit_ = largest_cached_ = driver().memory(device.number()).total / 4;
  } else if (device.is_host()) {
    // Such memory comes from a GPU's driver, and this says why if there is none.
    static_cast<void>(weft::device(0));
  } else {
    const std::size_t on_device = std::max(shared_cache_limit, driver().memory(device.number()).total / 4);
    cache_limit_ = largest_cached_ = std::min(cache_limit_, on_device);
  }
}

Allocation* Pool::take(std::size_t bytes, std::string_view label, QueueState* queue) {
  const int size_class = bytes <= largest_cached_ ? size_class_of(bytes) : uncached;
  Allocation* memory = nullptr;
  if (size_class != uncached) {
    const Locked locked(lock_);
    // A stream runs in order, so it may reuse at once what it alone still uses.
    memory = find_ready(size_class, kind_ == MemoryKind::local ? queue : nullptr);
    if (memory != nullptr) {
      uncache(memory);
      ++statistics_.hits;
      make_live(memory, bytes, label);
    }
  }
  if (memory == nullptr) {
    if (size_class != uncached) memory = take_pending(size_class, queue);
    const bool hit = memory != nullptr;
    if (!hit) memory = take_new(bytes, size_class, queue);
    if (memory == nullptr) return nullptr;
    const Locked locked(lock_);
    ++(hit ? statistics_.hits : statistics_.misses);
    make_live(memory, bytes, label);
  }
  if (is_plain_host()) {
    if (is_sanitized() && memory->released_at != 0 && memory->uses.finished()) renew(memory);
    expose_to_sanitizer(memory->block, bytes);
  }
  if (!memory->uses.empty()) {
    const bool pending = !memory->uses.finished();
    memory->uses.clear();
    if (pending) memory->uses.record_birth(queue->submitted());
  }
  return memory;
}

// Exchanges a block that has been used for a new one, so that the address sanitizer does not take a stale
// pointer for one into the next array.
void Pool::renew(Allocation* memory) {
  Block block = allocate_on_host(bytes_of(memory->size_class));
  if (block.base == nullptr) return;
  {
    const Locked locked(lock_);
    held_bytes_ += block.bytes - memory->block.bytes;
    std::swap(block, memory->block);
  }
  release_on_host(block);
}

Allocation* Pool::find_ready(int size_class, const QueueState* queue) const {
  Allocation* memory = cached_[size_class].newest;
  for (int searched = 0; memory != nullptr && searched < most_searched; ++searched, memory = memory->older) {
    if (memory->uses.empty() || memory->uses.finished(queue)) return memory;
  }
  return nullptr;
}

// The oldest block, if its work turns out to be over or if too many are waiting like it.
Allocation* Pool::take_pending(int size_class, QueueState* queue) {
  Allocation* oldest = nullptr;
  int pending = 0;
  int own = 0;
  {
    const Locked locked(lock_);
    for (Allocation* memory = cached_[size_class].oldest; memory != nullptr && pending < most_searched;
         memory = memory->newer, ++pending) {
      const bool is_own = memory->uses.finished(queue);
      if (oldest == nullptr || (is_own && own == 0)) oldest = memory;
      own += is_own ? 1 : 0;
    }
    if (oldest == nullptr) return nullptr;
    uncache(oldest);
  }
  const auto put_back = [&] {
    const Locked locked(lock_);
    cache(oldest);
  };
  try {
    if (oldest->uses.poll()) return oldest;
    if (kind_ == MemoryKind::local && pending >= most_busy_blocks) {
      oldest->uses.order_all(*queue);
      return oldest;
    }
    // The host blocks for its own queue sooner than for another thread's.
    if (own >= most_busy_blocks || pending == most_searched) {
      oldest->uses.wait_all();
      return oldest;
    }
  } catch (...) {
    put_back();
    throw;
  }
  put_back();
  return nullptr;
}

Allocation* Pool::take_new(std::size_t bytes, int size_class, const QueueState* queue) {
  const std::size_t rounded = size_class == uncached ? bytes : bytes_of(size_class);
  if (is_plain_host() && bytes >= large_host_block) {
    // The system promises more than it has, so idle blocks make room beforehand and not after a refusal.
    std::size_t cached = 0;
    {
      const Locked locked(lock_);
      cached = cached_bytes_;
    }
    shrink_to(std::max(host_cache_limit + bytes, cached) - bytes);
  }
  Block block = allocate_block(rounded, queue);
  if (block.base == nullptr) {
    trim(device_);
    block = allocate_block(bytes, queue);
    if (block.base == nullptr) return nullptr;
    if (bytes != rounded) size_class = uncached;
  }
  Allocation* const memory = new_record();
  memory->pool = this;
  memory->block = block;
  memory->size_class = size_class;
  const Locked locked(lock_);
  held_bytes_ += block.bytes;
  if (held_bytes_ > statistics_.peak) statistics_.peak = held_bytes_;
  return memory;
}

// Records are made many at a time, so that none lies between the blocks of small arrays that are made one
// after another. A launch over a list of those then reads memory without gaps.
Allocation* Pool::new_record() {
  constexpr int batch = 64;
  const Locked locked(lock_);
  if (unused_records_.oldest == nullptr) {
    for (int made = 0; made < batch; ++made) unused_records_.push(new Allocation);
  }
  Allocation* const record = unused_records_.oldest;
  unused_records_.remove(record);
  return record;
}

Block Pool::allocate_block(std::size_t bytes, const QueueState* queue) const {
  if (is_plain_host()) return allocate_on_host(bytes);
  // Asking a GPU starts it, so memory on the host is asked of one that the caller is using.
  const Device in_use = !device_.is_host() ? device_ : queue != nullptr ? queue->device() : current_device();
  const int number = in_use.is_host() ? machine().first_device : in_use.number();
  // A driver may accept more managed memory than is free, and then hang.
  if (kind_ == MemoryKind::unified && bytes > driver().memory(number).free) return {};
  void* const memory = driver().allocate(number, kind_, bytes);
  return {memory, bytes, memory, number};
}

void Pool::make_live(Allocation* memory, std::size_t bytes, std::string_view label) {
  memory->references.store(1, std::memory_order_relaxed);
  memory->bytes = bytes;
  if (memory->label != label) memory->label = label;
  live_bytes_ += bytes;
  most_live_bytes_ = std::max(most_live_bytes_, live_bytes_);
  live_.push(memory);
}

void Pool::cache(Allocation* memory) {
  memory->released_at = ++releases_;
  cached_[memory->size_class].push(memory);
  cached_bytes_ += memory->block.bytes;
}

void Pool::uncache(Allocation* memory) {
  cached_[memory->size_class].remove(memory);
  cached_bytes_ -= memory->block.bytes;
}

void Pool::give_back(Allocation* memory) noexcept {
  const bool kept = memory->size_class != uncached;
  if (kept && is_plain_host()) expose_to_sanitizer(memory->block, 0);
  std::size_t limit = 0;
  {
    const Locked locked(lock_);
    live_.remove(memory);
    live_bytes_ -= memory->bytes;
    limit = cache_limit();
    if (kept) {
      cache(memory);
      if (cached_bytes_ <= limit) return;
    }
  }
  if (!kept) destroy(memory);
  shrink_to(limit);
}

// The host's memory is the whole program's, so much is kept only beside as much that is in use. That is the
// case in a time loop with temporaries. Pinned and unified memory is slow to get, so the most that was ever
// in use at once is kept, with room for its rounding.
std::size_t Pool::cache_limit() const {
  if (is_plain_host()) return std::clamp(2 * live_bytes_, host_cache_limit, cache_limit_);
  if (kind_ == MemoryKind::local) return cache_limit_;
  return std::clamp(most_live_bytes_ + most_live_bytes_ / 8, shared_cache_limit, cache_limit_);
}

// Drops the blocks that have been idle longest.
void Pool::shrink_to(std::size_t cached_bytes) noexcept {
  for (;;) {
    Allocation* idlest = nullptr;
    {
      const Locked locked(lock_);
      for (const List& list : cached_) {
        if (list.oldest == nullptr) continue;
        if (idlest == nullptr || list.oldest->released_at < idlest->released_at) idlest = list.oldest;
      }
      if (idlest == nullptr || cached_bytes_ <= cached_bytes) return;
      uncache(idlest);
    }
    destroy(idlest);
  }
}

void Pool::destroy(Allocation* memory) noexcept {
  try {
    memory->uses.wait_all();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a driver's own release waits for the device
  }
  if (is_plain_host()) {
    release_on_host(memory->block);
  } else {
    driver().release(memory->block.device, kind_, memory->block.base, memory->block.bytes);
  }
  {
    const Locked locked(lock_);
    held_bytes_ -= memory->block.bytes;
  }
  delete memory;
}

void Pool::trim(Device device) {
  for (const MemoryKind kind : kinds) {
    if (Pool* const pool = slot_of(device, kind).load(std::memory_order_acquire)) pool->shrink_to(0);
  }
}

Allocation* Pool::share_array_at(Device device, const std::byte* address) {
  for (const MemoryKind kind : kinds) {
    Pool* const pool = slot_of(device, kind).load(std::memory_order_acquire);
    if (pool == nullptr) continue;
    const Locked locked(pool->lock_);
    for (Allocation* memory = pool->live_.oldest; memory != nullptr; memory = memory->newer) {
      const auto* const first = static_cast<const std::byte*>(memory->block.data);
      if (std::less<>()(address, first) || !std::less<>()(address, first + memory->bytes)) continue;
      ++memory->references;
      return memory;
    }
  }
  return nullptr;
}

PoolReport Pool::report(Device device) {
  PoolReport report;
  for (const MemoryKind kind : kinds) {
    Pool* const pool = slot_of(device, kind).load(std::memory_order_acquire);
    if (pool == nullptr) continue;
    const Locked locked(pool->lock_);
    report.live += pool->live_bytes_;
    report.cached += pool->cached_bytes_;
    report.held += pool->held_bytes_;
    report.statistics.hits += pool->statistics_.hits;
    report.statistics.misses += pool->statistics_.misses;
    report.statistics.peak += pool->statistics_.peak;
    for (const Allocation* memory = pool->live_.oldest; memory != nullptr; memory = memory->newer) {
      list_if_large(report.largest, *memory);
    }
  }
  return report;
}

}  // namespace weft::detail
