// Scans and selections of words, by CUB or rocPRIM.
#include <cstring>

#include "../../../layer/gpu/primitives.hpp"

#ifdef CUDART_VERSION
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/std/functional>
#else
#include <rocprim/device/device_scan.hpp>
#include <rocprim/device/device_select.hpp>
#endif

namespace weft::detail {
namespace {

template <class Word>
struct AddUp {
  const Word* in;
  Word* out;
  int count;
  bool is_exclusive;
  Word initial;

  GpuStatus operator()(PrimitiveCall& call) const {
#ifdef CUDART_VERSION
    using Scan = weft_vendor::cub::DeviceScan;
    return is_exclusive ? Scan::ExclusiveScan(call.scratch, call.bytes, in, out, ::cuda::std::plus<>{},
                                              initial, count, call.stream)
                        : Scan::InclusiveSum(call.scratch, call.bytes, in, out, count, call.stream);
#else
    const auto size = static_cast<std::size_t>(count);
    const rocprim::plus<Word> add;
    return is_exclusive
               ? rocprim::exclusive_scan(call.scratch, call.bytes, in, out, initial, size, add, call.stream)
               : rocprim::inclusive_scan(call.scratch, call.bytes, in, out, size, add, call.stream);
#endif
  }
};

template <class Word>
struct Select {
  const Word* in;
  const unsigned char* mask;
  Word* out;
  Index* total;
  int count;

  GpuStatus operator()(PrimitiveCall& call) const {
#ifdef CUDART_VERSION
    using Keep = weft_vendor::cub::DeviceSelect;
    return mask != nullptr ? Keep::Flagged(call.scratch, call.bytes, in, mask, out, total, count, call.stream)
                           : Keep::Unique(call.scratch, call.bytes, in, out, total, count, call.stream);
#else
    const auto size = static_cast<std::size_t>(count);
    return mask != nullptr
               ? rocprim::select(call.scratch, call.bytes, in, mask, out, total, size, call.stream)
               : rocprim::unique(call.scratch, call.bytes, in, out, total, size, rocprim::equal_to<Word>(),
                                 call.stream);
#endif
  }
};

}  // namespace

void add_up_words(const char* operation, Device device, Index count, const Operand& in, const Operand& out,
                  const void* initial) {
  with_word(out.element_size, [&]<class Word>(Word first) {
    if (initial != nullptr) std::memcpy(&first, initial, sizeof first);
    const AddUp<Word> scan{reinterpret_cast<const Word*>(in.data), reinterpret_cast<Word*>(out.data),
                           static_cast<int>(count), initial != nullptr, first};
    ReadyPrimitive(device, scan).run(operation, count, Both{in, out});
  });
}

void select_words(const char* operation, Device device, Index count, const Operand& in, const Operand& mask,
                  const Operand& out, const Operand& total) {
  with_word(out.element_size, [&]<class Word>(Word /*type*/) {
    const Select<Word> select{
        reinterpret_cast<const Word*>(in.data), reinterpret_cast<const unsigned char*>(mask.data),
        reinterpret_cast<Word*>(out.data), reinterpret_cast<Index*>(total.data), static_cast<int>(count)};
    ReadyPrimitive(device, select).run(operation, count, Both{Both{in, mask}, Both{out, total}});
  });
}

}  // namespace weft::detail
