// What only the vendors' other libraries can do. backends/cuda and backends/hip each define these.
#pragma once

#include <optional>

namespace weft::detail::gpu::vendor {

// False only where selecting the device would start a context on it.
bool is_started(int device);

// For a PCI id such as "0000:3b:00.0".
std::optional<double> load_of(const char* pci_id);
bool wants_spans();
void begin_span(const char* name);
void end_span();

}  // namespace weft::detail::gpu::vendor
