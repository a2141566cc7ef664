#include <cstring>
#include <weft_sim/primitives.hpp>

#include "calls.hpp"
#include "memory.hpp"
#include "streams.hpp"

namespace weft_sim {

int primitives::call(const char* name, void* scratch, std::size_t& bytes, std::size_t items, void* stream,
                     std::function<void()> work) {
  const std::size_t needed = 256 + items / 64;
  return static_cast<int>(
      weft_sim::call(scratch == nullptr ? "PrimitiveSize" : name, CallKind::ordinary, [&] {
        if (scratch == nullptr) {
          bytes = needed;
          return Status::success;
        }
        Stream& queue = stream_of(stream);
        const Allocation held = allocation_of(scratch, needed);
        require(queue.device == current_device(), Status::invalid_handle);
        require(bytes >= needed && held.space == Space::device && held.device == queue.device,
                Status::invalid_value);
        submit(queue, WorkKind::kernel,
               [=, reachable = reachable_from(queue.device), runs = settings().blocks_at_each_end == 0] {
                 if (!still_allocated(scratch, held))
                   violation("the scratch of a %s was freed before it ran", name);
                 expose(reachable);
                 std::memset(scratch, 0x5a, needed);
                 if (runs) work();
               });
        return Status::success;
      }));
}

}  // namespace weft_sim
