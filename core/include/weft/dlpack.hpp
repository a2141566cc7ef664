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

template <class M>
concept HasVersion = requires(M& managed) { managed.version; };

// Of DLPack 1.
inline constexpr std::uint32_t major_version = 1;
inline constexpr std::uint64_t read_only_flag = 1, copied_flag = 2;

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

struct TensorPlace {
  Place place;
  Device device;
  MemoryKind kind;
};

inline TensorPlace place_of_tensor(const ForeignArray& array, DLDevice device) {
  const DLDeviceType type = device.device_type;
  if (type == kDLCPU) return {host(), host(), MemoryKind::local};
  if (type == kDLCUDAHost || type == kDLROCMHost) return {host(), host(), MemoryKind::pinned};
  if (type == kDLCUDAManaged && own_devices != kDLROCM)
    return {current_device(), current_device(), MemoryKind::unified};
  if (type == own_devices && device.device_id >= 0 && device.device_id < device_count() &&
      !weft::device(device.device_id).is_host())
    return {weft::device(device.device_id), weft::device(device.device_id), MemoryKind::local};
  const std::string vendor = type == kDLCUDA   ? "CUDA"
                             : type == kDLROCM ? "ROCm"
                                               : "type " + std::to_string(type);
  array.reject("lives on " + vendor + " device " + std::to_string(device.device_id) +
               ", which this program, with the " + backend_name +
               " back end, does not have. Copy it to the host first.");
}

inline ForeignType type_in(const DLTensor& tensor) {
  ForeignType type{ForeignType::unknown, tensor.dtype.bits / 8U, tensor.dtype.lanes};
  for (const auto& [code, kind] : codes) {
    if (code == tensor.dtype.code && tensor.dtype.bits % 8 == 0) type.kind = kind;
  }
  return type;
}

inline void* data_of(const DLTensor& tensor) {
  return tensor.data != nullptr ? static_cast<std::byte*>(tensor.data) + tensor.byte_offset : nullptr;
}

// Throws for a version whose members may lie elsewhere.
template <class M>
bool is_read_only(const ForeignArray& array, const M& managed) {
  if constexpr (HasVersion<M>) {
    if (managed.version.major != major_version) {
      array.reject("is of DLPack " + std::to_string(managed.version.major) + ", but weft reads DLPack " +
                   std::to_string(major_version) + ". Ask the producer for that version.");
    }
    return (managed.flags & read_only_flag) != 0;
  } else {
    return false;
  }
}

[[noreturn]] inline void reject_read_only(const ForeignArray& array) {
  array.reject(
      "is read-only, but a writable array was asked for. Make the element type const, or pass a copy.");
}

template <class M>
Owner owner_of(M* managed) {
  if (managed->deleter == nullptr) return {};
  return {managed, [](void* kept) { static_cast<M*>(kept)->deleter(static_cast<M*>(kept)); }};
}

// An array whose uses follow the work now on the producer's queue.
template <class T, int Rank, class Layout>
Array<T, Rank, Layout> wrap_on(const ForeignArray& foreign, DLDevice device) {
  const TensorPlace where = place_of_tensor(foreign, device);
  Array<T, Rank, Layout> array = wrap_foreign<T, Rank, Layout>(foreign, where.place, where.kind);
  const Device producer = where.kind == MemoryKind::pinned ? current_device() : where.device;
  if (!producer.is_host()) {
    join_with_queue("from_dlpack", {ArrayAccess::reference(array).bits & ~Reference::read_only},
                    current_queue(producer));
  }
  return array;
}

inline void read_tensor(ForeignArray& array, const DLTensor& tensor) {
  const ForeignType wanted = std::exchange(array.type, type_in(tensor));
  const int rank = array.rank;
  array.rank = tensor.ndim;
  array.require(wanted, rank);
  if (tensor.shape == nullptr) array.reject("has no shape. Pass a complete one.");
  array.data = data_of(tensor);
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

// An array as a tensor describes it.
struct Shared {
  Handle memory;
  void* data;
  ForeignType type;
  bool read_only;
  std::vector<std::int64_t> shape, strides;
};

template <class T, int Rank, class Layout>
Shared shared_of(const Array<T, Rank, Layout>& array, ForeignType type) {
  const Extents<Rank> shape = array.extents(), strides = array.strides();
  return {ArrayAccess::handle(array),
          array.empty() ? nullptr : const_cast<std::remove_const_t<T>*>(array.data()),
          type,
          std::is_const_v<T>,
          {shape.values, shape.values + Rank},
          {strides.values, strides.values + Rank}};
}

// The tensor, and all that it points to.
template <class M>
struct Export {
  M managed;
  Shared shared;
  std::optional<Queue> consumer;

  static void end(M* managed) {
    auto* const whole = static_cast<Export*>(managed->manager_ctx);
    // The consumer may have queued work that has yet to run.
    if (whole->consumer) release_after(std::move(whole->shared.memory), *whole->consumer);
    delete whole;
  }
};

template <class M>
M* make_tensor(const Shared& shared, const std::optional<Queue>& consumer) {
  DLTensor tensor{};
  tensor.data = shared.data;
  tensor.device = dlpack::device_of(shared.memory.reference());
  tensor.ndim = static_cast<int>(shared.shape.size());
  for (const auto& [code, kind] : codes) {
    if (kind == shared.type.kind) tensor.dtype.code = static_cast<std::uint8_t>(code);
  }
  tensor.dtype.bits = static_cast<std::uint8_t>(8 * shared.type.bytes);
  tensor.dtype.lanes = static_cast<std::uint16_t>(shared.type.lanes);
  auto* const whole = new Export<M>{{}, shared, consumer};
  tensor.shape = whole->shared.shape.data();
  tensor.strides = whole->shared.strides.data();
  M& managed = whole->managed;
  managed.dl_tensor = tensor;
  managed.manager_ctx = whole;
  managed.deleter = Export<M>::end;
  if constexpr (HasVersion<M>) {
    managed.version = {major_version, 0};
    managed.flags = shared.read_only ? read_only_flag : 0;
  }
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
  if (dlpack::is_read_only(foreign, *managed) && !std::is_const_v<T>) dlpack::reject_read_only(foreign);
  dlpack::read_tensor(foreign, managed->dl_tensor);
  Array<T, Rank, Layout> array = dlpack::wrap_on<T, Rank, Layout>(foreign, managed->dl_tensor.device);
  set_owner(ArrayAccess::reference(array), dlpack::owner_of(managed));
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
  return detail::dlpack::make_tensor<M>(detail::dlpack::shared_of(array, detail::dlpack::checked_type<T>()),
                                        std::nullopt);
}

/// The same without waiting: the consumer's queue follows the array's work, and the memory is reused only
/// after the work that this queue has when the deleter is called.
template <detail::dlpack::Managed M = DLManagedTensor, class T, int Rank, class Layout>
M* to_dlpack(const Queue& consumer, const Array<T, Rank, Layout>& array) {
  detail::settle("weft::to_dlpack");
  detail::join_with_queue("to_dlpack", detail::ArrayAccess::reference(array), consumer);
  return detail::dlpack::make_tensor<M>(detail::dlpack::shared_of(array, detail::dlpack::checked_type<T>()),
                                        consumer);
}

/// A tensor has no origin, so its indices count from 0.
template <detail::dlpack::Managed M = DLManagedTensor, class T, int Rank, class Layout>
M* to_dlpack(const OffsetArray<T, Rank, Layout>& array) {
  return weft::to_dlpack<M>(array.base());
}
template <detail::dlpack::Managed M = DLManagedTensor, class T, int Rank, class Layout>
M* to_dlpack(const Queue& consumer, const OffsetArray<T, Rank, Layout>& array) {
  return weft::to_dlpack<M>(consumer, array.base());
}

}  // namespace weft

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
