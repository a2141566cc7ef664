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

// What a persistent request moves each time that it starts.
struct Persistent {
  void* memory;
  bool is_sent;
  std::vector<char> bytes;
};
std::map<MPI_Request, Persistent> persistent;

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
    if (const auto kept = persistent.find(request); kept != persistent.end()) {
      const auto& [memory, is_sent, bytes] = kept->second;
      if (!is_sent && is_on_device(memory)) cudaMemcpy(memory, bytes.data(), bytes.size(), cudaMemcpyDefault);
    }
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

extern "C" int MPI_Send_init(const void* data, int count, MPI_Datatype type, int peer, int tag,
                             MPI_Comm ranks, MPI_Request* request) {
  if (!is_on_device(data)) return PMPI_Send_init(data, count, type, peer, tag, ranks, request);
  Persistent kept{const_cast<void*>(data), true, std::vector<char>(static_cast<std::size_t>(count))};
  const int status = PMPI_Send_init(kept.bytes.data(), count, type, peer, tag, ranks, request);
  persistent[*request] = std::move(kept);
  return status;
}

extern "C" int MPI_Recv_init(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks,
                             MPI_Request* request) {
  if (!is_on_device(data)) return PMPI_Recv_init(data, count, type, peer, tag, ranks, request);
  Persistent kept{data, false, std::vector<char>(static_cast<std::size_t>(count))};
  const int status = PMPI_Recv_init(kept.bytes.data(), count, type, peer, tag, ranks, request);
  persistent[*request] = std::move(kept);
  return status;
}

extern "C" int MPI_Startall(int count, MPI_Request* requests) {
  for (int at = 0; at < count; ++at) {
    const auto kept = persistent.find(requests[at]);
    if (kept == persistent.end()) continue;
    auto& [memory, is_sent, bytes] = kept->second;
    if (is_sent && is_on_device(memory)) cudaMemcpy(bytes.data(), memory, bytes.size(), cudaMemcpyDefault);
  }
  return PMPI_Startall(count, requests);
}

extern "C" int MPI_Request_free(MPI_Request* request) {
  persistent.erase(*request);
  return PMPI_Request_free(request);
}

extern "C" int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  const std::vector<MPI_Request> awaited(requests, requests + count);
  const int status = PMPI_Waitall(count, requests, statuses);
  land(awaited);
  return status;
}
