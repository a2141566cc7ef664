#include <weft/core/checkup.hpp>
#include <weft/version.hpp>

#include "../display/text.hpp"

namespace weft {

namespace {

namespace display = detail::display;
using display::formatted;

std::string size_text(std::size_t count) { return display::bytes(static_cast<double>(count)); }

const char* known(const std::string& text) { return text.empty() ? "unknown" : text.c_str(); }

std::string fact(std::string_view name, std::string_view value) {
  return display::wrapped(
      formatted("  %-15s %s", std::string(name).c_str(), display::printable(value).c_str()), 18);
}

std::string device_text(const Checkup::Trial& device) {
  std::string text = '\n' + display::printable(device.name) + '\n';
  if (!device.architecture.empty()) {
    text += fact("architecture", device.architecture + (device.compiled_for ? "" : ", not compiled for"));
  }
  if (device.memory.total != 0) {
    text +=
        fact("memory",
             formatted("%s, of which other processes%s hold %s", size_text(device.memory.total).c_str(),
                       device.number < 0 ? "" : " and the driver", size_text(device.memory.others).c_str()));
  }
  text += fact("test kernel", device.error.empty() ? "ran, with the right result" : "FAILED");
  if (!device.error.empty()) return text;
  if (device.bytes_moved != 0) {
    text += fact("bandwidth",
                 formatted("%s, reading and writing %s", display::bandwidth(device.bytes_per_second).c_str(),
                           size_text(device.bytes_moved).c_str()));
  }
  std::string launch = display::duration(device.launch_seconds) + " for one item";
  if (device.number >= 0) launch += ", or " + display::duration(device.round_trip_seconds) + " with a wait";
  return text + fact("launch time", launch);
}

// Builds a JSON object on one line.
class Object {
 public:
  Object& raw(const char* name, std::string_view value) {
    text_.append(text_.size() > 1 ? ", \"" : "\"").append(name).append("\": ").append(value);
    return *this;
  }
  Object& text(const char* name, const std::string& value) {
    return raw(name, value.empty() ? "null" : display::json_string(value));
  }
  Object& flag(const char* name, bool value) { return raw(name, value ? "true" : "false"); }
  template <class Number>
  Object& number(const char* name, Number value) {
    return raw(name, display::json_number(static_cast<double>(value)));
  }
  // Null for 0.
  template <class Number>
  Object& if_known(const char* name, Number value) {
    return value != 0 ? number(name, value) : raw(name, "null");
  }
  std::string close() const { return text_ + '}'; }

 private:
  std::string text_ = "{";
};

Object json_of(const Checkup::Library& library) {
  return Object()
      .text("name", library.name)
      .flag("present", library.present)
      .text("purpose", library.purpose);
}

Object json_of(const Checkup::Trial& device) {
  return Object()
      .number("number", device.number)
      .text("name", device.name)
      .text("architecture", device.architecture)
      .flag("compiled_for", device.compiled_for)
      .number("memory_total", device.memory.total)
      .number("memory_others", device.memory.others)
      .text("error", device.error)
      .if_known("bytes_per_second", device.bytes_per_second)
      .if_known("bytes_moved", device.bytes_moved)
      .if_known("launch_seconds", device.launch_seconds)
      .if_known("round_trip_seconds", device.round_trip_seconds);
}

Object json_of(const Checkup::Problem& problem) {
  return Object().text("id", problem.id).text("what", problem.what).text("remedy", problem.remedy);
}

template <class Element>
std::string json_list(const std::vector<Element>& elements) {
  std::string text = "[";
  for (const Element& element : elements)
    text.append(text.size() > 1 ? ",\n    " : "\n    ").append(json_of(element).close());
  return text + (elements.empty() ? "]" : "\n  ]");
}

}  // namespace

std::string Checkup::text() const {
  std::string text = "weft " WEFT_VERSION_STRING "\n";
  text += fact("back end", build.backend);
  text += fact("compiler", build.compiler + (build.optimised ? ", optimising" : ", not optimising"));
  for (const Library& library : libraries) {
    text += fact(library.name,
                 formatted("%s (for %s)", library.present ? "found" : "not found", library.purpose.c_str()));
  }

  text += "\nMachine\n" + fact("processor", known(processor.name));
  text += fact("vectors", formatted("compiled for %s; the processor has %s", known(build.vectors),
                                    known(processor.vectors)));
  text +=
      fact("cores", formatted("%d; affinity allows %d; ", processor.cores, processor.allowed_cores) +
                        (processor.core_quota > 0 ? formatted("the cgroup allows %.3g", processor.core_quota)
                                                  : "no cgroup quota"));
  text += fact("threads",
               formatted("%d; OMP_NUM_THREADS is %s", processor.threads,
                         processor.omp_num_threads.empty() ? "not set" : processor.omp_num_threads.c_str()));
  if (processor.memory_limit != 0)
    text += fact("memory limit", size_text(processor.memory_limit) + ", by the cgroup");
  text +=
      fact("GPUs installed", gpus.nvidia_installed + gpus.amd_installed == 0
                                 ? "none from NVIDIA or AMD"
                                 : formatted("%d NVIDIA, %d AMD", gpus.nvidia_installed, gpus.amd_installed));
  if (!gpus.driver_version.empty() || !gpus.runtime_version.empty() || !gpus.why_none.empty()) {
    text += fact("GPU driver", formatted("%s; the runtime is %s",
                                         gpus.driver_version.empty() ? "none" : gpus.driver_version.c_str(),
                                         known(gpus.runtime_version)));
  }
  if (!gpus.compiled_architectures.empty()) text += fact("compiled for", gpus.compiled_architectures);
  for (const Trial& device : devices) text += device_text(device);

  if (!build.has_devices)
    text += "\nTo see which of your kernels are vectorised, configure with -DWEFT_EXPLAIN=ON.\n";

  const std::vector<Problem> found = problems();
  text += kernels_run ? "\nKernels run. " : "\nKernels CANNOT run. ";
  text += found.empty() ? "No problems found.\n"
                        : display::counted(static_cast<long long>(found.size()), "problem") + ":\n";
  for (const Problem& problem : found) {
    text += display::wrapped("  - " + display::printable(problem.what), 4);
    text += display::wrapped("    Remedy: " + display::printable(problem.remedy), 4);
  }
  return text;
}

std::string Checkup::json() const {
  const Object of_build = Object()
                              .text("backend", build.backend)
                              .flag("has_devices", build.has_devices)
                              .text("compiler", build.compiler)
                              .flag("optimised", build.optimised)
                              .text("vectors", build.vectors)
                              .flag("library_optimised", build.library_optimised)
                              .text("file", build.file)
                              .flag("for_size", build.for_size)
                              .flag("has_kernel_flags", build.has_kernel_flags);
  const Object of_processor = Object()
                                  .text("name", processor.name)
                                  .text("vectors", processor.vectors)
                                  .number("cores", processor.cores)
                                  .number("allowed_cores", processor.allowed_cores)
                                  .if_known("core_quota", processor.core_quota)
                                  .number("busy_cores", processor.busy_cores)
                                  .if_known("memory_limit", processor.memory_limit)
                                  .number("threads", processor.threads)
                                  .text("omp_num_threads", processor.omp_num_threads)
                                  .flag("one_of_several_ranks", processor.one_of_several_ranks);
  const Object of_gpus = Object()
                             .number("nvidia_installed", gpus.nvidia_installed)
                             .number("amd_installed", gpus.amd_installed)
                             .number("usable", gpus.usable)
                             .text("why_none", gpus.why_none)
                             .flag("sent_to_host", gpus.sent_to_host)
                             .text("driver_version", gpus.driver_version)
                             .text("runtime_version", gpus.runtime_version)
                             .flag("driver_too_old", gpus.driver_too_old)
                             .text("compiled_architectures", gpus.compiled_architectures);
  return formatted(R"({
  "version": "%s",
  "kernels_run": %s,
  "build": %s,
  "processor": %s,
  "gpus": %s,
  "libraries": %s,
  "devices": %s,
  "problems": %s
}
)",
                   WEFT_VERSION_STRING, kernels_run ? "true" : "false", of_build.close().c_str(),
                   of_processor.close().c_str(), of_gpus.close().c_str(), json_list(libraries).c_str(),
                   json_list(devices).c_str(), json_list(problems()).c_str());
}

}  // namespace weft
