// Simulated devices. Their memory is the host's, and their work is done when the call that queued it returns.
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>
#include <weft/core/contract/link_guard.hpp>
#include <weft/runtime/driver.hpp>

#include "../../serial/scheduler.hpp"
#include "../reports/settings.hpp"
#include "watcher.hpp"

WEFT_DETAIL_DEFINES_BACKEND(checked)

namespace weft::detail {

namespace {

using checked::settings;

void copy_from_axis(const StridedCopy& copy, int axis, std::byte* to, const std::byte* from) {
  if (axis == copy.rank || axis == max_rank) {
    std::memcpy(to, from, copy.element_size);
    return;
  }
  for (Index at = 0; at < copy.extents[axis]; ++at) {
    copy_from_axis(copy, axis + 1, to + at * copy.to_strides[axis], from + at * copy.from_strides[axis]);
  }
}

class SimulatedDevices final : public Driver {
 public:
  int device_count() override { return settings().devices; }
  std::string why_no_device() override {
    return "WEFT_DEVICES is 0. Set it to 1 or more, or set WEFT_DEVICE=host.";
  }
  std::string device_name(int /*device*/) override { return "simulated"; }

  DeviceMemory memory(int device) override {
    const std::lock_guard lock(mutex_);
    return {settings().device_memory - used_on(device), settings().device_memory};
  }

  // Unified and pinned memory can exceed a device's own, as on a GPU.
  void* allocate(int device, MemoryKind kind, std::size_t bytes) override {
    const std::lock_guard lock(mutex_);
    const std::size_t charged = kind == MemoryKind::local ? bytes : 0;
    if (charged > settings().device_memory - used_on(device)) return nullptr;
    void* block = nullptr;
    if (posix_memalign(&block, 256, bytes) != 0) return nullptr;
    used_on(device) += charged;
    blocks_[static_cast<const std::byte*>(block)] = {bytes, device, kind};
    return block;
  }
  void release(int device, MemoryKind kind, void* block, std::size_t bytes) noexcept override {
    const std::lock_guard lock(mutex_);
    blocks_.erase(static_cast<const std::byte*>(block));
    std::free(block);
    if (kind == MemoryKind::local) used_on(device) -= bytes;
  }

  std::optional<checked::DeviceBlock> block_at(const std::byte* address) {
    const std::lock_guard lock(mutex_);
    const auto after = blocks_.upper_bound(address);
    if (after == blocks_.begin()) return {};
    const auto& [begin, block] = *std::prev(after);
    if (!std::less<>()(address, begin + block.bytes)) return {};
    return block;
  }

  Stream create_stream(int device) override { return {device, new_handle()}; }
  void wait(Stream /*stream*/) override {}
  DriverEvent create_event(int device) override { return {device, new_handle()}; }
  void record(DriverEvent /*event*/, Stream /*stream*/) override {}
  void wait(DriverEvent /*event*/) override {}
  bool done(DriverEvent /*event*/) override { return true; }
  void follow(Stream /*stream*/, DriverEvent /*event*/) override {}

  void zero(Stream /*stream*/, void* block, std::size_t bytes) override { std::memset(block, 0, bytes); }
  void copy(Stream /*stream*/, void* to, int /*to_device*/, const void* from, int /*from_device*/,
            std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  void copy(Stream /*stream*/, const StridedCopy& strided) override {
    copy_from_axis(strided, 0, strided.to, strided.from);
  }

 private:
  std::size_t& used_on(int device) {
    used_.resize(static_cast<std::size_t>(settings().devices));
    return used_[static_cast<std::size_t>(device)];
  }

  // Handles stand for nothing, but differ as a GPU's do.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  void* new_handle() { return reinterpret_cast<void*>(++handles_ * alignof(std::max_align_t)); }

  std::mutex mutex_;
  std::vector<std::size_t> used_;
  std::map<const std::byte*, checked::DeviceBlock> blocks_;
  std::atomic<std::uintptr_t> handles_ = 0;
};

}  // namespace

const Runtime& backend_runtime() {
  using serial::Scheduler;
  static const Runtime runtime{"checked", new SimulatedDevices, Scheduler::run, Scheduler::threads,
                               &checked::memory_watcher()};
  return runtime;
}

std::optional<checked::DeviceBlock> checked::device_block_at(const void* address) {
  return static_cast<SimulatedDevices*>(backend_runtime().driver)
      ->block_at(static_cast<const std::byte*>(address));
}

}  // namespace weft::detail
