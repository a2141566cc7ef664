#include "trace.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <weft/core/error.hpp>
#include <weft/runtime/shared_descriptor.hpp>

#include "../display/terminal.hpp"
#include "../display/text.hpp"

namespace weft::detail {

using display::formatted;
using display::json_string;

namespace {

constexpr std::string_view ending = "\n]}\n";
constexpr long long first_queue_track = 1000000000;

std::string before_extension(std::string path, const std::string& part) {
  const std::size_t name = path.rfind('/') + 1;
  const std::size_t dot = path.rfind('.');
  return path.insert(dot != std::string::npos && dot > name ? dot : path.size(), part);
}

const char* category(Activity::Kind kind) {
  constexpr const char* names[] = {"kernel", "copy", "allocation", "wait", "region"};
  return names[static_cast<int>(kind)];
}

std::string arguments(const Record& record) {
  using Kind = Activity::Kind;
  const auto amount = static_cast<long long>(record.amount);
  const std::string place = place_name(record.device);
  if (record.kind == Kind::copy) {
    return formatted(R"("bytes":%lld,"from":"%s","to":"%s")", amount, place_name(record.source).c_str(),
                     place.c_str());
  }
  if (record.kind == Kind::allocation)
    return formatted(R"("bytes":%lld,"device":"%s")", amount, place.c_str());
  if (record.kind != Kind::kernel) return {};
  if (record.device >= 0) return formatted(R"("items":%lld,"device":"%s")", amount, place.c_str());
  return formatted(R"("items":%lld,"device":"host","threads":%d)", amount, record.threads);
}

}  // namespace

std::string trace_path(std::string_view pattern, int rank, int process) {
  std::string path;
  bool distinct = rank < 0 || pattern == "/dev/null";
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const std::string_view next = pattern.substr(at, 2);
    if (next == "%r" || next == "%p") {
      path += std::to_string(next == "%p" ? process : std::max(rank, 0));
      distinct = true;
      ++at;
    } else {
      path += pattern[at];
      if (next == "%%") ++at;
    }
  }
  return distinct ? path : before_extension(path, ".rank" + std::to_string(rank));
}

Trace::Trace(const std::string& path, int rank, double origin)
    : path_(path), origin_(origin), process_(getpid()) {
  open_file();
  // Another process is writing this file: most likely the parent, from which the variable came.
  if (regular_ && flock(file_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    ::close(file_);
    path_ = before_extension(path, "." + std::to_string(process_));
    display::print(formatted("weft: another process is tracing to '%s', so this one traces to '%s'.\n",
                             display::printable(path).c_str(), display::printable(path_).c_str()));
    open_file();
  }
  const std::string name = rank < 0 ? "weft" : "weft, rank " + std::to_string(rank);
  const std::string beginning = formatted(
      R"({"displayTimeUnit":"ns","traceEvents":[%c{"ph":"M","name":"process_name","pid":%d,"tid":0,"args":{"name":"%s"}})",
      '\n', process_, name.c_str());
  if (file_ >= 0 && (!regular_ || ftruncate(file_, 0) == 0) && write_out(beginning)) return;
  const char* reason = std::strerror(errno);
  if (file_ >= 0) ::close(file_);
  throw Error(
      formatted("WEFT_TRACE: cannot write '%s': %s. Name a file in a folder that you can write to, or unset "
                "WEFT_TRACE.",
                display::printable(path_).c_str(), reason));
}

Trace::~Trace() { close(); }

void Trace::open_file() {
  if (const std::optional<int> shared = append_to_descriptor(path_)) {
    file_ = *shared;
    regular_ = false;
    return;
  }
  file_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  struct stat status{};
  regular_ = file_ >= 0 && fstat(file_, &status) == 0 && S_ISREG(status.st_mode);
}

bool Trace::write_out(std::string_view text) {
  const auto put = [this](std::string_view rest, long long at) {
    while (!rest.empty()) {
      const ssize_t count =
          regular_ ? pwrite(file_, rest.data(), rest.size(), at) : write(file_, rest.data(), rest.size());
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return false;
      rest.remove_prefix(static_cast<std::size_t>(count));
      at += count;
    }
    return true;
  };
  if (put(regular_ ? std::string(text) += ending : text, written_)) {
    written_ += static_cast<long long>(text.size());
    return true;
  }
  // What was there before is made whole again.
  const int cause = errno;
  if (regular_ && written_ > 0 && ftruncate(file_, written_) == 0) put(ending, written_);
  errno = cause;
  return false;
}

Trace::Track& Trace::track_of(const Record& record) {
  const bool queued = record.queue != 0;
  const long long id = queued ? first_queue_track + record.queue : record.thread;
  const int device = queued ? std::max(record.device, record.source) : -1;
  Track& track = tracks_[static_cast<unsigned>(queued ? 128 + record.queue % 128 : record.thread % 128)];
  if (track.id == id) return track;
  track = {id, 0};
  const std::string name = queued ? formatted("%s, queue %d", place_name(device).c_str(), record.queue)
                                  : formatted("host, thread %d", record.thread);
  buffer_ += formatted(R"(,%c{"ph":"M","name":"thread_name","pid":%d,"tid":%lld,"args":{"name":"%s"}})", '\n',
                       process_, id, name.c_str());
  return track;
}

void Trace::add(const Record& record) {
  if (file_ < 0) return;
  Track& track = track_of(record);
  // Whole nanoseconds: the ends of nested spans then round alike, and the locale has no say.
  long long start = std::max(0LL, static_cast<long long>((record.start - origin_) * 1e9));
  const long long end =
      std::max(start, static_cast<long long>((record.start + record.seconds - origin_) * 1e9));
  // A GPU's times are floats. Viewers drop a span that overlaps the one before, however slightly.
  if (record.queue != 0 && start < track.end && track.end - start < 1000) start = std::min(track.end, end);
  track.end = end;

  buffer_ += ",\n{\"ph\":\"X\",\"name\":";
  buffer_ += json_string(record.label.empty() ? category(record.kind) : std::string_view(record.label));
  buffer_ += formatted(R"(,"cat":"%s","pid":%d,"tid":%lld,"ts":%lld.%03lld,"dur":%lld.%03lld,"args":{%s}})",
                       category(record.kind), process_, track.id, start / 1000, start % 1000,
                       (end - start) / 1000, (end - start) % 1000, arguments(record).c_str());
  if (buffer_.size() >= 1 << 16) flush();
}

void Trace::flush() {
  if (file_ < 0 || buffer_.empty()) return;
  if (!write_out(buffer_)) {
    display::print(
        formatted("weft: WEFT_TRACE: cannot write '%s': %s. The trace ends here; the program goes on.\n",
                  display::printable(path_).c_str(), std::strerror(errno)));
    ::close(file_);
    file_ = -1;
  }
  buffer_.clear();
}

void Trace::close() {
  if (!regular_) buffer_ += ending;
  flush();
  if (file_ >= 0) ::close(file_);
  file_ = -1;
}

}  // namespace weft::detail
