#include <weft/algorithms/layer/task.hpp>
#include <weft/core/array/view.hpp>
#include <weft/runtime/machine.hpp>

namespace weft::detail {

void Task::perform(void (*work)(Task&, const void*), const void* context) {
  try {
    work(*this, context);
  } catch (const std::bad_alloc&) {
    reject_host_memory(launch_.label().text, 0);
  }
}

void Task::run_workers(int workers, void (*work)(const void*, int), const void* context) {
  if (workers == 1) {
    const Launch::Running running(&launch_);
    return work(context, 0);
  }
  const struct Call {
    void (*work)(const void*, int);
    const void* context;
  } call{work, context};
  const auto run = [](const void* given, Index begin, Index end) {
    const auto& what = *static_cast<const Call*>(given);
    for (Index worker = begin; worker < end; ++worker) what.work(what.context, static_cast<int>(worker));
  };
  backend_runtime().run_on_host(Job{run, &call, workers, 1, nullptr, &launch_});
}

void Task::share(Index units, float ticks_per_unit, void (*work)(const void*, Index, Index),
                 const void* context) {
  CostHistory estimate{ticks_per_unit};
  backend_runtime().run_on_host(Job{work, context, units, 1, &estimate, &launch_});
}

void Task::enqueue(int (*call)(const void*, void*), const void* context) {
  machine().driver->call_library({device().number(), launch_.stream()}, launch_.label().text, call, context);
}

void with_device_selected(Device device, HostCode code) {
  if (device.is_host()) return code();
  const auto call = [](const void* erased, void* /*stream*/) {
    (*static_cast<const HostCode*>(erased))();
    return 0;
  };
  machine().driver->call_library({device.number(), nullptr}, {}, call, &code);
}

}  // namespace weft::detail
