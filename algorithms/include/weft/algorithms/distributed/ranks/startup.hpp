#pragma once

#include <weft/algorithms/distributed/ranks/channel.hpp>
#include <weft/algorithms/layer/task.hpp>
#include <weft/core/device.hpp>

namespace weft {

/// Starts MPI unless it is running, and then also ends it. Starting is collective over MPI_COMM_WORLD. Only
/// the thread that makes it may call MPI.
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
    if (started_) start(argc, argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  static void start(int* argc, char*** argv) {
    int provided = 0;
    const auto init = [&] {
      detail::mpi::check(MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided), "MPI_Init_thread");
    };
    // A GPU-aware MPI binds itself to the device that is selected when it starts.
    detail::with_device_selected(device_count() > 0 ? current_device() : host(), detail::HostCode(init));
    if (provided < MPI_THREAD_FUNNELED && host_thread_count() > 1) {
      throw Error("this MPI does not allow threads, and weft has " + std::to_string(host_thread_count()) +
                  ". Use one that gives MPI_THREAD_FUNNELED, or set OMP_NUM_THREADS=1.");
    }
    // So that a rank which leaves before the first grid is made is missed, too.
    detail::mpi::Channel::of(MPI_COMM_WORLD);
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
