// The driver's optional entries, with stand-ins for the vendors' BLAS and monitoring libraries.
#include <weft/linalg.hpp>
#include <weft/runtime/driver.hpp>

#include "kernels.hpp"

namespace backend_test {
namespace {

struct BlasHandle {
  int device;
  sim::testing::Stream stream;
};

int handles_made = 0;
int handles_destroyed = 0;
int blas_status = 0;
constexpr int transposed = sim::testing::is_cuda ? 1 : 112;

template <class T>
int queue_products(BlasHandle* handle, int a_operation, int b_operation, int m, int n, int k, const T* alpha,
                   const T* a, int a_leading, long long a_stride, const T* b, int b_leading,
                   long long b_stride, const T* beta, T* c, int c_leading, long long c_stride, int batch) {
  EXPECT(handle->device == sim::testing::current() && *alpha == T(1) && *beta == T(0));
  const auto element = [=] {
    const Index row = threadIdx.x;
    const Index column = threadIdx.y;
    T sum(0);
    for (Index at = 0; at < k; ++at) {
      sum += a[blockIdx.x * a_stride +
               (a_operation == transposed ? row * a_leading + at : at * a_leading + row)] *
             b[blockIdx.x * b_stride +
               (b_operation == transposed ? at * b_leading + column : column * b_leading + at)];
    }
    c[blockIdx.x * c_stride + column * c_leading + row] = sum;
  };
  OK(sim::testing::start(dim3(static_cast<unsigned>(batch)),
                         dim3(static_cast<unsigned>(m), static_cast<unsigned>(n)), element, handle->stream));
  return blas_status;
}

weft::detail::Driver& driver() { return *weft::detail::backend_runtime().driver; }

// Two products of a 2 x 3 row-major matrix and a column of 3.
template <class T>
bool multiplies(const weft::Queue& queue, weft::detail::Gemm::Element element) {
  const Array<T> memory(queue, weft::unified, 19);
  T* const data = memory.data();
  for (int at = 0; at < 15; ++at) data[at] = T(static_cast<float>(at));
  using weft::detail::Task;
  const weft::QueueScope scope(queue);
  Task::run(queue.device(), "matmul", 4, memory, [&](Task& task, const auto& /*held*/) {
    weft::detail::gpu_blas()(
        task, {element, 2, 1, 3, 2, {data, 3, 6, true}, {data + 12, 3, 0, false}, {data + 15, 2, 2, false}});
  });
  queue.wait();
  return data[15] == T(41) && data[16] == T(158) && data[17] == T(275) && data[18] == T(392);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
#ifdef WEFT_SIM_CUDA
#define BLAS(cuda_name, hip_name) cuda_name

extern "C" int nvmlInit_v2() { return 0; }
// Only the simulator's second device has a figure.
extern "C" int nvmlDeviceGetHandleByPciBusId_v2(const char* id, void** /*device*/) {
  return std::string(id) == "fffe:11:00.0" ? 0 : 6;
}
extern "C" int nvmlDeviceGetUtilizationRates(void* /*device*/, unsigned* percentages) {
  percentages[0] = 25;
  percentages[1] = 90;
  return 0;
}
#else
#define BLAS(cuda_name, hip_name) hip_name
#endif

extern "C" int BLAS(cublasCreate_v2, rocblas_create_handle)(BlasHandle** handle) {
  static BlasHandle handles[64];
  *handle = &(handles[handles_made++] = {sim::testing::current(), nullptr});
  return 0;
}

extern "C" int BLAS(cublasDestroy_v2, rocblas_destroy_handle)(BlasHandle* handle) {
  EXPECT(handle->device == sim::testing::current());
  handle->device = -1;
  ++handles_destroyed;
  return 0;
}

extern "C" int BLAS(cublasSetStream_v2, rocblas_set_stream)(BlasHandle* handle, sim::testing::Stream stream) {
  handle->stream = stream;
  return 0;
}

#define PRODUCTS(name, T)                                                                                 \
  extern "C" int name(BlasHandle* handle, int p, int q, int m, int n, int k, const T* alpha, const T* a,  \
                      int lda, long long sa, const T* b, int ldb, long long sb, const T* beta, T* c,      \
                      int ldc, long long sc, int batch) {                                                 \
    return queue_products(handle, p, q, m, n, k, alpha, a, lda, sa, b, ldb, sb, beta, c, ldc, sc, batch); \
  }
PRODUCTS(BLAS(cublasSgemmStridedBatched, rocblas_sgemm_strided_batched), float)
PRODUCTS(BLAS(cublasDgemmStridedBatched, rocblas_dgemm_strided_batched), double)
PRODUCTS(BLAS(cublasCgemmStridedBatched, rocblas_cgemm_strided_batched), weft::Complex<float>)
PRODUCTS(BLAS(cublasZgemmStridedBatched, rocblas_zgemm_strided_batched), weft::Complex<double>)
// NOLINTEND(readability-identifier-naming)

ISOLATED_CASE("matrix products reach the vendor's BLAS, with one handle for each device and stream") {
  using Element = weft::detail::Gemm::Element;
  EXPECT(weft::detail::gpu_blas() != nullptr);
  const weft::Queue first(weft::device(0));
  const weft::Queue second(weft::device(1));
  EXPECT(multiplies<float>(first, Element::real32) && multiplies<double>(second, Element::real64));
  EXPECT(multiplies<weft::Complex<float>>(second, Element::complex32));
  EXPECT(multiplies<weft::Complex<double>>(first, Element::complex64));
  EXPECT(handles_made == 2);
  EXPECT(multiplies<float>(weft::Queue(weft::device(0)), Element::real32) && handles_made == 3);
  blas_status = 13;
  EXPECT(throws([&] { multiplies<float>(first, Element::real32); }, {"matmul", "BLAS", "13"}));
}

ISOLATED_CASE("the handles of streams that have come and gone are freed") {
  const weft::Queue lasting;
  for (int round = 0; round < 40; ++round) {
    const sim::testing::Stream stream = sim::testing::make_stream();
    EXPECT(
        multiplies<float>(weft::Queue::adopt(weft::device(0), stream), weft::detail::Gemm::Element::real32));
    EXPECT(multiplies<float>(lasting, weft::detail::Gemm::Element::real32));
    OK(GPU(StreamDestroy)(stream));
  }
  EXPECT(handles_made == 41 && handles_made - handles_destroyed == 16);
}

ISOLATED_CASE("the driver reports a device's architecture and load, or that the load is unknown") {
  const weft::detail::DeviceFacts facts = driver().facts(1);
  EXPECT(facts.compiled_for && facts.architecture == (sim::testing::is_cuda ? "sm_90" : "gfx90a"));
  EXPECT(!driver().load(0).has_value());
  if (sim::testing::is_cuda) EXPECT(driver().load(1) == 0.25);
}

ISOLATED_CASE("timed events measure the work between them") {
  const Array<int> values(weft::device(1), 100000);
  const weft::detail::Stream stream{1, weft::current_queue(weft::device(1)).native()};
  const auto before = *driver().create_timed_event(1);
  const auto after = *driver().create_timed_event(1);
  driver().record(before, stream);
  add(values, 1);
  driver().record(after, stream);
  driver().wait(after);
  EXPECT(driver().done(before) && driver().seconds_between(before, after) > 0);
}

}  // namespace backend_test
