// Who holds a device's memory.
#include <sys/resource.h>

#include <weft/core/array/view.hpp>
#include <weft/core/error.hpp>
#include <weft/runtime/host_memory.hpp>
#include <weft/runtime/pool.hpp>

#include "../../tools/system_facts.hpp"

namespace weft {

namespace detail {

namespace {

MemoryInfo info_from(Device device, const PoolReport& report) {
  const DeviceMemory memory = device.is_host() ? host_memory() : machine().driver->memory(device.number());
  const std::size_t accounted = memory.free + (device.is_host() ? 0 : report.held);
  return {report.live, report.cached, accounted < memory.total ? memory.total - accounted : 0, memory.total};
}

std::string size_text(std::size_t bytes) {
  if (bytes < 1024) return std::to_string(bytes) + " bytes";
  auto amount = static_cast<double>(bytes) / 1024;
  const char* unit = "KMGTPE";
  for (; amount >= 1024; amount /= 1024) ++unit;
  const auto tenths =
      static_cast<Index>(amount * 10 + 0.5);  // NOLINT(bugprone-incorrect-roundings): positive
  return std::to_string(tenths / 10) + '.' + static_cast<char>('0' + tenths % 10) + ' ' + *unit + "iB";
}

std::string quoted(std::string_view label) {
  return label.empty() ? "an unlabelled array" : std::string("'").append(label) + "'";
}

// A sentence on the tightest limit that holds this process below the host's memory, or nothing.
std::string host_limit_text() {
  std::size_t tightest = host_memory().total;
  std::string text;
  const auto consider = [&](std::size_t bytes, const char* limit) {
    if (bytes == 0 || bytes >= tightest) return;
    tightest = bytes;
    text = " This process is limited to " + size_text(bytes) + " by " + limit +
           ": raise that limit, or work in batches.";
  };
  consider(static_cast<std::size_t>(os::cgroup_limits().bytes),
           "its cgroup, which the job or container sets");
  rlimit limit{};
  if (getrlimit(RLIMIT_DATA, &limit) == 0) consider(limit.rlim_cur, "ulimit -d");
  // This one counts memory that is only reserved, so it can bite at any size.
  if (text.empty()) tightest = RLIM_INFINITY;
  if (getrlimit(RLIMIT_AS, &limit) == 0) consider(limit.rlim_cur, "ulimit -v");
  return text;
}

}  // namespace

void reject_host_memory(std::string_view operation, std::size_t bytes) {
  const std::string limit = host_limit_text();
  throw OutOfMemory(
      "out of memory on the host: " + std::string(operation) + " needs " +
      (bytes == 0 ? "more" : size_text(bytes) + " of") + " working memory." +
      (limit.empty() ? " Release arrays that are no longer needed, or work in smaller batches." : limit));
}

void reject_allocation(Device device, MemoryKind kind, std::string_view label, std::size_t bytes) {
  const PoolReport report = Pool::report(device);
  const MemoryInfo info = info_from(device, report);
  const char* const kind_text = kind == MemoryKind::local     ? ""
                                : kind == MemoryKind::unified ? " of unified memory"
                                                              : " of pinned memory";
  const std::string limit = device.is_host() && bytes <= info.total ? host_limit_text() : "";
  std::string text = "out of memory on " + short_name(device) + ": " + quoted(label) + " needs " +
                     size_text(bytes) + " (" + std::to_string(bytes) + " bytes)" + kind_text + ". Of " +
                     size_text(info.total) + " in total, live arrays hold " + size_text(info.live) + ", " +
                     size_text(info.cached) + " are cached" +
                     (limit.empty() ? ", and other processes hold " + size_text(info.others) : "") + ".";
  const char* separator = " The largest live arrays: ";
  for (const LiveArray& array : report.largest) {
    text += separator + quoted(array.label) + " (" + size_text(array.bytes) + ")";
    separator = ", ";
  }
  if (!report.largest.empty()) text += ".";
  if (bytes > info.total) {
    text += " The request is larger than all the memory: check the extents, or work in batches.";
  } else if (!limit.empty()) {
    text += limit;
  } else if (info.others > info.live && info.live + bytes <= info.total) {
    text += " It would fit but for the other processes: stop them, or choose another device.";
  } else {
    text += " Release arrays that are no longer needed, or work in smaller batches.";
  }
  throw OutOfMemory(text);
}

}  // namespace detail

MemoryInfo memory_info(Device device) { return detail::info_from(device, detail::Pool::report(device)); }

PoolStatistics pool_statistics(Device device) { return detail::Pool::report(device).statistics; }

void trim_cache(Device device) { detail::Pool::trim(device); }

}  // namespace weft
