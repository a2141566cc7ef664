#include "workers.hpp"

#include <pthread.h>

#include <Kokkos_Core.hpp>
#include <atomic>
#include <cstdlib>
#include <stdexcept>

namespace weft::detail::kokkos {

namespace {

using Space = Kokkos::DefaultHostExecutionSpace;
static_assert(std::is_same_v<Space, Kokkos::DefaultExecutionSpace>,
              "weft's kokkos back end runs on the host. With a GPU Kokkos, use its cuda or hip back end.");

// Kokkos registers its spaces from constructors that run after the application's and just after this one, so
// it cannot be started while arrays at namespace scope are being made.
std::atomic<bool> statics_are_made{false};
const struct MarkStatics {
  MarkStatics() { statics_are_made.store(true); }
} mark_statics;

// A forked child has none of the threads that Kokkos had started.
bool is_forked_from_kokkos = false;
[[gnu::constructor(101)]] void watch_forks() {
  pthread_atfork(nullptr, nullptr, [] { is_forked_from_kokkos = Kokkos::is_initialized(); });
}

// Kokkos deadlocks or aborts if a kernel is launched from one of these threads.
bool is_barred_thread() {
  if (is_forked_from_kokkos) return true;
#if defined(KOKKOS_ENABLE_OPENMP)
  return omp_get_level() > 0;
#elif defined(KOKKOS_ENABLE_THREADS) && KOKKOS_VERSION >= 40200
  return !Kokkos::Impl::ThreadsInternal::is_process();  // `fork` deals with that thread
#elif defined(KOKKOS_ENABLE_THREADS)
  return !Kokkos::Impl::ThreadsExec::is_process() || Kokkos::Impl::ThreadsExec::in_parallel() != 0;
#else
  return false;
#endif
}

bool is_finalized() {
#if KOKKOS_VERSION >= 30700
  return Kokkos::is_finalized();
#else
  return false;  // It cannot be asked, but may be initialised again.
#endif
}

void initialize_until_exit() {
  if (Kokkos::is_initialized() || is_finalized()) return;
  // Its advice on binding threads is for programs that chose to start it.
#if KOKKOS_VERSION >= 30700
  Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
#else
  Kokkos::InitArguments arguments;
  arguments.disable_warnings = true;
  Kokkos::initialize(arguments);
#endif
  std::atexit([] {
    if (Kokkos::is_initialized() && !is_barred_thread()) Kokkos::finalize();
  });
}

}  // namespace

void start() {
  if (!statics_are_made.load(std::memory_order_relaxed) || is_barred_thread()) return;
  [[maybe_unused]] static const bool once = (initialize_until_exit(), true);
}

bool can_fork() {
#if KOKKOS_VERSION < 40000
  // Before version 4, OpenMP is initialised for one thread only.
  if (!Space::impl_is_initialized()) return false;
#endif
  return Kokkos::is_initialized() && !is_barred_thread();
}

int worker_count() {
  if (can_fork()) {
    static const int pool = Space().concurrency();  // Making a Space allocates.
    return pool;
  }
#if defined(KOKKOS_ENABLE_OPENMP)
  if (!Kokkos::is_initialized() && !is_finalized() && !is_barred_thread()) return omp_get_max_threads();
#endif
  return 1;
}

void fork(int threads, WorkerTask work, void* context) {
  // One index for every thread of the pool, so that a part is on the same thread however many take part.
  const int pool = Space().concurrency();
  const int size = threads < pool ? threads : pool;
  Kokkos::RangePolicy<Space, Kokkos::Schedule<Kokkos::Static>, Kokkos::IndexType<int>> everyone(0, pool);
  std::atomic<bool> started{false};
  try {
    Kokkos::parallel_for("weft", everyone.set_chunk_size(1), [=, &started](int thread) {
      if (thread == 0) started.store(true, std::memory_order_relaxed);
      if (thread < size) work(context, thread, size);
    });
  } catch (const std::runtime_error&) {
    // Kokkos's Threads cannot be asked whether their first thread is in a kernel, but refuse a second one.
    if (started.load(std::memory_order_relaxed)) throw;
    work(context, 0, 1);
  }
}

}  // namespace weft::detail::kokkos
