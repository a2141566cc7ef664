// The progress bar, the monitor, and the text and system facts that they are made of.
#include <doctest/doctest.h>
#include <ftw.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <thread>
#include <weft/core/error.hpp>
#include <weft/progress.hpp>

#include "../../../core/tools/display/text.hpp"
#include "../../../core/tools/monitor/monitor.hpp"
#include "../../../core/tools/progress/line.hpp"

namespace {

namespace display = weft::detail::display;
namespace os = weft::detail::os;

// Stands in for the root folder.
struct FakeRoot {
  FakeRoot(std::initializer_list<std::pair<const char*, const char*>> files) {
    REQUIRE(mkdtemp(path.data()) != nullptr);
    for (const auto& [name, content] : files) {
      const std::string full = path + name;
      for (std::size_t slash = 0; (slash = full.find('/', slash + 1)) != std::string::npos;) {
        mkdir(full.substr(0, slash).c_str(), 0700);
      }
      std::FILE* file = std::fopen(full.c_str(), "w");
      REQUIRE(file != nullptr);
      std::fputs(content, file);
      std::fclose(file);
    }
  }
  ~FakeRoot() {
    nftw(
        path.c_str(), [](const char* name, const struct stat*, int, FTW*) { return std::remove(name); }, 8,
        FTW_DEPTH | FTW_PHYS);
  }
  std::string path = "weft_root_XXXXXX";
};

}  // namespace

TEST_CASE("labels stay text on a terminal and in JSON") {
  CHECK(display::printable("a\x1b[2J\n\x7f") == "a\\x1b[2J\\x0a\\x7f");
  CHECK(display::printable("caf\xc3\xa9") == "caf\xc3\xa9");
  // A C1 control, an overlong slash, a surrogate, and a character cut short.
  CHECK(display::printable("\xc2\x9b \xc0\xaf \xed\xa0\x80 \xe2\x82") ==
        R"(\xc2\x9b \xc0\xaf \xed\xa0\x80 \xe2\x82)");
  CHECK(display::printable("abcdef", 6) == "abcdef");
  CHECK(display::printable("abcdefg", 6) == "abc...");
  CHECK(display::printable("\xe6\xbc\xa2\xe6\xbc\xa2\xe6\xbc\xa2\xe6\xbc\xa2", 6) == "\xe6\xbc\xa2...");
  CHECK(display::json_string(std::string_view("\"\\\0\n\xff", 5)) == R"("\"\\\u0000\u000a\\xff")");
}

TEST_CASE("figures have three digits and a unit") {
  CHECK(display::duration(0) == "0 ns");
  CHECK(display::duration(0.0009996) == "1.00 ms");
  CHECK(display::duration(4000) == "4000 s");
  CHECK(display::bytes(3.5 * (1 << 30)) == "3.50 GiB");
  CHECK(display::quantity(12345) == "12.3 k");
  CHECK(display::clock_time(7265) == "2:01:05");
  CHECK(display::json_number(-1.5e-7) == "-1.5e-07");
  CHECK(display::json_number(__builtin_inf()) == "null");
}

TEST_CASE("a progress line has the rate and the time left, and fits its terminal") {
  using weft::detail::progress_line;
  CHECK(progress_line({"steps", 250, 1000, 5, 10, false}, 0) ==
        "steps  25%  250/1000  10.0/s  0:05, 1:15 left");
  CHECK(progress_line({"steps", 250, 1000, 5, 50, true}, 0) ==
        "steps  25%  250/1000  50.0/s  stopped after 5.00 s");
  CHECK(progress_line({"none", 0, 0, 0, 0, true}, 0) == "none 100% 0/0  in 0 ns");
  CHECK(progress_line({"x", (1LL << 62) - 1, 1LL << 62, 1, 0, false}, 0).starts_with("x  99% "));
  CHECK(progress_line({"x", 1, 2, 1, 0, false}, 51).starts_with("x  50% [#####.....] 1/2"));
  for (int columns = 4; columns < 120; ++columns) {
    CHECK(display::columns(progress_line({std::string(200, '\n'), 5, 1000000, 9999, 1e-3, false}, columns)) <=
          columns);
  }
}

TEST_CASE("a progress bar counts from many threads, and rejects negative amounts") {
  using weft::Progress;
  Progress bar("work", 20000, Progress::Show::never);
  const auto work = [&] {
    for (int step = 0; step < 5000; ++step) bar.advance(weft::host(), 2);
  };
  std::thread other(work);
  work();
  other.join();
  CHECK(bar.done() == bar.total());
  CHECK_FALSE(bar.shown());
  CHECK_THROWS_WITH_AS(bar.advance(-1),
                       "Progress 'work': the amount to advance by is -1. It must be 0 or more.", weft::Error);
  CHECK_THROWS_WITH_AS(Progress("x", -5), "Progress 'x': the total is -5. It must be 0 or more.",
                       weft::Error);
}

TEST_CASE("the monitor's panel has every core and GPU, within its rows and columns") {
  weft::detail::MonitorReading reading;
  reading.gpus = {{.load = 0.97, .own = 1024, .used = 2048, .total = 4096, .kernel = "k\n", .queued = 3},
                  {.number = 1}};
  for (const int cores : {1, 12, 100, 384}) {
    reading.cores.assign(static_cast<std::size_t>(cores), {5, 0.88});
    const std::vector<std::string> lines = weft::detail::monitor_panel(reading, 12, 79);
    CHECK(lines.size() <= 12);
    int eights = 0;
    for (const std::string& line : lines) {
      CHECK(display::columns(line) <= 79);
      if (line.starts_with("host")) continue;
      for (const char letter : line) eights += letter == '8' ? 1 : 0;
    }
    CHECK(eights == (cores == 384 ? cores : 2 * cores));
    CHECK(lines[1].find("running 'k\\x0a' on device 0 (2 more queued)") != std::string::npos);
    CHECK(lines.end()[-2].find("97%  memory 1.00 KiB (all: 50% of 4.00 KiB)") != std::string::npos);
    CHECK(lines.back().find("load unknown") != std::string::npos);
  }
}

TEST_CASE("a cache's size is divided among the threads that share it") {
  const FakeRoot root{{"/sys/devices/system/cpu/cpu0/cache/index2/level", "2\n"},
                      {"/sys/devices/system/cpu/cpu0/cache/index2/size", "2048K\n"},
                      {"/sys/devices/system/cpu/cpu0/cache/index2/shared_cpu_map", "00000001,00000001\n"},
                      {"/sys/devices/system/cpu/cpu0/cache/index3/level", "3\n"},
                      {"/sys/devices/system/cpu/cpu0/cache/index3/size", "49152K\n"},
                      {"/sys/devices/system/cpu/cpu0/cache/index3/shared_cpu_map", "000000ff,000000ff\n"}};
  CHECK(os::cache_sizes(root.path).second_level == 1 << 20);
  CHECK(os::cache_sizes(root.path).last_per_core == 3 << 20);
}

TEST_CASE("a cgroup's limits are the tightest on its path, in either version") {
  const FakeRoot unified{{"/proc/self/cgroup", "0::/a/b\n"},
                         {"/sys/fs/cgroup/a/b/cpu.max", "max 100000\n"},
                         {"/sys/fs/cgroup/a/b/memory.max", "4096\n"},
                         {"/sys/fs/cgroup/a/cpu.max", "250000 100000\n"},
                         {"/sys/fs/cgroup/cpu.max", "800000 100000\n"}};
  CHECK(os::cgroup_limits(unified.path).cores == 2.5);
  CHECK(os::cgroup_limits(unified.path).bytes == 4096);
  const FakeRoot old{{"/proc/self/cgroup", "4:memory:/\n3:cpu,cpuacct:/docker/hidden\n"},
                     {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "500000\n"},
                     {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                     {"/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"}};
  CHECK(os::cgroup_limits(old.path).cores == 5);
  CHECK(os::cgroup_limits(old.path).bytes == 0);
}

TEST_CASE("cores' ticks and installed GPUs are read from the system's files") {
  const FakeRoot root{
      {"/proc/stat", "cpu  9 9 9 9 9 9 9 9\ncpu0 1 2 3 40 50 6 7 8 0 0\ncpu3 0 0 0 1 0 0 0 0\nintr 5\n"},
      {"/sys/bus/pci/devices/1/class", "0x030200\n"},
      {"/sys/bus/pci/devices/1/vendor", "0x10de\n"},
      {"/sys/bus/pci/devices/2/class", "0x040300\n"},  // the card's sound
      {"/sys/bus/pci/devices/2/vendor", "0x10de\n"},
      {"/sys/bus/pci/devices/3/class", "0x120000\n"},
      {"/sys/bus/pci/devices/3/vendor", "0x1002\n"}};
  const std::vector<os::CoreTicks> ticks = os::core_ticks(root.path);
  REQUIRE(ticks.size() == 2);
  CHECK(ticks[0].busy == 27);
  CHECK(ticks[0].all == 117);
  CHECK(ticks[1].core == 3);
  CHECK(os::installed_gpus(root.path).nvidia == 1);
  CHECK(os::installed_gpus(root.path).amd == 1);
}
