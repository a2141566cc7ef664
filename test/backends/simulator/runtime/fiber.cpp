#include "fiber.hpp"

#include <sys/mman.h>

#include <cstdint>

#include "calls.hpp"

// The registers that the x86-64 System V ABI has a callee preserve.
asm(R"(
  .pushsection .text
  .globl weft_sim_switch
  .type weft_sim_switch, @function
  .p2align 4
weft_sim_switch:
  pushq %rbp
  pushq %rbx
  pushq %r12
  pushq %r13
  pushq %r14
  pushq %r15
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  popq %r15
  popq %r14
  popq %r13
  popq %r12
  popq %rbx
  popq %rbp
  ret
  .size weft_sim_switch, . - weft_sim_switch
  .popsection
)");

namespace weft_sim {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t stack_bytes = std::size_t{512} << 10;  // CUDA's limit on a thread's local memory.
// An odd number of pages, so that the stacks' tops do not all fall in one set of the TLB.
constexpr std::size_t stack_pitch = stack_bytes + 17 * page;
constexpr int saved_registers = 6;

unsigned char* stacks = nullptr;
bool stack_mapped[most_fibers] = {};

unsigned char* reserve(std::size_t bytes) {
  void* const start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) violation("cannot reserve %zu bytes of address space", bytes);
  return static_cast<unsigned char*>(start);
}

void make_usable(unsigned char* start, std::size_t bytes) {
  if (mprotect(start, bytes, PROT_READ | PROT_WRITE) != 0) violation("cannot map %zu bytes", bytes);
}

}  // namespace

Context start_fiber(unsigned stack, void (*body)()) {
  if (stacks == nullptr) stacks = reserve(most_fibers * stack_pitch);
  unsigned char* const end = stacks + (stack + 1) * stack_pitch;
  if (!stack_mapped[stack]) make_usable(end - stack_bytes, stack_bytes);
  stack_mapped[stack] = true;

  // Staggered, so that the tops do not all fall in one set of the cache either.
  auto* top = reinterpret_cast<void**>(end - std::size_t{stack} * 5 % 48 * 64);
  *--top = nullptr;  // The return address of `body`, which ends a backtrace.
  *--top = reinterpret_cast<void*>(body);
  return top - saved_registers;
}

bool on_fiber_stack(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(stacks) <
         most_fibers * stack_pitch;
}

unsigned char* map_between_guards(std::size_t bytes) {
  constexpr std::size_t guard = std::size_t{1} << 20;
  const std::size_t usable = (bytes + page - 1) / page * page;
  unsigned char* const start = reserve(guard + usable + guard) + guard;
  make_usable(start, usable);
  return start + usable;
}

}  // namespace weft_sim
