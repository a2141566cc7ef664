// Matrix products on the host, by a CBLAS.
#include <mutex>
#include <weft/algorithms/layer/task.hpp>
#include <weft/algorithms/linalg/gemm.hpp>

#ifdef WEFT_HAVE_BLAS
#include <cblas.h>

// Null with a BLAS other than OpenBLAS or one that stands in for it.
[[gnu::weak]] int blas_threads() asm("openblas_get_num_threads");
[[gnu::weak]] void set_blas_threads(int threads) asm("openblas_set_num_threads");
[[gnu::weak]] int blas_threading() asm("openblas_get_parallel");
// Null without an OpenMP runtime.
[[gnu::weak]] int openmp_threads() asm("omp_get_max_threads");
[[gnu::weak]] void set_openmp_threads(int threads) asm("omp_set_num_threads");
#endif

namespace weft::detail {

#ifdef WEFT_HAVE_BLAS
namespace {

// An OpenBLAS built on OpenMP follows the calling thread's OpenMP setting, which is weft's own too.
bool blas_follows_openmp() {
  return blas_threading != nullptr && blas_threading() == 2 && openmp_threads != nullptr &&
         set_openmp_threads != nullptr;
}

// Keeps such a BLAS on this thread.
class OneThread {
 public:
  OneThread() : outer_(blas_follows_openmp() ? openmp_threads() : 1) {
    if (outer_ > 1) set_openmp_threads(1);
  }
  ~OneThread() {
    if (outer_ > 1) set_openmp_threads(outer_);
  }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;

 private:
  int outer_;
};

// The BLAS runs on weft's threads and starts none of its own, which would multiply with them. Its setting is
// process-wide, so the last product to finish puts the user's back.
class SingleThreadedBlas {
 public:
  SingleThreadedBlas() {
    const std::lock_guard locked(lock);
    if (users++ > 0 || blas_threads == nullptr || blas_follows_openmp()) return;
    outer = blas_threads();
    if (outer > 1) set_blas_threads(1);
  }
  ~SingleThreadedBlas() {
    const std::lock_guard locked(lock);
    if (--users == 0 && outer > 1) set_blas_threads(outer);
  }
  SingleThreadedBlas(const SingleThreadedBlas&) = delete;
  SingleThreadedBlas& operator=(const SingleThreadedBlas&) = delete;

 private:
  static inline std::mutex lock;
  static inline int users = 0;
  static inline int outer = 1;
};

// Cuts each product into a grid of near-square panels, so that the batch has about one for each thread.
class Panels {
 public:
  Panels(const Gemm& gemm, int threads) : gemm_(gemm) {
    const int wanted = gemm.batch >= 4 * threads || gemm.batch % threads == 0 ? 1 : threads;
    for (int down = 1; down <= wanted; ++down) {
      const int across = wanted / down;
      if (down * across != wanted) continue;
      // A panel packs its share of both factors.
      if (down > 1 && gemm.m / down + gemm.n / across >= gemm.m / down_ + gemm.n / across_) continue;
      down_ = down;
      across_ = across;
    }
  }

  Index count() const { return Index{gemm_.batch} * down_ * across_; }

  // Neighbouring panels go into one call.
  void multiply(Index begin, Index end) const {
    while (begin < end) {
      const Index product = begin / (Index{down_} * across_);
      const auto row = static_cast<int>(begin / across_ % down_);
      const auto column = static_cast<int>(begin % across_);
      const Index left = end - begin;
      const int columns = left < across_ - column ? static_cast<int>(left) : across_ - column;
      const int rows = columns < across_              ? 1
                       : left / across_ < down_ - row ? static_cast<int>(left / across_)
                                                      : down_ - row;
      multiply(product, edge(gemm_.m, row, down_), edge(gemm_.m, row + rows, down_),
               edge(gemm_.n, column, across_), edge(gemm_.n, column + columns, across_));
      begin += Index{rows} * columns;
    }
  }

 private:
  static int edge(int extent, int panel, int panels) {
    return panel == panels ? extent : static_cast<int>(Index{extent} * panel / panels) / 4 * 4;
  }

  void multiply(Index product, int top, int bottom, int left, int right) const {
    if (top == bottom || left == right) return;
    const auto at = [&]<class T>(const Gemm::Matrices& operand, Index row, Index column, int parts,
                                 T /*type*/) {
      const Index offset =
          operand.transposed ? row * operand.leading + column : row + column * operand.leading;
      return static_cast<T*>(const_cast<void*>(operand.data)) +
             (product * operand.batch_stride + offset) * parts;
    };
    const auto call = [&](auto routine, auto type, int parts, auto one, auto zero) {
      routine(CblasColMajor, gemm_.a.transposed ? CblasTrans : CblasNoTrans,
              gemm_.b.transposed ? CblasTrans : CblasNoTrans, bottom - top, right - left, gemm_.k, one,
              at(gemm_.a, top, 0, parts, type), gemm_.a.leading, at(gemm_.b, 0, left, parts, type),
              gemm_.b.leading, zero, at(gemm_.c, top, left, parts, type), gemm_.c.leading);
    };
    static constexpr float floats[] = {1, 0, 0};
    static constexpr double doubles[] = {1, 0, 0};
    switch (gemm_.element) {
      case Gemm::Element::real32:
        return call(cblas_sgemm, 0.0F, 1, 1.0F, 0.0F);
      case Gemm::Element::real64:
        return call(cblas_dgemm, 0.0, 1, 1.0, 0.0);
      case Gemm::Element::complex32:
        return call(cblas_cgemm, 0.0F, 2, floats, floats + 1);
      case Gemm::Element::complex64:
        return call(cblas_zgemm, 0.0, 2, doubles, doubles + 1);
    }
  }

  const Gemm& gemm_;
  int down_ = 1;
  int across_ = 1;
};

void multiply(Task& task, const Gemm& gemm) {
  const SingleThreadedBlas single;
  const Panels panels(gemm, host_thread_count());
  // The sizes predict the cost better than the last product would: about 8 multiply-adds per tick.
  const float operations = static_cast<float>(gemm.m) * static_cast<float>(gemm.n) *
                           static_cast<float>(gemm.k) * static_cast<float>(gemm.batch);
  const auto run = [](const void* context, Index begin, Index end) {
    const OneThread alone;
    static_cast<const Panels*>(context)->multiply(begin, end);
  };
  task.share(panels.count(), operations / 8 / static_cast<float>(panels.count()), run, &panels);
}

}  // namespace

Blas host_blas() { return multiply; }
#else
Blas host_blas() { return nullptr; }
#endif

}  // namespace weft::detail
