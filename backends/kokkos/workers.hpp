// The threads of Kokkos's host execution space. workers.cpp is compiled against the application's Kokkos and
// needs nothing else of weft.
#pragma once

namespace weft::detail::kokkos {

// Initialises Kokkos, until the program exits, unless it is running or has been finalised.
void start();

// How many threads `fork` would use if this thread called it now. Before Kokkos starts, how many it will
// have.
int worker_count();

// Whether `fork` may be called: Kokkos is running, and this thread is not inside one of its kernels.
bool can_fork();

using WorkerTask = void (*)(void* context, int thread, int worker_count);

// Calls `work` on the first `threads` threads of the pool, or on all if it has fewer. One thread at a time
// may call it.
void fork(int threads, WorkerTask work, void* context);

}  // namespace weft::detail::kokkos
