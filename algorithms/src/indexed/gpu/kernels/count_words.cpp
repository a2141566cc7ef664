// Histograms of integers, by CUB or rocPRIM.
#include "../../../layer/gpu/primitives.hpp"

#ifdef CUDART_VERSION
#include <cub/device/device_histogram.cuh>
#else
#include <rocprim/device/device_histogram.hpp>
#endif

namespace weft::detail::expressions {

void count_words(Device device, Index count, const Operand& values, int bins, int low, int high,
                 const Operand& counts) {
  const auto run = [&](const auto* samples) {
    const auto primitive = [=, out = reinterpret_cast<unsigned*>(counts.data)](PrimitiveCall& call) {
#ifdef CUDART_VERSION
      return weft_vendor::cub::DeviceHistogram::HistogramEven(
          call.scratch, call.bytes, samples, out, bins + 1, low, high, static_cast<int>(count), call.stream);
#else
      return rocprim::histogram_even(call.scratch, call.bytes, samples, static_cast<unsigned>(count), out,
                                     static_cast<unsigned>(bins + 1), low, high, call.stream);
#endif
    };
    ReadyPrimitive(device, primitive).run("histogram", count, Both{values, counts});
  };
  if (values.element_size == 1) return run(reinterpret_cast<const unsigned char*>(values.data));
  run(reinterpret_cast<const int*>(values.data));
}

}  // namespace weft::detail::expressions
