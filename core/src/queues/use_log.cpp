#include <weft/runtime/allocation.hpp>

namespace weft::detail {

namespace {

constinit SpinLock joins_lock;

}  // namespace

UseLog::Level UseLog::conflicts_with(Access access) {
  if (access == Access::unordered) return birth;
  return access == Access::read ? write : read;
}

void UseLog::record_birth(Use use) { record_own(use, birth); }

void UseLog::record(Use use, Access access) {
  const Level level = access == Access::unordered ? any : access == Access::read ? read : write;
  record_own(use, level);
  if (!is_joined_) return;
  const Locked locked(joins_lock);
  for (UseLog* const other : joined_) other->record_own(use, level);
}

void UseLog::record_own(Use use, Level level) {
  const Locked locked(lock_);
  Entry* own = nullptr;
  for (Entry& entry : entries_) {
    if (entry.queue == use.queue) own = &entry;
  }
  if (own == nullptr) own = &entries_.emplace_back(Entry{use.queue, {}});
  for (int at = level; at < levels; ++at) {
    if (own->serials[at] < use.serial) own->serials[at] = use.serial;
  }
}

// The lock is not held during a visit, which may block. Entries are only ever appended meanwhile.
template <class Visit>
void UseLog::visit(Level level, const Visit& visit) const {
  for (std::size_t at = 0, count = 1; at < count; ++at) {
    Use use;
    {
      const Locked locked(lock_);
      count = entries_.size();
      if (at < count) use = {entries_[at].queue, entries_[at].serials[level]};
    }
    if (use.serial != 0) visit(use);
  }
}

void UseLog::inherit(const UseLog& other) {
  for (const Level level : {birth, write, read, any})
    other.visit(level, [&](Use use) { record_own(use, level); });
}

void UseLog::join(UseLog& other) {
  {
    const Locked locked(joins_lock);
    joined_.push_back(&other);
    other.joined_.push_back(this);
    is_joined_ = other.is_joined_ = true;
  }
  inherit(other);
}

void UseLog::leave() noexcept {
  if (!is_joined_) return;
  const Locked locked(joins_lock);
  for (UseLog* const other : joined_) {
    std::erase(other->joined_, this);
    other->is_joined_ = !other->joined_.empty();
  }
  joined_.clear();
  is_joined_ = false;
}

void UseLog::order(QueueState& queue, Access access) const {
  visit(conflicts_with(access), [&](Use use) { queue.follow(use); });
}

void UseLog::order_all(QueueState& queue) const {
  visit(any, [&](Use use) { queue.follow(use); });
}

void UseLog::wait(Access access) const {
  visit(conflicts_with(access), [](Use use) { use.queue->wait_for(use.serial); });
}

void UseLog::wait_all() const {
  visit(any, [](Use use) { use.queue->wait_for(use.serial); });
}

void UseLog::throw_fault() const {
  visit(any, [](Use use) {
    if (use.queue->is_current(use.serial)) use.queue->throw_fault();
  });
}

bool UseLog::finished(const QueueState* aside) const {
  bool all = true;
  visit(any, [&](Use use) { all = all && (use.queue == aside || use.queue->finished(use.serial)); });
  return all;
}

bool UseLog::poll() const {
  bool all = true;
  visit(any, [&](Use use) { all = all && use.queue->poll(use.serial); });
  return all;
}

bool host_may_touch(Reference array) {
  return array.allocation() == nullptr || array.allocation()->uses.finished();
}

}  // namespace weft::detail
