#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <weft/runtime/host_memory.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): null without the sanitizer
extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void*, std::size_t);
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void*, std::size_t);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace weft::detail {

namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t huge_page = std::size_t{2} << 20;

// Below this size, a page more would be too much.
constexpr std::size_t staggered_block = std::size_t{32} << 10;

// A kernel uses many arrays at equal indices. Where those lie at or near one offset within a page, they share
// sets of the first cache, and loads wait for stores that only seem to overlap them. So each block starts
// about 0.4 of a page further on, which keeps any few in a row well apart.
std::size_t next_stagger() {
  static std::atomic<unsigned> blocks{0};
  return std::size_t{blocks.fetch_add(1, std::memory_order_relaxed) % 32} * (page + 13 * std::size_t{128});
}

// The first number after `key` in a file of /proc.
std::size_t number_in(const char* path, const char* key) {
  std::FILE* const file = std::fopen(path, "re");
  if (file == nullptr) return 0;
  char text[4096] = {};
  const std::size_t length = std::fread(text, 1, sizeof text - 1, file);
  static_cast<void>(std::fclose(file));
  const char* const found = length == 0 ? nullptr : std::strstr(text, key);
  return found == nullptr ? 0 : std::strtoull(found + std::strlen(key), nullptr, 10);
}

}  // namespace

Block allocate_on_host(std::size_t bytes) {
  const std::size_t slack = bytes < staggered_block ? 0 : page;
  const std::size_t stagger = bytes < staggered_block ? 0 : next_stagger();
  if (bytes + slack < large_host_block) {
    void* memory = nullptr;
    if (posix_memalign(&memory, 128, bytes + slack) != 0) return {};
    const std::size_t offset = slack == 0 ? 0 : (stagger - reinterpret_cast<std::uintptr_t>(memory)) % page;
    return {memory, bytes + slack, static_cast<std::byte*>(memory) + offset};
  }
  const std::size_t mapped = (bytes + stagger + huge_page + page - 1) / page * page;
  void* const base = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (base == MAP_FAILED) return {};  // NOLINT(performance-no-int-to-ptr)
  std::byte* const aligned =
      static_cast<std::byte*>(base) + (-reinterpret_cast<std::uintptr_t>(base) % huge_page);
#ifdef MADV_HUGEPAGE
  madvise(aligned, bytes + stagger, MADV_HUGEPAGE);  // a hint, so a refusal does not matter
#endif
  return {base, mapped, aligned + stagger};
}

void release_on_host(const Block& block) noexcept {
  if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(block.base, block.bytes);
  if (block.bytes < large_host_block) {
    std::free(block.base);
  } else if (is_sanitized()) {
    // The pages go back, but their addresses are not given out again.
    static_cast<void>(mmap(block.base, block.bytes, PROT_NONE,
                           MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  } else {
    munmap(block.base, block.bytes);
  }
}

void touch_first(void* data, std::size_t bytes) {
  const auto touch = [](const void* first, Index begin, Index end) {
    auto* const memory = static_cast<volatile char*>(const_cast<void*>(first));
    for (Index at = begin; at < end; ++at) memory[at * Index{page}] = 0;
  };
  const auto pages = static_cast<Index>((bytes + page - 1) / page);
  backend_runtime().run_on_host(Job{touch, data, pages, 1, nullptr, nullptr});
}

void zero_on_host(void* data, std::size_t bytes) {
  const auto zero = [](const void* first, Index begin, Index end) {
    std::memset(static_cast<char*>(const_cast<void*>(first)) + begin, 0,
                static_cast<std::size_t>(end - begin));
  };
  backend_runtime().run_on_host(Job{zero, data, static_cast<Index>(bytes), page, nullptr, nullptr});
}

void expose_to_sanitizer(const Block& block, std::size_t used) noexcept {
  if (__asan_poison_memory_region == nullptr) return;
  auto* const base = static_cast<std::byte*>(block.base);
  auto* const data = static_cast<std::byte*>(block.data);
  __asan_unpoison_memory_region(data, used);
  __asan_poison_memory_region(base, static_cast<std::size_t>(data - base));
  __asan_poison_memory_region(data + used, static_cast<std::size_t>(base + block.bytes - (data + used)));
}

bool is_sanitized() noexcept { return __asan_poison_memory_region != nullptr; }

DeviceMemory host_memory() {
  const auto total =
      static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(getpagesize());
  const std::size_t available = number_in("/proc/meminfo", "MemAvailable:") * 1024;
  const std::size_t free = available + number_in("/proc/self/status", "RssAnon:") * 1024;
  return {available == 0 || free > total ? total : free, total};
}

}  // namespace weft::detail
