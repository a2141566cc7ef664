// The limits on a launch, and the copy of its arguments.
#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <utility>
#include <vector>
#include <weft_sim/launch.hpp>

#include "api.hpp"
#include "calls.hpp"
#include "grid.hpp"
#include "memory.hpp"
#include "streams.hpp"

namespace weft_sim {
namespace {

using KernelOnDevice = std::pair<const void*, int>;

std::map<KernelOnDevice, std::size_t>& opted_in() {
  static auto& instance = *new std::map<KernelOnDevice, std::size_t>;
  return instance;
}

std::map<const void*, Kernel>& registered() {
  static auto& instance = *new std::map<const void*, Kernel>;
  return instance;
}

std::size_t shared_limit(const void* entry, int device) {
  const auto found = opted_in().find({entry, device});
  return found == opted_in().end() ? vendor.shared_bytes : found->second;
}

void require_shape(Triple grid, Triple block) {
  const DeviceFacts facts;
  const unsigned blocks[] = {grid.x, grid.y, grid.z};
  const unsigned threads[] = {block.x, block.y, block.z};
  for (int axis = 0; axis < 3; ++axis) {
    require(blocks[axis] > 0 && blocks[axis] <= settings().grid_limit[axis], Status::invalid_configuration);
    require(threads[axis] > 0 && std::cmp_less_equal(threads[axis], facts.block_limit[axis]),
            Status::invalid_configuration);
    require(!vendor.threads_per_axis_fit_32_bits || std::uint64_t{blocks[axis]} * threads[axis] <= UINT32_MAX,
            Status::invalid_configuration);
  }
  const unsigned total = block.x * block.y * block.z;
  require(std::cmp_less_equal(total, facts.threads_per_block), Status::invalid_configuration);
  require(total <= settings().threads_that_fit, Status::launch_out_of_resources);
}

class Arguments {
 public:
  Arguments(const std::size_t* sizes, void* const* sources) {
    std::size_t total = 0;
    for (const std::size_t* size = sizes; *size != 0; ++size) total += *size;
    require(total <= vendor.parameter_bytes, Status::invalid_value);
    bytes_.resize(total);
    char* next = bytes_.data();
    for (std::size_t k = 0; sizes[k] != 0; next += sizes[k++]) {
      addresses_.push_back(std::memcpy(next, sources[k], sizes[k]));
    }
  }

  void* const* addresses() const { return addresses_.data(); }

 private:
  std::vector<char> bytes_;
  std::vector<void*> addresses_;
};

}  // namespace

const void* register_kernel(const Kernel& kernel) {
  const std::lock_guard lock(runtime_lock());
  return registered().emplace(reinterpret_cast<const void*>(kernel.entry), kernel).first->first;
}

Kernel registered_kernel(const void* address) {
  const std::lock_guard lock(runtime_lock());
  const auto found = registered().find(address);
  if (found == registered().end()) violation("%p is launched, but is no kernel", address);
  return found->second;
}

int launch(const Kernel& kernel, Triple grid, Triple block, void* const* arguments, std::size_t shared_bytes,
           void* stream) {
  return static_cast<int>(call("LaunchKernel", CallKind::ordinary, [&] {
    Stream& queue = stream_of(stream);
    const int device = queue.device;
    require(!vendor.launch_needs_current_device || device == current_device(), Status::invalid_handle);
    if (!settings().has_code) violation("a kernel without code is launched, which crashes some of ROCm 6");
    require_shape(grid, block);
    require(shared_bytes <= shared_limit(reinterpret_cast<const void*>(kernel.entry), device),
            Status::invalid_value);
    const auto copied = std::make_shared<const Arguments>(kernel.parameter_sizes, arguments);
    const Grid work{kernel, copied->addresses(), grid, block, shared_bytes, settings().blocks_at_each_end};
    submit(queue, WorkKind::kernel, [work, copied, reachable = reachable_from(device)] {
      (settings().counts_traffic ? watch_pages : expose)(reachable);
      run_grid(work);
    });
    return Status::success;
  }));
}

Status allow_shared_bytes(const void* entry, int bytes) {
  return call("FuncSetAttribute", CallKind::ordinary, [&] {
    require(bytes >= 0 && std::cmp_less_equal(bytes, vendor.shared_bytes_after_opt_in),
            Status::invalid_value);
    opted_in()[{entry, current_device()}] = static_cast<std::size_t>(bytes);
    return Status::success;
  });
}

Status get_kernel_limits(const void* entry, int* threads, int* shared_bytes) {
  return call("FuncGetAttributes", CallKind::ordinary, [&] {
    require(settings().has_code, vendor.without_code);
    *threads = static_cast<int>(settings().threads_that_fit);
    *shared_bytes = static_cast<int>(shared_limit(entry, current_device()));
    return Status::success;
  });
}

}  // namespace weft_sim
