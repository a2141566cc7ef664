#include "monitor.hpp"

#include "../display/terminal.hpp"
#include "../display/text.hpp"

namespace weft::detail {

namespace {

using display::bytes;
using display::formatted;

std::string percent(std::optional<double> load) {
  return load ? formatted("%.0f%%", 100 * *load) : "unknown";
}

std::string quoted(const std::string& label) { return "'" + display::printable(label, 40) + "'"; }

std::string headline(const MonitorReading& reading) {
  std::string running;
  if (!reading.kernel.empty()) {
    running = quoted(reading.kernel) + " on the host";
    if (reading.kernel_seconds >= 1) running += " for " + display::clock_time(reading.kernel_seconds);
  }
  for (const MonitorReading::Gpu& gpu : reading.gpus) {
    if (gpu.queued == 0) continue;
    running +=
        formatted("%s%s on device %d", running.empty() ? "" : ", ", quoted(gpu.kernel).c_str(), gpu.number);
    if (gpu.queued > 1) running += formatted(" (%d more queued)", gpu.queued - 1);
  }
  std::string text = reading.rank < 0 ? "weft " : formatted("weft rank %d ", reading.rank);
  text += display::clock_time(reading.seconds);
  if (reading.ended) {
    text += "  ended";
  } else if (!running.empty()) {
    text += "  running " + running;
  } else {
    text +=
        reading.launches == 0 ? "  no kernel yet" : "  outside kernels, after " + quoted(reading.last_kernel);
  }
  if (!reading.ended && !reading.region.empty()) text += ", in " + quoted(reading.region);
  return text + formatted("; %lld launch%s", reading.launches, reading.launches == 1 ? "" : "es");
}

std::string memory_text(double own, double used, double total) {
  return formatted("memory %s (all: %.0f%% of %s)", bytes(own).c_str(), total > 0 ? 100 * used / total : 0,
                   bytes(total).c_str());
}

std::string memory_text(const MonitorReading::Gpu& gpu) {
  return gpu.total > 0 ? memory_text(gpu.own, gpu.used, gpu.total) : "not used by this program";
}

// Bars where they fit, else percentages, else one digit for each core.
void add_cores(std::vector<std::string>& lines, const MonitorReading& reading, int rows, int columns) {
  const auto count = static_cast<int>(reading.cores.size());
  const auto across = [columns](int width) { return std::max(1, (columns - 8) / width); };
  const int width = count <= std::min(rows, 8) * across(23) ? 23 : count <= rows * across(4) ? 4 : 1;
  for (int place = 0; place < count; ++place) {
    const auto& [number, load] = reading.cores[static_cast<std::size_t>(place)];
    if (place % across(width) == 0) lines.emplace_back(place == 0 ? "cores   " : "        ");
    if (width == 23) {
      lines.back() += formatted("%3d [%s] %4s  ", number, display::bar(load.value_or(0), 10).c_str(),
                                load ? percent(load).c_str() : "?");
    } else if (width == 4) {
      lines.back() += load ? formatted("%3.0f ", 100 * *load) : "  ? ";
    } else {
      lines.back() += load ? static_cast<char>('0' + std::min(9, static_cast<int>(10 * *load))) : '?';
    }
  }
}

}  // namespace

std::string monitor_line(const MonitorReading& reading) {
  std::string line = headline(reading) + formatted(" | CPU %.0f%%, cores", 100 * reading.process_load);
  for (const MonitorReading::Core& core : reading.cores) line += core.load ? " " + percent(core.load) : " ?";
  line += ", " + memory_text(reading.memory.resident, reading.memory.used, reading.memory.total);
  for (const MonitorReading::Gpu& gpu : reading.gpus) {
    line += formatted(" | device %d load %s, %s", gpu.number, percent(gpu.load).c_str(),
                      memory_text(gpu).c_str());
  }
  return line;
}

std::vector<std::string> monitor_panel(const MonitorReading& reading, int rows, int columns) {
  std::vector<std::string> lines;
  lines.emplace_back(static_cast<std::size_t>(columns), '-');
  lines.push_back(headline(reading));
  const double all_cores = static_cast<double>(std::max<std::size_t>(1, reading.cores.size()));
  lines.push_back(formatted(
      "host        [%s] %.0f%% of %.0f%%  %s", display::bar(reading.process_load / all_cores, 10).c_str(),
      100 * reading.process_load, 100 * all_cores,
      memory_text(reading.memory.resident, reading.memory.used, reading.memory.total).c_str()));
  add_cores(lines, reading, std::max(1, rows - 3 - static_cast<int>(reading.gpus.size())), columns);
  for (const MonitorReading::Gpu& gpu : reading.gpus) {
    const std::string load =
        gpu.load ? formatted("[%s] %4s", display::bar(*gpu.load, 10).c_str(), percent(gpu.load).c_str())
                 : "load unknown     ";
    lines.push_back(formatted("device %-4d %s  %s  %s", gpu.number, load.c_str(), memory_text(gpu).c_str(),
                              gpu.name.c_str()));
  }
  while (static_cast<int>(lines.size()) > rows) lines.pop_back();
  for (std::string& line : lines)
    line = display::printable(line.erase(line.find_last_not_of(' ') + 1), columns);
  return lines;
}

Monitor::Monitor(double origin)
    : origin_(origin),
      terminal_(display::on_terminal()),
      first_(sample()),
      previous_(first_),
      next_time_(first_.time + 0.2) {}

Monitor::Sample Monitor::sample() { return {display::now(), os::process_seconds(), os::core_ticks()}; }

bool Monitor::due() const { return display::now() >= next_time_; }

void Monitor::show(MonitorReading reading) {
  Sample latest = sample();
  const Sample& before = reading.ended ? first_ : previous_;
  reading.rank = os::rank();
  reading.seconds = latest.time - origin_;
  reading.process_load = (latest.process_seconds - before.process_seconds) / (latest.time - before.time);
  reading.memory = os::memory();
  for (const int core : os::allowed_cores()) {
    reading.cores.push_back({core, os::load_between(before.ticks, latest.ticks, core)});
  }
  next_time_ = latest.time + (terminal_ ? 0.45 : 0.95);
  previous_ = std::move(latest);

  const display::TerminalSize size = display::terminal_size();
  if (!terminal_ || reading.ended || size.rows < 8 || size.columns < 20) {
    clear_bottom();
    display::print(monitor_line(reading) + '\n');
  } else if (display::in_foreground()) {
    show_at_bottom(monitor_panel(reading, size.rows / 2, size.columns - 1));
  }
}

}  // namespace weft::detail
