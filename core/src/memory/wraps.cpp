#include "wraps.hpp"

#include <algorithm>
#include <mutex>
#include <weft/runtime/pool.hpp>

namespace weft::detail {

namespace {

struct Wrap {
  Allocation* memory;
  Allocation* whole;  // the pool's array that it lies in, or null
  // Set once it has no handle. Its work may still be queued, and a later wrap has to follow that.
  std::unique_ptr<Allocation> ended{};
};

struct Wraps {
  std::mutex mutex;
  std::vector<Wrap> all;
};

Wraps& known_wraps() {
  static auto* const known = new Wraps;
  return *known;
}

bool has_queued_work(const Allocation& memory) {
  return memory.span != 0 && (!memory.device.is_host() || memory.is_shared()) && machine().driver != nullptr;
}

bool covers(const Allocation& outer, const Allocation& inner) {
  return !std::less<>()(inner.first, outer.first) &&
         !std::less<>()(outer.first + outer.span, inner.first + inner.span);
}

}  // namespace

void enter_wrap(Allocation& wrap) {
  if (!has_queued_work(wrap)) return;
  Wraps& known = known_wraps();
  const std::lock_guard lock(known.mutex);
  for (const Wrap& other : known.all) {
    if (!other.memory->overlaps(wrap)) continue;
    other.ended ? wrap.uses.inherit(other.memory->uses) : wrap.uses.join(other.memory->uses);
  }
  std::erase_if(known.all, [&](const Wrap& other) {
    return other.ended && (covers(wrap, *other.memory) || other.memory->uses.finished());
  });
  known.all.push_back({&wrap, Pool::share_array_at(wrap.device, wrap.first)});
  if (Allocation* const whole = known.all.back().whole) wrap.uses.join(whole->uses);
}

Allocation* end_wrap(Allocation* wrap) noexcept {
  std::unique_ptr<Allocation> record(wrap);
  if (!has_queued_work(*wrap)) return nullptr;
  Wraps& known = known_wraps();
  const std::lock_guard lock(known.mutex);
  const auto entry = std::ranges::find(known.all, wrap, &Wrap::memory);
  wrap->uses.leave();
  Allocation* const whole = entry->whole;
  if (whole == nullptr && !wrap->uses.finished()) {
    entry->ended = std::move(record);
  } else {
    known.all.erase(entry);
  }
  return whole;
}

}  // namespace weft::detail
