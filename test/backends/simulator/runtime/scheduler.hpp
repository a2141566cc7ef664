// Holds submitted work back until the host waits, then runs it in as awkward an order as its waits allow.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <vector>
#include <weft_sim/control.hpp>

namespace weft_sim {

struct Stream;

/// A point in a stream: just after the piece of work with this id. Ids rise with submission, from 1.
struct Mark {
  std::shared_ptr<Stream> stream;
  std::uint64_t id = 0;
};

struct Work {
  std::uint64_t id;
  WorkKind kind;
  std::function<void()> run;
  std::vector<Mark> after;
};

struct Stream : std::enable_shared_from_this<Stream> {
  int device = 0;
  bool blocking = false;  ///< Ordered against its device's legacy stream.
  bool legacy = false;
  std::uint64_t last_id = 0;
  std::list<Work> pending;
};

/// The scheduler keeps a stream for as long as it has work, or anything else refers to it.
std::shared_ptr<Stream> new_stream(int device, bool blocking, bool legacy);

Mark submit(Stream& stream, WorkKind kind, std::function<void()> run, std::vector<Mark> after = {});
Mark end_of(Stream& stream);
bool reached(const Mark& mark);

/// Runs work until the mark is reached.
void finish(const Mark& mark);
void finish_device(int device);
/// Says whether the mark was reached, and sometimes runs a little, so that polling ends.
bool poll(const Mark& mark);

/// How long the device has spent on work so far.
double busy_milliseconds(int device);

}  // namespace weft_sim
