#include <unistd.h>

#include <atomic>
#include <exception>
#include <list>
#include <mutex>
#include <weft/core/error.hpp>
#include <weft/progress.hpp>

#include "../display/terminal.hpp"
#include "../display/text.hpp"
#include "line.hpp"

namespace weft {

namespace display = detail::display;

std::string detail::progress_line(const ProgressReading& reading, int columns) {
  const bool complete = reading.done >= reading.total;
  const double share = complete ? 1 : static_cast<double>(reading.done) / static_cast<double>(reading.total);
  const int percent = complete ? 100 : std::min(99, static_cast<int>(100 * share));
  const std::string total = std::to_string(reading.total);
  std::string figures = display::formatted("%*lld/%s", static_cast<int>(total.size()),
                                           static_cast<long long>(reading.done), total.c_str());
  if (reading.rate > 0) figures += "  " + display::quantity(reading.rate) + "/s";
  if (reading.last) {
    figures += complete ? "  in " : "  stopped after ";
    figures +=
        reading.seconds < 60 ? display::duration(reading.seconds) : display::clock_time(reading.seconds);
  } else {
    figures += "  " + display::clock_time(reading.seconds);
    if (reading.rate > 0 && !complete) {
      const double left = static_cast<double>(reading.total - reading.done) / reading.rate;
      figures += ", " + display::clock_time(left + 0.999) + " left";
    }
  }
  std::string line = display::printable(reading.label, columns == 0 ? 80 : std::max(8, columns / 3));
  line += display::formatted(" %3d%% ", percent);
  // Room is kept for the figures at their usual widest, so that the bar keeps its length.
  const int room = std::min(40, columns - display::columns(line) - 2 * static_cast<int>(total.size()) - 32);
  if (room >= 5) line += '[' + display::bar(share, room) + "] ";
  line += figures;
  return columns == 0 ? line : display::printable(line, columns);
}

namespace {

// Bars that live at the same time take turns: the first to be drawn keeps the terminal's line until it ends.
std::atomic<const void*> line_owner{nullptr};

// Work that is counted but may still be on its queue.
class QueuedWork {
 public:
  explicit QueuedWork(Index total) : step_(total / 1000) {}

  // An event costs about as much as a launch, so one stands for at least a thousandth of the total.
  void add(const Queue& queue, Index amount) {
    auto line = lines_.begin();
    while (line != lines_.end() && !(line->queue == queue)) ++line;
    if (line == lines_.end()) line = lines_.insert(line, Line{queue, 0, {}});
    line->unmarked += amount;
    if (line->unmarked > step_) line->mark();
  }

  // Forgets what has finished, and returns its amount.
  Index take_finished() {
    Index finished = 0;
    for (auto line = lines_.begin(); line != lines_.end();) {
      if (line->marks.empty() && line->unmarked > 0) line->mark();
      for (; !line->marks.empty() && line->marks.front().event.done(); line->marks.pop_front()) {
        finished += line->marks.front().amount;
      }
      line = line->marks.empty() && line->unmarked == 0 ? lines_.erase(line) : ++line;
    }
    return finished;
  }

  bool empty() const { return lines_.empty(); }

  // Whether so much is remembered that it is time to look for what has finished.
  bool crowded() const { return lines_.size() > 64 || (!empty() && lines_.front().marks.size() > 1024); }

 private:
  struct Mark {
    Event event;
    Index amount;
  };
  struct Line {
    void mark() {
      marks.push_back({queue.record(), unmarked});
      unmarked = 0;
    }
    Queue queue;
    Index unmarked;
    std::list<Mark> marks;
  };

  Index step_;
  std::list<Line> lines_;
};

}  // namespace

class Progress::State {
 public:
  State(std::string_view text, Index all, Show show) : label(text), total(all), queued_(all) {
    if (total < 0) reject("total", total);
    shown = show == Show::automatic ? display::read_switch("WEFT_PROGRESS").value_or(terminal_)
                                    : show == Show::always;
    if (shown) ticker_.start(0.1, [](void* self) { static_cast<State*>(self)->tick(); }, this);
  }

  void add_finished(Index amount) {
    if (amount < 0) reject("amount to advance by", amount);
    done_.fetch_add(amount, std::memory_order_relaxed);
  }

  void add_queued(const Queue& queue, Index amount) {
    if (amount <= 0 || queue.device().is_host()) return add_finished(amount);
    const std::lock_guard lock(mutex_);
    queued_.add(queue, amount);
    if (queued_.crowded()) done_ += queued_.take_finished();
  }

  Index done() {
    const std::lock_guard lock(mutex_);
    return done_ += queued_.take_finished();
  }

  void finish(bool wait) noexcept {
    if (finished_.exchange(true) || !shown || process_ != getpid()) return;
    try {
      // Waiting on an event would take a kernel's fault from its queue, so this polls.
      for (double pause = 2e-5; wait && !drained(); pause = std::min(2 * pause, 2e-3))
        display::sleep_for(pause);
    } catch (const Error&) {
      // A lost device is reported by the program's own next call.
    }
    ticker_.stop();
    const double seconds = display::now() - start_;
    const Index count = done_;
    draw({label, count, total, seconds, seconds > 0 ? static_cast<double>(count) / seconds : 0, true});
    const void* self = this;
    line_owner.compare_exchange_strong(self, nullptr);
  }

  const std::string label;
  const Index total;
  const int exceptions_at_start = std::uncaught_exceptions();
  bool shown = false;

 private:
  struct Sample {
    double seconds;
    Index done;
  };

  [[noreturn]] void reject(const char* what, Index value) const {
    throw Error(display::formatted("Progress '%s': the %s is %lld. It must be 0 or more.",
                                   display::printable(label).c_str(), what, static_cast<long long>(value)));
  }

  bool drained() {
    const std::lock_guard lock(mutex_);
    done_ += queued_.take_finished();
    return queued_.empty();
  }

  void tick() {
    const Sample sample{display::now() - start_, done()};
    // The rate covers the last 5 to 10 seconds, and is measured between changes so that slow steps do not
    // swing it.
    if (sample.done != latest_.done) {
      latest_ = sample;
      if (sample.seconds - newer_.seconds >= 5) {
        older_ = newer_;
        newer_ = sample;
      }
    }
    const Index gained = latest_.done - older_.done;
    const double rate = gained > 0 ? static_cast<double>(gained) / (latest_.seconds - older_.seconds) : 0;
    if (terminal_) {
      const void* owner = nullptr;
      if (!line_owner.compare_exchange_strong(owner, this) && owner != this) return;
      if (!display::in_foreground()) return;
    } else {
      if (sample.seconds < next_plain_line_) return;
      next_plain_line_ = sample.seconds + std::min(sample.seconds, 30.0);
    }
    draw({label, sample.done, total, sample.seconds, rate, false});
  }

  void draw(const detail::ProgressReading& reading) const {
    if (!terminal_) return display::print(detail::progress_line(reading, 0) + '\n');
    const std::string line =
        detail::progress_line(reading, std::max(4, display::terminal_size().columns - 1));
    display::print('\r' + line + (reading.last ? "\x1b[K\n" : "\x1b[K"));
  }

  const bool terminal_ = display::on_terminal();
  const int process_ = getpid();
  const double start_ = display::now();
  std::atomic<Index> done_{0};
  std::atomic<bool> finished_{false};
  std::mutex mutex_;
  QueuedWork queued_;
  Sample older_{}, newer_{}, latest_{};
  double next_plain_line_ = 1;
  display::Ticker ticker_;
};

Progress::Progress(std::string_view label, Index total, Show show) : state_(new State(label, total, show)) {}

Progress::~Progress() {
  state_->finish(std::uncaught_exceptions() <= state_->exceptions_at_start);
  delete state_;
}

void Progress::advance(Index amount) {
  // A GPU build that has no GPU may still work on the host.
  advance(device_count() > 0 ? current_device() : Device(), amount);
}

void Progress::advance(Device device, Index amount) {
  if (device.is_host()) return state_->add_finished(amount);
  state_->add_queued(current_queue(device), amount);
}

void Progress::advance(const Queue& queue, Index amount) { state_->add_queued(queue, amount); }

Index Progress::done() const { return state_->done(); }

Index Progress::total() const { return state_->total; }

bool Progress::shown() const { return state_->shown; }

void Progress::finish() noexcept { state_->finish(true); }

}  // namespace weft
