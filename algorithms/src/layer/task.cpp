#include <weft/algorithms/layer/host/host_primitives.hpp>
#include <weft/runtime/driver.hpp>

namespace weft::detail {

void run_workers(Launch& launch, int workers, void (*work)(const void*, int), const void* context) {
  if (workers == 1) {
    const Launch::Running running(&launch);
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
  backend_runtime().run_on_host(Job{run, &call, workers, 1, nullptr, &launch});
}

}  // namespace weft::detail
