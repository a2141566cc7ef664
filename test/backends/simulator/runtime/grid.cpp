// A fiber runs thread after thread as plain calls. Only when a thread has to wait does it keep the fiber, and
// another is started for the rest, so a kernel without barriers runs on one stack and never switches.
#include "grid.hpp"

#include <ucontext.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <utility>
#include <weft_sim/device.hpp>

#include "calls.hpp"
#include "collectives.hpp"
#include "fiber.hpp"
#include "memory.hpp"

namespace weft_sim {
namespace {

constexpr std::uint64_t most_idle_yields = std::uint64_t{1} << 24;

// The blocks come in the order (start + k * stride) mod count, which needs no table however large the grid.
struct BlockOrder {
  std::uint64_t total, count, left, position, stride;
};

struct Run {
  const Grid* grid;
  BlockOrder blocks;
  unsigned threads;
  unsigned running;
  unsigned unstarted;
  unsigned unfinished;
  unsigned next_in_order;
  unsigned order_step;
  unsigned stacks_used;
  unsigned ready_count;
  std::uint64_t random;
  std::uint64_t idle_yields;
  unsigned order[most_fibers];
  unsigned ready[most_fibers];
  Triple coordinates[most_fibers];
  Context contexts[most_fibers];
  Context host;
  struct sigaction host_handler;
};

Run run;

// Far cheaper than draw(), for the choices made at every switch.
unsigned pick(unsigned count) {
  run.random = run.random * 6364136223846793005 + 1442695040888963407;
  return static_cast<unsigned>((run.random >> 32) * count >> 32);
}

BlockOrder order_blocks(const Grid& grid) {
  const std::uint64_t total = std::uint64_t{grid.blocks.x} * grid.blocks.y * grid.blocks.z;
  const std::uint64_t count =
      grid.blocks_at_each_end == 0 ? total : std::min(total, 2 * grid.blocks_at_each_end);
  std::uint64_t stride = draw() % count;
  while (std::gcd(stride, count) != 1) ++stride;
  return {total, count, count, draw() % count, stride};
}

void order_threads(Triple shape) {
  unsigned thread = 0;
  for (unsigned z = 0; z < shape.z; ++z) {
    for (unsigned y = 0; y < shape.y; ++y) {
      for (unsigned x = 0; x < shape.x; ++x, ++thread) {
        run.coordinates[thread] = {x, y, z};
        run.order[thread] = thread;
        std::swap(run.order[thread], run.order[pick(thread + 1)]);
      }
    }
  }
  run.threads = thread;
}

bool begin_block() {
  BlockOrder& blocks = run.blocks;
  if (blocks.left == 0) return false;
  --blocks.left;
  blocks.position = (blocks.position + blocks.stride) % blocks.count;
  const std::uint64_t skipped = blocks.position < blocks.count / 2 ? 0 : blocks.total - blocks.count;
  const std::uint64_t number = blocks.position + skipped;
  const Triple shape = run.grid->blocks;
  place.block = {static_cast<unsigned>(number % shape.x), static_cast<unsigned>(number / shape.x % shape.y),
                 static_cast<unsigned>(number / shape.x / shape.y)};

  run.unstarted = run.unfinished = run.threads;
  run.next_in_order = pick(run.threads);
  run.order_step = pick(2) == 0 ? 1 : run.threads - 1;
  run.idle_yields = 0;
  run.stacks_used = 0;
  std::memset(dynamic_shared, 0xff, run.grid->shared_bytes);
  begin_collectives(run.threads);
  return true;
}

void enter(unsigned thread) {
  run.running = thread;
  place.thread = run.coordinates[thread];
}

Context take_ready() {
  if (run.ready_count == 0) {
    violation(
        "deadlock in block (%u, %u, %u): some lanes wait in a shuffle or vote for others that wait elsewhere",
        place.block.x, place.block.y, place.block.z);
  }
  unsigned& chosen = run.ready[pick(run.ready_count)];
  enter(chosen);
  chosen = run.ready[--run.ready_count];
  return run.contexts[run.running];
}

[[noreturn]] void continue_elsewhere(Context next) {
  Context finished = nullptr;
  weft_sim_switch(&finished, next);
  __builtin_unreachable();
}

void run_threads() noexcept {
  const Kernel kernel = run.grid->kernel;
  void* const* const arguments = run.grid->arguments;
  while (run.unstarted > 0) {
    --run.unstarted;
    run.next_in_order += run.order_step;
    if (run.next_in_order >= run.threads) run.next_in_order -= run.threads;
    const unsigned thread = run.order[run.next_in_order];
    enter(thread);
    kernel.call(kernel.entry, arguments);
    --run.unfinished;
    leave_collectives(thread);
  }
}

void fiber_body() {
  run_threads();
  continue_elsewhere(run.unfinished > 0 ? take_ready() : run.host);
}

Context new_fiber() { return start_fiber(run.stacks_used++, fiber_body); }

void on_segmentation_fault(int signal, siginfo_t* info, void* context) {
  const bool is_write = (static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR] & 2) != 0;
  if (in_kernel && count_page(info->si_addr, is_write)) return;
  if (in_kernel) fault(Status::illegal_address, "an illegal address", info->si_addr);
  // Another host thread faulted. It will again on return, and meet the program's own handler.
  sigaction(signal, &run.host_handler, nullptr);
}

}  // namespace

void run_grid(const Grid& grid) {
  // It ends at a guard, so that an overrun faults.
  static unsigned char* const shared_end = map_between_guards(vendor.shared_bytes_after_opt_in);
  dynamic_shared = shared_end - (grid.shared_bytes + 15) / 16 * 16;
  place.block_size = grid.threads;
  place.grid_size = grid.blocks;
  place.lanes = settings().lanes;
  place.first_parameter = grid.kernel.parameter_sizes[0] != 0 ? grid.arguments[0] : nullptr;
  run.grid = &grid;
  run.random = draw();
  run.blocks = order_blocks(grid);
  run.ready_count = 0;
  order_threads(grid.threads);

  // For this kernel only: test frameworks install their own handler around each test.
  struct sigaction handler{};
  handler.sa_sigaction = on_segmentation_fault;
  handler.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  sigaction(SIGSEGV, &handler, &run.host_handler);
  in_kernel = true;
  while (!devices_lost() && begin_block()) weft_sim_switch(&run.host, new_fiber());
  in_kernel = false;
  sigaction(SIGSEGV, &run.host_handler, nullptr);
}

unsigned running_thread(const char* what) {
  if (!in_kernel) violation("the host called %s, which exists only in kernels", what);
  return run.running;
}

void suspend_thread() {
  const unsigned thread = run.running;
  Context next = run.unstarted > 0 ? new_fiber() : take_ready();
  // A thread that was woken while it ran may be its own successor.
  if (run.unstarted > 0 || run.running != thread) weft_sim_switch(&run.contexts[thread], next);
}

void wake_thread(unsigned thread) { run.ready[run.ready_count++] = thread; }

void yield_thread() {
  const unsigned thread = running_thread("a fence");
  if (++run.idle_yields == most_idle_yields) {
    violation("block (%u, %u, %u) seems to spin on a block that has not started; blocks start in any order",
              place.block.x, place.block.y, place.block.z);
  }
  wake_thread(thread);
  suspend_thread();
}

void begin_atomic(const void* address, std::size_t size, bool may_yield) {
  running_thread("an atomic function");
  if (reinterpret_cast<std::uintptr_t>(address) % size != 0) {
    fault(Status::illegal_address, "a misaligned atomic", address);
  }
  if (on_fiber_stack(address)) fault(Status::illegal_address, "an atomic on a local variable", address);
  if (!settings().atomics_cross_bus && is_host_memory(address))
    violation("an atomic on the host's memory, which this bus does not carry");
  if (may_yield && pick(8) == 0) yield_thread();
}

bool is_lost_on_bus(const void* address) { return vendor.bus_loses_atomics && is_host_memory(address); }

void trap() {
  running_thread("a trap");
  fault(Status::launch_failure, "a trap", nullptr);
}

void fault(Status status, const char* what, const void* address) {
  std::fprintf(stderr, "GPU simulator: %s (%p) in thread (%u, %u, %u) of block (%u, %u, %u)\n", what, address,
               place.thread.x, place.thread.y, place.thread.z, place.block.x, place.block.y, place.block.z);
  if (settings().faults_abort) violation("the runtime ends the process at a fault");
  lose_devices(status);
  continue_elsewhere(run.host);
}

}  // namespace weft_sim
