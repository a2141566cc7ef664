#include <algorithm>
#include <mutex>
#include <vector>
#include <weft/core/array/foreign_array.hpp>
#include <weft/core/error.hpp>
#include <weft/core/launch/launch_state.hpp>
#include <weft/runtime/machine.hpp>

namespace weft::detail {

namespace {

// Such as "8-byte reals".
std::string plural_of(ForeignType type) {
  constexpr const char* kinds[] = {
      "integers",       "unsigned integers", "reals",
      "extended reals", "complex numbers",   "logical values",
      "characters",     "structures",        "values of a type that weft does not have"};
  return (type.lanes == 1 ? "" : "vectors of " + std::to_string(type.lanes) + " ") +
         std::to_string(type.bytes) + "-byte " + kinds[type.kind];
}

void join(const char* operation, Reference array, const Queue& queue) {
  Launch launch(queue, {operation, SourceLine(nullptr, 0)});
  launch.note(array);
  launch.begin(0);
  launch.end();
}

// Memory that another library has given up, and the queue of that library's work on it.
struct Returned {
  Handle memory;
  Queue queue;

  // Whether the memory's next user will come after that work.
  bool is_ordered() const {
    const Device device = queue.device();
    if (device.is_host()) return true;
    Driver& driver = *machine().driver;
    try {
      if (driver.is_capturing({device.number(), queue.native()})) return false;
      join("to_dlpack's deleter", memory.reference(), queue);
      return true;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the stream is another thread's, or is gone
    }
    try {
      driver.wait_for_device(device.number());
    } catch (const DeviceLost&) {  // NOLINT(bugprone-empty-catch): its work is lost too
    } catch (const Error&) {
      return false;
    }
    return true;
  }
};

// Releases what can be, of these and of those that earlier calls had to keep.
void release_ordered(std::vector<Returned> returned) {
  struct Kept {
    std::mutex lock;
    std::vector<Returned> all;
  };
  static auto* const kept = new Kept;
  const auto move_all = [](std::vector<Returned>& from, std::vector<Returned>& to) {
    const std::lock_guard locked(kept->lock);
    to.insert(to.end(), from.begin(), from.end());
    from.clear();
  };
  move_all(kept->all, returned);
  std::erase_if(returned, [](const Returned& one) { return one.is_ordered(); });
  if (!returned.empty()) move_all(returned, kept->all);
}

}  // namespace

std::string numpy_name(ForeignType type) {
  constexpr const char* stems[] = {"int", "uint", "float", "float", "complex"};
  if (type.kind <= ForeignType::complex) return stems[type.kind] + std::to_string(8 * type.bytes);
  return type.kind == ForeignType::truth ? "bool" : plural_of(type);
}

void ForeignArray::reject(const std::string& reason) const {
  throw Error(std::string(operation) + ": the " + noun +
              (label.empty() ? "" : " '" + std::string(label) + "'") + " " + reason);
}

void ForeignArray::require(ForeignType wanted, int wanted_rank) const {
  if (type != wanted) {
    reject("holds " + plural_of(type) + ", but " + plural_of(wanted) +
           " were asked for. Name its own element type, or convert it first.");
  }
  if (rank != wanted_rank) {
    reject("has rank " + std::to_string(rank) + ", but rank " + std::to_string(wanted_rank) +
           " was asked for. Name its own rank, or reshape it first.");
  }
}

void ForeignArray::find_strides(int unit_axis, bool first_is_fastest, std::size_t alignment,
                                Index* strides) const {
  const auto size = static_cast<Index>(type.bytes) * type.lanes;
  const bool empty = std::find(extents, extents + rank, 0) != extents + rank;
  if (!empty && data == nullptr) reject("has elements, but no address. Pass one whose memory is allocated.");
  if (!empty && reinterpret_cast<std::uintptr_t>(data) % alignment != 0)
    reject("does not start at a multiple of " + std::to_string(alignment) + " bytes. Pass an aligned copy.");

  std::uint64_t dense = 1;
  for (int step = 0; step < rank; ++step) {
    const int axis = first_is_fastest ? step : rank - 1 - step;
    // The stride of an axis says nothing unless it has two elements.
    const bool matters = !empty && extents[axis] > 1;
    strides[axis] = matters ? byte_strides[axis] / size : static_cast<Index>(dense);
    dense *= static_cast<std::uint64_t>(extents[axis]);
    if (!matters) continue;
    const auto reject_stride = [&](const std::string& stride, const char* rest) {
      reject("has the stride " + stride + " on axis " + std::to_string(axis) + rest);
    };
    if (byte_strides[axis] % size != 0) {
      reject_stride("of " + std::to_string(byte_strides[axis]) + " bytes",
                    ", which is no whole number of elements. Pass a contiguous copy.");
    }
    if (strides[axis] < 0)
      reject_stride(std::to_string(strides[axis]),
                    ", but weft's are 0 or more. Pass it forwards, or a copy.");
    if (axis == unit_axis && strides[axis] != 1) {
      reject_stride(std::to_string(strides[axis]),
                    first_is_fastest
                        ? ", but weft::ColMajor needs 1. Ask for weft::Strided, or pass a copy."
                        : ", but weft::RowMajor needs 1. Ask for weft::Strided, or pass a copy.");
    }
  }
}

void join_with_queue(const char* operation, Reference array, const Queue& queue) {
  release_ordered({});
  join(operation, array, queue);
}

void release_after(Handle memory, const Queue& queue) noexcept {
  release_ordered({{std::move(memory), queue}});
}

}  // namespace weft::detail
