// What the environment asks of the checked back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace weft::detail::checked {

struct Settings {
  int devices;                // WEFT_DEVICES
  std::size_t device_memory;  // WEFT_DEVICE_MEMORY
  std::uint64_t order_seed;   // WEFT_ORDER_SEED
  bool bounds_only;           // WEFT_CHECK
  std::uint64_t launches;     // WEFT_CHECK_LAUNCHES; 0 for all
  std::string kernels;        // WEFT_CHECK_KERNELS
  bool goes_on;               // WEFT_CHECK_CONTINUE
};

// Read at the first call. Throws if a value makes no sense.
const Settings& settings();

}  // namespace weft::detail::checked
