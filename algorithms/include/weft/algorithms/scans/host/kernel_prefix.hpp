// `weft::scan` on the host. The values are stored, scanned where they lie, and then used. So each kernel runs
// once for an item, in the vectorised loops of a `for_each`, and the scan between them is that of an array.
#pragma once

#include <new>
#include <weft/algorithms/layer/plans.hpp>
#include <weft/algorithms/scans/host/faster_of_two.hpp>
#include <weft/algorithms/scans/host/prefix.hpp>
#include <weft/algorithms/scans/kernel_prefix.hpp>

namespace weft::detail {

template <class Kernel, class Parameter, class... Rest>
struct CallingWithIndex : Calling<Kernel, Parameter, Rest...> {
  template <int, class...>
  using IndexAt = Parameter;
};

// These two are kernels of the range's own indices.
template <class T, class Kernel>
struct StoreValues {
  using Parameter = typename IndexFor<Kernel, 1, 0>::type;
  mutable Kernel kernel;
  Window<T> values;

  using weft_traits = CallingWithIndex<Kernel, Parameter>;
  void operator()(Parameter i) const { values(static_cast<Index>(i)) = converted<T>(kernel(i)); }
};

template <class T, class Kernel>
struct UseResults {
  using Parameter = IndexAt<Kernel, 0, Index, T&>;
  mutable Kernel kernel;
  Window<T> results;

  using weft_traits = CallingWithIndex<Kernel, Parameter, T&>;
  void operator()(Parameter i) const { kernel(i, results(static_cast<Index>(i))); }
};

template <class T, class Op>
using WindowPrefix = Prefix<true, T, Window<T>, StoreTo<Window<T>>, Op>;

// The steps of a look-back, in which each thread stores one chunk at a time, in its own cache.
template <class T, class ValueKernel, class UseKernel, class Op>
struct KernelSteps : KernelPrefix<T, ValueKernel, UseKernel, Op> {
  using Inner = StepsFor<WindowPrefix<T, Op>>;
  Index length;  // of a chunk

  class Memory {
   public:
    Memory() = default;
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;
    ~Memory() { ::operator delete(values_, alignment); }

    // The count is the same in every call.
    T* values(Index count) {
      if (values_ == nullptr)
        values_ = ::operator new(sizeof(T) * static_cast<std::size_t>(count), alignment);
      return static_cast<T*>(values_);
    }
    typename Inner::Memory inner;

   private:
    static constexpr std::align_val_t alignment{alignof(T) > 64 ? alignof(T) : 64};
    void* values_ = nullptr;
  };

  T sum(Index chunk, Memory& memory) const {
    run<StoreValues<T, ValueKernel>>(this->read, chunk, memory);
    const bool is_needed = !scans_exactly<T> || (chunk + 1) * length < this->size;
    return is_needed ? inner(chunk, memory).sum(chunk, memory.inner) : this->start();
  }

  void finish(Index chunk, const T& before, Index next, Memory& memory) const {
    if constexpr (may_count_flags) {
      // The last chunk, which may be short and gives the total, goes the usual way.
      std::uint64_t flags[host_staged_bytes / sizeof(T) / 64];
      if ((chunk + 1) * length < this->size &&
          pack_flags({memory.values(length), length, sizeof(T)}, flags)) {
        static thread_local FasterOfTwo ways;
        if (ways.start()) {
          use_by_flags(chunk, before, flags);
        } else {
          use_in_order(chunk, before, next, memory);
        }
        return ways.stop();
      }
    }
    use_in_order(chunk, before, next, memory);
  }

 private:
  static constexpr bool may_count_flags =
      std::is_same_v<Op, Plus> && std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

  void use_in_order(Index chunk, const T& before, Index next, Memory& memory) const {
    const T through = inner(chunk, memory).finish(chunk, before, next, memory.inner);
    run<UseResults<T, UseKernel>>(this->write, chunk, memory);
    if ((chunk + 1) * length >= this->size) this->total(0) = through;
  }

  // Values of 0 and 1 mostly pack a list, by a use that branches on the same test. Of every 64 items, those
  // with a 1 go first, so the processor guesses that branch right. That gains 4 times on a random half, and
  // loses on a use without a branch.
  [[gnu::noinline, gnu::flatten]] void use_by_flags(Index chunk, T start, const std::uint64_t* flags) const {
    using Parameter = typename UseResults<T, UseKernel>::Parameter;
    UseKernel use = this->write.kernel;
    auto count = static_cast<std::make_unsigned_t<T>>(start);
    const Index begin = this->write.begin + chunk * length, end = begin + length;
    for (Index first = begin; first < end; first += 64, ++flags) {
      auto base = count;  // less one for each 0 so far
      for (std::uint64_t ones = *flags; ones != 0; ones &= ones - 1) {
        auto before = static_cast<T>(count++);
        use(static_cast<Parameter>(first + __builtin_ctzll(ones)), before);
      }
      for (std::uint64_t zeros = ~*flags; zeros != 0; zeros &= zeros - 1) {
        const auto k = static_cast<unsigned>(__builtin_ctzll(zeros));
        auto before = static_cast<T>(base-- + k);
        use(static_cast<Parameter>(first + k), before);
      }
    }
  }

  Inner inner(Index chunk, Memory& memory) const {
    const Window<T> window{memory.values(length), chunk * length};
    return {{{window, {window}, this->op, this->size, this->initial, {}}, length, false}};
  }

  template <class Body, class Part>
  void run(const Part& part, Index chunk, Memory& memory) const {
    const Box<1> box{{{part.begin + chunk * length}}, {{least(length, this->size - chunk * length)}}};
    Body body{part.kernel, {memory.values(length), box.begin[0]}};
    run_on_this_thread(box, body);
  }
};

template <class T, class Value, class Use, class Op>
void run_prefix(OnHost version, const Label& label, const KernelPrefix<T, Value, Use, Op>& prefix) {
  const Index length = scans_exactly<T> ? host_staged_bytes / Index{sizeof(T)} : prefix.chunk_size();
  const Index chunks = prefix.chunks_of(length);
  const int threads = host_thread_count();
  if (chunks >= host_staged_chunks_each * threads) {
    return run_look_back(label, KernelSteps<T, Value, Use, Op>{prefix, length}, prefix.size, chunks, threads);
  }
  // Too few chunks to share. The kernels may still be slow, which a launch of their own finds out.
  const Index begin = prefix.read.begin;
  const Range<1> range({begin}, {begin + prefix.size});
  const Temporary memory(host(), "a scan's values", prefix.size, sizeof(T));
  T* const values = reinterpret_cast<T*>(memory.data);
  const Window<T> window{values, 0};
  detail::launch_each(host(), label.text, range, StoreValues<T, Value>{prefix.read.kernel, {values, begin}},
                      label.source);
  run_prefix(version, label,
             WindowPrefix<T, Op>{window, {window}, prefix.op, prefix.size, prefix.initial, prefix.total});
  detail::launch_each(host(), label.text, range, UseResults<T, Use>{prefix.write.kernel, {values, begin}},
                      label.source);
}

}  // namespace weft::detail
