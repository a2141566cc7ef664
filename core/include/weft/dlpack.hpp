// Arrays to and from NumPy, CuPy, PyTorch and all else that speaks DLPack, without a copy.
#pragma once

#include <dlpack/dlpack.h>

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <optional>
#include <weft/core.hpp>
#include <weft/core/array/wrap_foreign.hpp>

namespace weft {

namespace detail::dlpack {

template <class M>
concept Managed = requires(M& managed) {
  managed.dl_tensor;
  managed.deleter;
};

// DLPack's codes for the kinds. That for bool is newer than some headers.
inline constexpr struct {
  int code;
  ForeignType::Kind kind;
} codes[] = {{kDLInt, ForeignType::integer},
             {kDLUInt, ForeignType::natural},
             {kDLFloat, ForeignType::real},
             {kDLComplex, ForeignType::complex},
             {6, ForeignType::truth}};

template <class T>
inline constexpr ForeignType type_of = foreign_type<T>();
template <class T, int N>
inline constexpr ForeignType type_of<Vec<T, N>> = {type_of<T>.kind, sizeof(T), N};

template <class T>
constexpr ForeignType checked_type() {
  constexpr ForeignType type = type_of<std::remove_const_t<T>>;
  static_assert(type.kind != ForeignType::other && type.kind != ForeignType::extended,
                "DLPack holds integers, floats, doubles, bools, complex numbers, and Vecs of these.");
  return type;
}

// The checked back end's devices are nobody's, so a consumer refuses them as it would a GPU.
inline constexpr DLDeviceType own_devices = std::string_view(backend_name) == "cuda"  ? kDLCUDA
                                            : std::string_view(backend_name) == "hip" ? kDLROCM
                                                                                      : kDLExtDev;

inline DLDevice device_of(Reference array) {
  const Device device = detail::device_of(array);
  const MemoryKind kind = kind_of(array);
  const bool has_gpu = own_devices != kDLExtDev && device_count() > 0 && !weft::device(0).is_host();
  if (kind == MemoryKind::local)
    return device.is_host() ? DLDevice{kDLCPU, 0} : DLDevice{own_devices, device.number()};
  if (!has_gpu) return {kDLCPU, 0};
  if (kind == MemoryKind::pinned) return {own_devices == kDLCUDA ? kDLCUDAHost : kDLROCMHost, 0};
  return own_devices == kDLCUDA ? DLDevice{kDLCUDAManaged, 0}
                                : DLDevice{kDLROCM, device.is_host() ? 0 : device.number()};
}

struct Home {
  Place place;
  MemoryKind kind;
};

inline Home home_of(const ForeignArray& array, DLDevice device) {
  const DLDeviceType type = device.device_type;
  if (type == kDLCPU) return {host(), MemoryKind::local};
  if (type == kDLCUDAHost || type == kDLROCMHost) return {host(), MemoryKind::pinned};
  if (type == kDLCUDAManaged && own_devices != kDLROCM) return {current_device(), MemoryKind::unified};
  if (type == own_devices && device.device_id >= 0 && device.device_id < device_count() &&
      !weft::device(device.device_id).is_host())
    return {weft::device(device.device_id), MemoryKind::local};
  const std::string vendor = type == kDLCUDA   ? "CUDA"
                             : type == kDLROCM ? "ROCm"
                                               : "type " + std::to_string(type);
  array.reject("lives on " + vendor + " device " + std::to_string(device.device_id) +
               ", which this program, with the " + backend_name +
               " back end, does not have. Copy it to the host first.");
}

inline void read_tensor(ForeignArray& array, const DLTensor& tensor) {
  const ForeignType wanted = array.type;
  array.type = {ForeignType::unknown, tensor.dtype.bits / 8U, tensor.dtype.lanes};
  for (const auto& [code, kind] : codes) {
    if (code == tensor.dtype.code && tensor.dtype.bits % 8 == 0) array.type.kind = kind;
  }
  const int rank = array.rank;
  array.rank = tensor.ndim;
  array.require(wanted, rank);
  if (tensor.shape == nullptr) array.reject("has no shape. Pass a complete one.");
  if (tensor.data != nullptr) array.data = static_cast<std::byte*>(tensor.data) + tensor.byte_offset;
  const std::uint64_t size = wanted.bytes * static_cast<std::size_t>(wanted.lanes);
  std::uint64_t dense = 1;
  for (int axis = rank - 1; axis >= 0; --axis) {
    array.extents[axis] = tensor.shape[axis];
    const std::uint64_t stride =
        tensor.strides != nullptr ? static_cast<std::uint64_t>(tensor.strides[axis]) : dense;
    array.byte_strides[axis] = static_cast<Index>(stride * size);
    dense *= static_cast<std::uint64_t>(tensor.shape[axis]);
  }
}

// The tensor, and all that it points to.
template <class M>
struct Export {
  M managed{};
  std::int64_t shape[max_rank] = {}, strides[max_rank] = {};
  Handle memory;
  std::optional<Queue> consumer;

  static void end(M* managed) {
    auto* const whole = static_cast<Export*>(managed->manager_ctx);
    // The consumer may have queued work that has yet to run.
    if (whole->consumer) release_after(std::move(whole->memory), *whole->consumer);
    delete whole;
  }
};

template <class M, class T, int Rank, class Layout>
M* make_tensor(const Array<T, Rank, Layout>& array, const std::optional<Queue>& consumer) {
  constexpr ForeignType type = checked_type<T>();
  DLTensor tensor{};
  tensor.data = array.empty() ? nullptr : const_cast<std::remove_const_t<T>*>(array.data());
  tensor.device = dlpack::device_of(ArrayAccess::reference(array));
  tensor.ndim = Rank;
  for (const auto& [code, kind] : codes) {
    if (kind == type.kind) tensor.dtype.code = static_cast<std::uint8_t>(code);
  }
  tensor.dtype.bits = static_cast<std::uint8_t>(8 * type.bytes);
  tensor.dtype.lanes = static_cast<std::uint16_t>(type.lanes);
  auto* const whole = new Export<M>{.memory = ArrayAccess::handle(array), .consumer = consumer};
  for (int axis = 0; axis < Rank; ++axis) {
    whole->shape[axis] = array.extent(axis);
    whole->strides[axis] = array.stride(axis);
  }
  tensor.shape = whole->shape;
  tensor.strides = whole->strides;
  M& managed = whole->managed;
  managed.dl_tensor = tensor;
  managed.manager_ctx = whole;
  managed.deleter = Export<M>::end;
#ifdef DLPACK_MAJOR_VERSION
  if constexpr (std::is_same_v<M, DLManagedTensorVersioned>) {
    managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    managed.flags = std::is_const_v<T> ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  }
#endif
  return &managed;
}

}  // namespace detail::dlpack

/// The memory of a DLManagedTensor or a DLManagedTensorVersioned as an array, whose last handle calls the
/// deleter. RowMajor and ColMajor need a stride of 1 on their fast axis. Another type, rank, stride or device
/// throws, and the tensor then stays the caller's. On a GPU, the producer's work must be over, or on the
/// stream of the current queue or of the Queue that is given first.
template <class T, int Rank = 1, class Layout = RowMajor, detail::dlpack::Managed M = DLManagedTensor>
Array<T, Rank, Layout> from_dlpack(M* managed, std::string_view label = {}) {
  using namespace detail;
  ForeignArray foreign{"from_dlpack", "tensor", label, dlpack::checked_type<T>(), Rank};
  if (managed == nullptr) foreign.reject("is a null pointer. Pass the one that the producer gave.");
#ifdef DLPACK_MAJOR_VERSION
  if constexpr (std::is_same_v<M, DLManagedTensorVersioned>) {
    if (managed->version.major != DLPACK_MAJOR_VERSION) {
      foreign.reject("is of DLPack " + std::to_string(managed->version.major) +
                     ", but this program's header is of " + std::to_string(DLPACK_MAJOR_VERSION) +
                     ". Ask the producer for that version.");
    }
    if (!std::is_const_v<T> && (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0)
      foreign.reject(
          "is read-only, but a writable array was asked for. Make the element type const, or pass a copy.");
  }
#endif
  dlpack::read_tensor(foreign, managed->dl_tensor);
  const auto [place, kind] = dlpack::home_of(foreign, managed->dl_tensor.device);
  Array<T, Rank, Layout> array = wrap_foreign<T, Rank, Layout>(foreign, place, kind);
  const Reference memory = ArrayAccess::reference(array);
  const Device producer = kind == MemoryKind::pinned ? current_device() : array.device();
  if (!producer.is_host())
    join_with_queue("from_dlpack", {memory.bits & ~Reference::read_only}, current_queue(producer));
  if (managed->deleter != nullptr)
    set_owner(memory, {managed, [](void* kept) { static_cast<M*>(kept)->deleter(static_cast<M*>(kept)); }});
  return array;
}

template <class T, int Rank = 1, class Layout = RowMajor, detail::dlpack::Managed M>
Array<T, Rank, Layout> from_dlpack(const Queue& queue, M* managed, std::string_view label = {}) {
  const QueueScope scope(queue);
  return weft::from_dlpack<T, Rank, Layout>(managed, label);
}

/// A tensor that keeps the array's memory alive until its deleter is called. Waits for the array.
/// `to_dlpack<DLManagedTensorVersioned>(a)` gives the newer structure, which alone can say that it is
/// read-only.
template <detail::dlpack::Managed M = DLManagedTensor, class T, int Rank, class Layout>
M* to_dlpack(const Array<T, Rank, Layout>& array) {
  weft::wait(array);
  return detail::dlpack::make_tensor<M>(array, std::nullopt);
}

/// The same without waiting: the consumer's queue follows the array's work, and the memory is reused only
/// after the work that this queue has when the deleter is called.
template <detail::dlpack::Managed M = DLManagedTensor, class T, int Rank, class Layout>
M* to_dlpack(const Queue& consumer, const Array<T, Rank, Layout>& array) {
  detail::settle("weft::to_dlpack");
  detail::join_with_queue("to_dlpack", detail::ArrayAccess::reference(array), consumer);
  return detail::dlpack::make_tensor<M>(array, consumer);
}

}  // namespace weft

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
