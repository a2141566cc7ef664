#include "checker.hpp"

#include <utility>

#include "../memory/halos.hpp"
#include "../reports/ledger.hpp"
#include "../reports/settings.hpp"
#include "order.hpp"

namespace weft::detail::checked {

namespace {

// Up to this many bytes of locals are compared after every item, and more only after the first and the last.
constexpr std::size_t small_frame = 2048;

// The first fault is the one to report, and core throws those of WEFT_ASSERT.
bool has_failed_assertion(Launch& launch) {
  return launch.host_fault().state != FaultRecord::empty ||
         (!launch.device().is_host() &&
          __atomic_load_n(&launch.device_fault()->state, __ATOMIC_RELAXED) != FaultRecord::empty);
}

// As on a GPU, the launch returns and the queue's next wait throws. Other threads may share the queue.
void leave_assertion_to_queue(Launch& launch) {
  FaultRecord& own = launch.host_fault();
  if (std::exchange(own.state, FaultRecord::empty) == FaultRecord::empty) return;
  FaultRecord& record = *launch.device_fault();
  unsigned expected = FaultRecord::empty;
  if (!__atomic_compare_exchange_n(&record.state, &expected, FaultRecord::claimed, false, __ATOMIC_ACQUIRE,
                                   __ATOMIC_RELAXED)) {
    return;
  }
  record.fill({own.message, own.file, own.line, own.has_value != 0, own.value}, launch.ticket());
  __atomic_store_n(&record.state, FaultRecord::ready, __ATOMIC_RELEASE);
}

[[gnu::noinline]] void call_group(FrameWatch& frames, void (*group)(const void*, Index, void*),
                                  const void* context, Index position, void* scratch) {
  frames.begin_group(__builtin_frame_address(0));
  group(context, position, scratch);
  asm volatile("");  // a tail call would give this frame's place to the kernel's
}

}  // namespace

constinit thread_local bool runs_groups = false;
constinit thread_local std::uintptr_t watched_bits = ~std::uintptr_t{0};

Checker::Checker(const CheckedLaunch& work, Depth depth, DryRun* dry_run)
    : work_(work),
      launch_(work.launch),
      light_(depth == Depth::light),
      dry_run_(dry_run),
      running_(&launch_),
      on_device_(!launch_.device().is_host()),
      chain_(light_ || dry_run != nullptr ? nullptr
                                          : ChainWatch::for_launch(launch_, work.space, work.kernel)),
      timeline_(work.space, work.group_sizes),
      shadow_(!light_ && dry_run == nullptr) {
  if (timeline_.has_groups()) shuffle(item_order_, timeline_.group_size());
  if (on_device_ && !light_) {
    const auto* const bytes = static_cast<const std::byte*>(work.captures.bytes);
    captures_.assign(bytes, bytes + work.captures.size);
  }
  outer_ = current_checker;
  make_current(this);
}

void Checker::make_current(Checker* checker) {
  current_checker = checker;
  const bool light = checker != nullptr && checker->light_;
  runs_groups = checker != nullptr && !light && checker->timeline_.has_groups();
  watched_bits = light ? Reference::counted : ~std::uintptr_t{0};
}

Checker::~Checker() {
  make_current(outer_);
  for (const auto& [allocation, source] : arrays_) {
    if (source.array.is(Reference::counted)) release(source.array);
  }
}

void Checker::begin_block(Index first) {
  first_item_ = first;
  if (!timeline_.next_unit(first)) forget_accesses();
  handovers_.end_party();
}

void Checker::forget_accesses() {
  shadow_.clear();
  handovers_ = {};
  members_ = {};
}

void Checker::next_step(int slot) {
  if (cursor_.needs_review) review();
  if (!timeline_.next_step()) forget_accesses();
  cursor_.item = slot;
}

void Checker::run_group(Index position, std::byte* scratch, std::size_t scratch_bytes,
                        void (*group)(const void*, Index, void*), const void* context) {
  begin_block(position);
  cursor_.item = timeline_.between_slot();
  fresh_scratch_ = scratch;
  scratch_end_ = scratch + scratch_bytes;
  tiles_begun_ = 0;
  shared_line_ = 0;
  polls_ = 0;
  call_group(frames_, group, context, position, scratch);
  if (cursor_.needs_review) review();
  review_untouched(nullptr);
  if (suspect_ && suspect_->in_tile) settle_suspect();
  tiles_.clear();
}

[[gnu::noinline]] void Checker::run_phase(const void* bottom, bool is_once, int count,
                                          void (*item)(const void*, int), const void* context) {
  // The phase ends even if the kernel throws, and catches that between phases.
  struct Ending {
    Checker& checker;
    ~Ending() {
      checker.frames_.end_phase();
      checker.next_step(checker.timeline_.between_slot());
    }
  } const ending{*this};
  limit_work_after_fault();
  next_step(timeline_.once_slot());

  // A group of one has one copy of its locals on a GPU too.
  const bool watching = timeline_.group_size() > 1 && !light_ && dry_run_ == nullptr;
  if (watching) frames_.begin_phase(bottom);
  bool watch_each = watching;
  const std::size_t steps = is_once ? 1 : item_order_.size();
  backwards_ = is_once ? backwards_ : !backwards_;
  for (std::size_t step = 0; step < steps; ++step) {
    const int flat = is_once ? 0 : item_order_[backwards_ ? steps - 1 - step : step];
    if (flat >= count) continue;
    if (!is_once) cursor_.item = flat;
    item(context, flat);
    if (cursor_.needs_review) review();
    if (watch_each && !failed_ && frames_.changed()) fail(changed_local(culprit(), is_once));
    watch_each = watch_each && frames_.watched_bytes() <= small_frame;
  }
  cursor_.item = timeline_.once_slot();
  if (watching && !watch_each && !failed_ && frames_.changed()) fail(changed_local(culprit(), is_once));
  if (suspect_ && suspect_->in_tile) settle_suspect();
}

void Checker::reject_inner_phase() {
  if (timeline_.has_groups() && timeline_.group_size() > 1 && !failed_) fail(phase_within_phase(culprit()));
}

Culprit Checker::culprit() const {
  return {launch_.label().describe(),
          cursor_.item < 0 ? "the operator" : timeline_.describe(timeline_.stamp(cursor_.item)),
          timeline_.has_teams()};
}

// What follows a read of poison is likely to be its consequence.
void Checker::fail(Report report) {
  if (suspect_) return;
  fail_finally(std::move(report));
}

void Checker::fail_finally(Report report) {
  if (failed_) return;
  if (dry_run_ != nullptr) return dry_run_->note(report.heading.data(), report.heading.size());
  if (settings().goes_on) return deliver(report);
  if (!suspect_) follows_assertion_ = has_failed_assertion(launch_);
  report_ = std::move(report);
  failed_ = true;
  cursor_.needs_review = true;
}

void Checker::suspect(const std::byte* address, const Site& site) {
  if (suspect_ || failed_) return;
  if (settings().goes_on) return deliver(uninitialized_read(culprit(), site));
  follows_assertion_ = has_failed_assertion(launch_);
  suspect_ = {address, site.tile != 0, uninitialized_read(culprit(), site)};
}

void Checker::settle_suspect() {
  if (suspect_) fail_finally(suspect_->report);
}

void Checker::limit_work_after_fault() {
  if (failed_ && ++work_after_fault_ > most_work_after_fault) report_->raise();
}

void Checker::compare_captures() {
  if (captures_.empty() || std::memcmp(captures_.data(), work_.captures.bytes, captures_.size()) == 0) return;
  fail(changed_capture({launch_.label().describe(), timeline_.has_teams()    ? "a team"
                                                    : timeline_.has_groups() ? "a group"
                                                                             : "an item"}));
  captures_.clear();
}

bool Checker::finish() {
  if (poisoned_index_) fail(*poisoned_index_);
  settle_suspect();
  settle_members();
  if (host_memory_) fail(*host_memory_);
  if (const std::optional<Report> loss = named_loads_.first_loss()) fail(*loss);
  for (const auto& [allocation, source] : arrays_) {
    if (source.halos != nullptr) source.halos->conclude();
  }
  return conclude(launch_, verdict());
}

bool conclude(Launch& launch, const Verdict& verdict) {
  if (verdict.report && !verdict.follows_assertion) verdict.report->raise();
  if (!launch.device().is_host()) leave_assertion_to_queue(launch);
  return !verdict.report;
}

}  // namespace weft::detail::checked
