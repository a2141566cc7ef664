// Matrix products on a GPU, by cuBLAS or rocBLAS.
#include <algorithm>
#include <list>
#include <mutex>
#include <thread>
#include <weft/algorithms/layer/task.hpp>
#include <weft/algorithms/linalg/gemm.hpp>
#include <weft/core/error.hpp>
#include <weft/runtime/shared_library.hpp>
#include <weft_vendor_api.hpp>

namespace weft::detail {
namespace {

using gpu::vendor::Status;

// cuBLAS and rocBLAS have the same signatures under different names.
struct BlasNames {
  const char* title;
  std::string files[2];
  const char* create;
  const char* destroy;
  const char* set_stream;
  const char* gemm[4];  // strided and batched, in the order of Gemm::Element
  int plain;
  int transposed;
};

#ifdef CUDART_VERSION
BlasNames blas_names() {
  return {"cuBLAS",
          {"libcublas.so." + std::to_string(CUDART_VERSION / 1000), "libcublas.so"},
          "cublasCreate_v2",
          "cublasDestroy_v2",
          "cublasSetStream_v2",
          {"cublasSgemmStridedBatched", "cublasDgemmStridedBatched", "cublasCgemmStridedBatched",
           "cublasZgemmStridedBatched"},
          0,   // CUBLAS_OP_N
          1};  // CUBLAS_OP_T
}
#else
BlasNames blas_names() {
  // The versioned name serves a machine without the development package.
  const int version = HIP_VERSION_MAJOR >= 6 ? HIP_VERSION_MAJOR - 2 : HIP_VERSION_MINOR >= 6 ? 3 : 0;
  return {"rocBLAS",
          {"librocblas.so", "librocblas.so." + std::to_string(version)},
          "rocblas_create_handle",
          "rocblas_destroy_handle",
          "rocblas_set_stream",
          {"rocblas_sgemm_strided_batched", "rocblas_dgemm_strided_batched", "rocblas_cgemm_strided_batched",
           "rocblas_zgemm_strided_batched"},
          111,   // rocblas_operation_none
          112};  // rocblas_operation_transpose
}
#endif

class Library {
 public:
  Library() {
#ifdef WEFT_HAVE_GPU_BLAS
    const SharedLibrary library(WEFT_VENDOR(GetDeviceCount), names_.create,
                                {names_.files[0], names_.files[1]});
#else
    const SharedLibrary library(WEFT_VENDOR(GetDeviceCount), names_.create, {});
#endif
    create_ = library.find<int(void**)>(names_.create);
    destroy_ = library.find<int(void*)>(names_.destroy);
    set_stream_ = library.find<int(void*, void*)>(names_.set_stream);
    complete_ = create_ != nullptr && destroy_ != nullptr && set_stream_ != nullptr;
    for (int element = 0; element < 4; ++element) {
      products_[element] = library.find<Product>(names_.gemm[element]);
      complete_ = complete_ && products_[element] != nullptr;
    }
  }

  bool complete() const { return complete_; }

  Status multiply(int device, void* stream, const Gemm& gemm) {
    // Real scalars are the first half of complex ones.
    static constexpr float narrow[] = {1, 0, 0, 0};
    static constexpr double wide[] = {1, 0, 0, 0};
    const bool is_wide = gemm.element == Gemm::Element::real64 || gemm.element == Gemm::Element::complex64;
    const void* const one = is_wide ? static_cast<const void*>(wide) : narrow;
    const void* const zero = is_wide ? static_cast<const void*>(wide + 2) : narrow + 2;

    // rocBLAS does not let two threads use one handle at once.
    const std::lock_guard lock(mutex_);
    void*& handle = handle_for(device, stream);
    if (handle == nullptr) {
      void* made = nullptr;
      if (const int status = create_(&made)) return cause_of(status, "start", device);
      handle = made;
    }
    if (const int status = set_stream_(handle, stream))
      return cause_of(status, "take the queue's stream", device);
    const int status = products_[static_cast<int>(gemm.element)](
        handle, operation_of(gemm.a), operation_of(gemm.b), gemm.m, gemm.n, gemm.k, one, gemm.a.data,
        gemm.a.leading, gemm.a.batch_stride, gemm.b.data, gemm.b.leading, gemm.b.batch_stride, zero,
        const_cast<void*>(gemm.c.data), gemm.c.leading, gemm.c.batch_stride, gemm.batch);
    return status == 0 ? WEFT_VENDOR(Success) : cause_of(status, "multiply", device);
  }

 private:
  using Product = int(void* handle, int a_operation, int b_operation, int m, int n, int k, const void* alpha,
                      const void* a, int a_leading, Index a_stride, const void* b, int b_leading,
                      Index b_stride, const void* beta, void* c, int c_leading, Index c_stride, int batch);

  // A handle owns a workspace of many megabytes, which two streams must not share.
  struct Kept {
    int device;
    void* stream;
    std::thread::id thread;  // for a per-thread stream
    void* handle;
  };
  static constexpr int most_handles = 16;  // on one device

  // Null if it has yet to be made. weft cannot tell when an adopted stream is gone, so the handle that has
  // been idle longest makes way. Destroying it waits for the device.
  void*& handle_for(int device, void* stream) {
    const auto thread =
        stream == WEFT_VENDOR(StreamPerThread) ? std::this_thread::get_id() : std::thread::id();
    int seen = 0;
    for (auto at = handles_.begin(); at != handles_.end(); ++at) {
      if (at->device != device) continue;
      const bool matches = at->stream == stream && at->thread == thread;
      if (!matches && ++seen < most_handles) continue;
      if (!matches) {
        if (at->handle != nullptr) destroy_(at->handle);
        *at = {device, stream, thread, nullptr};
      }
      handles_.splice(handles_.begin(), handles_, at);
      return at->handle;
    }
    return handles_.emplace_front(Kept{device, stream, thread, nullptr}).handle;
  }

  int operation_of(const Gemm::Matrices& operand) const {
    return operand.transposed ? names_.transposed : names_.plain;
  }

  // Returns the error of the runtime that made the device useless, if there is one, and else throws.
  Status cause_of(int status, const char* action, int device) const {
    const Status cause = WEFT_VENDOR(GetLastError)();
    if (std::ranges::count(gpu::vendor::sticky_errors, cause) != 0) return cause;
    throw Error(
        std::string("matmul: ") + names_.title + " could not " + action + " on device " +
        std::to_string(device) + " (its status is " + std::to_string(status) +
        "). If memory is short, call weft::trim_cache(); -DWEFT_USE_GPU_BLAS=OFF avoids the library.");
  }

  const BlasNames names_ = blas_names();
  int (*create_)(void**);
  int (*destroy_)(void*);
  int (*set_stream_)(void*, void*);
  Product* products_[4];
  bool complete_;
  std::mutex mutex_;
  std::list<Kept> handles_;  // the last used first
};

// Never destroyed, as arrays may outlive `main`.
Library& library() {
  static Library& instance = *new Library;
  return instance;
}

void multiply(Task& task, const Gemm& gemm) {
  task.enqueue([&](void* stream) { return library().multiply(task.device().number(), stream, gemm); });
}

}  // namespace

Blas gpu_blas() { return library().complete() ? multiply : nullptr; }

}  // namespace weft::detail
