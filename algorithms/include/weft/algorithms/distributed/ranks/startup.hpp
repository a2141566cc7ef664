#pragma once

#include <weft/algorithms/distributed/ranks/communicator.hpp>
#include <weft/core/device.hpp>

namespace weft {

/// Starts MPI unless it is running, and then also ends it. Only the thread that makes it may call MPI.
class MpiScope {
 public:
  MpiScope() : MpiScope(nullptr, nullptr) {}
  MpiScope(int& argc, char**& argv) : MpiScope(&argc, &argv) {}
  ~MpiScope() {
    if (!started_ || !detail::mpi::is_running()) return;
    // MPI_Finalize waits for all ranks, and the others may never come. Leaving it out ends the job instead.
    if (std::uncaught_exceptions() == 0) MPI_Finalize();
  }
  MpiScope(const MpiScope&) = delete;
  MpiScope& operator=(const MpiScope&) = delete;

  /// This process's rank in MPI_COMM_WORLD, and the number of ranks.
  int rank() const { return rank_; }
  int size() const { return size_; }

 private:
  MpiScope(int* argc, char*** argv) : started_(!detail::mpi::is_running()) {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended != 0) throw Error("MPI has been finalised and cannot start again. Make one MpiScope, in main.");
    int provided = 0;
    if (started_)
      detail::mpi::check(MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided), "MPI_Init_thread");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  bool started_;
  int rank_ = 0, size_ = 1;
};

/// Collective. Deals a node's devices out to its ranks in turn. Under the common launchers this is the
/// current device already; under others, put it in a DeviceScope.
inline Device device_for_rank(MPI_Comm communicator) {
  detail::mpi::require_running();
  MPI_Comm node = MPI_COMM_NULL;
  detail::mpi::check(MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node),
                     "MPI_Comm_split_type");
  int rank = 0;
  MPI_Comm_rank(node, &rank);
  MPI_Comm_free(&node);
  return device(device_count() == 0 ? 0 : rank % device_count());
}

}  // namespace weft
