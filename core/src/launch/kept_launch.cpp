// How a launch's work is run, or kept.
#include <algorithm>
#include <cstring>
#include <typeinfo>
#include <utility>
#include <weft/core/error.hpp>
#include <weft/runtime/pending_launches.hpp>
#include <weft/runtime/recording.hpp>

namespace weft::detail {

namespace {

struct WorkOwner {
  const WorkType& type;
  void* work;
  ~WorkOwner() {
    if (work != nullptr) type.destroy(work);
  }
};

template <class... Types>
void throw_if_among(const std::exception& error, const std::string& text) {
  ((typeid(error) == typeid(Types) ? throw Types(text) : void()), ...);
}

}  // namespace

constinit thread_local Deferral deferral;

Handle handle_to(Reference array) {
  return array.allocation() == nullptr
             ? Handle()
             : Handle(share({(array.bits & ~Reference::lent) | Reference::counted}));
}

void* Launch::lasting_room_for(const WorkType& type, void* local) {
  if (thread_state.running != nullptr) return local;
  room_ = ::operator new(type.size, std::align_val_t{type.alignment});
  std::memset(room_, 0, type.size);  // so that its padding holds no stale address
  room_alignment_ = type.alignment;
  needs_cleaning_ = true;
  return room_;
}

void Launch::run_or_keep(const WorkType& type, void* work, Index items, const ItemBox& box) {
  if (room_ != nullptr) return hand_over(type, work, items, box);
  const WorkOwner owner{type, work};
  begin(items);
  type.run(*this, work);
  end();
}

[[gnu::noinline]] void Launch::hand_over(const WorkType& type, void* work, Index items, const ItemBox& box) {
  WorkOwner owner{type, work};
  resolve();
  const auto keep = [&] {
    auto kept = std::make_shared<const KeptLaunch>(*this, type, work, items, box);
    owner.work = nullptr;
    return kept;
  };
  if (deferral.recording == nullptr)
    return deferral.chain->take(*this, type, work, items, box, std::ref(keep));
  if (type.borrows) {
    throw Error(
        label_.describe() +
        " cannot be copied, so weft::record cannot keep it. Capture only what can be copied, such as a "
        "pointer.");
  }
  record_launch(keep());
}

KeptLaunch::KeptLaunch(Launch& launch, const WorkType& type, void* work, Index items, const ItemBox& box)
    : type_(type),
      work_(work),
      text_(launch.label().text),
      source_(launch.label().source),
      device_(launch.device()),
      queue_(launch.place_.queue != nullptr ? launch.place_.queue : thread_state.scoped_queue),
      items_(items),
      rank_(box.rank),
      reversed_(box.reversed),
      owns_arrays_(launch.owned_count_ != 0) {
  std::copy_n(box.begin, box.rank, begin_);
  std::copy_n(box.extent, box.rank, extent_);
  arrays_.reserve(static_cast<std::size_t>(launch.array_count()));
  for (int at = 0; at < launch.array_count(); ++at) arrays_.push_back(handle_to(launch.arrays()[at]));
  launch.room_ = nullptr;
}

KeptLaunch::~KeptLaunch() {
  type_.destroy(work_);
  ::operator delete(work_, std::align_val_t{type_.alignment});
}

void KeptLaunch::note_arrays(Launch& launch) const {
  for (const Handle& array : arrays_) launch.note(array.reference());
  if (owns_arrays_) launch.own_arrays();
}

void KeptLaunch::run() const {
  Launch launch(device_, label());
  note_arrays(launch);
  launch.begin(items_);
  type_.run(launch, work_);
  launch.end();
}

void KeptLaunch::capture(Stream stream, QueueState& queue) const {
  Launch launch(device_, label());
  launch.place_.queue = &queue;
  launch.resolved_ = true;
  launch.capture_stream_ = stream.handle;
  note_arrays(launch);
  launch.ticket_ = lasting_ticket(label());
  struct NothingSubmitted {
    std::uint64_t& ticket;
    ~NothingSubmitted() { ticket = 0; }
  } const nothing{launch.ticket_};
  type_.run(launch, work_);
}

void rethrow_from(const Label& label) {
  try {
    throw;
  } catch (const std::exception& error) {
    throw_if_among<Error, std::runtime_error, std::range_error, std::overflow_error, std::underflow_error,
                   std::logic_error, std::invalid_argument, std::domain_error, std::length_error,
                   std::out_of_range>(error, label.describe() + " threw: " + error.what());
    throw;
  }
}

}  // namespace weft::detail
