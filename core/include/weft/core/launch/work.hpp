// A launch's kernel and range as one object without a type, which core may run now, or keep for a chain or a
// graph.
#pragma once

#include <cstddef>
#include <weft/core/contract/file_build.hpp>
#include <weft/core/index.hpp>

namespace weft::detail {

class Launch;
class PendingLaunches;
class Recording;

// What a chain may do with a launch.
enum class Chaining : unsigned char {
  never,
  in_parts,  // on the host, by `run_part`
  watched,   // it runs at once, and the back end verifies its reach
};

struct WorkType {
  std::size_t size, alignment;
  void (*run)(Launch& launch, void* work);
  void (*destroy)(void* work) noexcept;
  // Runs the items of a box on the calling thread. Along the last axis the box starts a multiple of
  // `part_grain` items after the launch does, so each item meets the instructions that `run` would give it.
  void (*run_part)(void* work, const Index* begin, const Index* extent);
  Chaining chaining;
  bool borrows;        // it refers to a kernel that cannot be copied
  bool calls_library;  // which may allocate or wait, and so stays out of the vendor's graphs
};

inline constexpr Index part_grain = 64;

template <class Work>
void destroy_work(void* work) noexcept {
  WEFT_DETAIL_NOTE_FILE_OF(Work);
  static_cast<Work*>(work)->~Work();
}

// The items of a launch that a chain may take. The last axis runs fastest.
struct ItemBox {
  int rank = 0;  // 0 for all other work
  bool reversed = false;
  const Index* begin = nullptr;
  const Index* extent = nullptr;
};

// What this thread's launches go to, where they do not simply run.
struct Deferral {
  PendingLaunches* chain = nullptr;
  Recording* recording = nullptr;
};
extern constinit thread_local Deferral deferral;

// Runs what this thread's chain has pending.
void run_pending();

// Before host code waits for work or uses its results: runs what is pending, and throws during `record`.
// `call` names the waiting call.
void settle_in_full(const char* call);
inline void settle(const char* call) {
  if (deferral.chain != nullptr || deferral.recording != nullptr) settle_in_full(call);
}

// Whether this thread's work is being recorded rather than run. Work that a kernel starts never is.
bool is_recording();

// Keeps host code for the graph that is being recorded, and takes over `object`, also if it throws.
// `holder` has noted its arrays.
void record_host_code(const Launch& holder, void* object, void (*run)(void*), void (*destroy)(void*));

}  // namespace weft::detail
