// Jobs that one rank leaves early. leaving.sh runs them.
#include <sys/resource.h>

#include <cstdio>
#include <weft/distributed.hpp>

namespace {

using Plate = weft::DistributedGrid<double, 2>;

void fail_if(bool fails) {
  weft::for_each(1, WEFT_KERNEL(int) { WEFT_ASSERT(!fails, "on purpose"); });
  weft::wait();
}

void run(std::string_view how, bool is_last) {
  fail_if(is_last && how == "before-any-grid");
  MPI_Comm ranks = MPI_COMM_WORLD;
  if (how == "own-communicator") MPI_Comm_dup(MPI_COMM_WORLD, &ranks);
  const Plate u(ranks, "u", weft::Ranks{0, 1}, 600, 300);
  if (how == "own-communicator") MPI_Comm_free(&ranks);
  if (how == "killed" || how == "checkpoint") {
    weft::fill(u, how == "killed" ? 2 : 1);
    const rlimit most{1'400'000, 1'400'000}, no_core{0, 0};
    if (is_last && how == "killed" && setrlimit(RLIMIT_CORE, &no_core) == 0) setrlimit(RLIMIT_FSIZE, &most);
    return weft::write_npy("u.npy", u);
  }
  fail_if(is_last && how != "after-the-last-call" && how != "no-error");
  if (is_last && how == "no-error") return;
  weft::exchange_halos(u);
  weft::collect(u);
  fail_if(is_last);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  std::puts("done");
}

}  // namespace

int main(int argc, char** argv) try {
  const weft::MpiScope mpi(argc, argv);
  try {
    run(argv[1], mpi.rank() + 1 == mpi.size());
  } catch (const weft::KernelFault&) {
    std::puts("caught");
  }
} catch (...) {
  return 2;
}
