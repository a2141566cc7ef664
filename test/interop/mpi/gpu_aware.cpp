// A stand-in for a GPU-aware MPI on the simulator, through MPI's profiling interface. As a real one may, it
// copies on whichever device is current, and here that must be the memory's own.
#include <cuda_runtime_api.h>
#include <mpi.h>

#include <cstdio>
#include <map>
#include <vector>

namespace {

struct Staged {
  void* target;  // null for a message that is sent
  std::vector<char> bytes;
};
std::map<MPI_Request, Staged> in_flight;

bool is_on_device(const void* address) {
  cudaPointerAttributes found{};
  int current = -1;
  if (cudaPointerGetAttributes(&found, address) != cudaSuccess || found.type != cudaMemoryTypeDevice)
    return false;
  if (cudaGetDevice(&current) == cudaSuccess && current == found.device) return true;
  std::fprintf(stderr, "MPI was given memory of device %d while device %d was current\n", found.device,
               current);
  return PMPI_Abort(MPI_COMM_WORLD, 1) == MPI_SUCCESS;
}

void land(const std::vector<MPI_Request>& requests) {
  for (const MPI_Request request : requests) {  // NOLINT(misc-misplaced-const)
    const auto staged = in_flight.extract(request);
    if (staged.empty() || staged.mapped().target == nullptr || !is_on_device(staged.mapped().target))
      continue;
    cudaMemcpy(staged.mapped().target, staged.mapped().bytes.data(), staged.mapped().bytes.size(),
               cudaMemcpyDefault);
  }
}

}  // namespace

// weft sends only bytes. A synchronous send has a request of its own, where a short one might not.
extern "C" int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks,
                         MPI_Request* request) {
  if (!is_on_device(data)) return PMPI_Isend(data, count, type, peer, tag, ranks, request);
  Staged staged{nullptr, std::vector<char>(static_cast<std::size_t>(count))};
  cudaMemcpy(staged.bytes.data(), data, staged.bytes.size(), cudaMemcpyDefault);
  const int status = PMPI_Issend(staged.bytes.data(), count, type, peer, tag, ranks, request);
  in_flight[*request] = std::move(staged);
  return status;
}

extern "C" int MPI_Irecv(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks,
                         MPI_Request* request) {
  if (!is_on_device(data)) return PMPI_Irecv(data, count, type, peer, tag, ranks, request);
  Staged staged{data, std::vector<char>(static_cast<std::size_t>(count))};
  const int status = PMPI_Irecv(staged.bytes.data(), count, type, peer, tag, ranks, request);
  in_flight[*request] = std::move(staged);
  return status;
}

extern "C" int MPI_Testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  const std::vector<MPI_Request> awaited(requests, requests + count);
  const int status = PMPI_Testall(count, requests, done, statuses);
  if (*done != 0) land(awaited);
  return status;
}
