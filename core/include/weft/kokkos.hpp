// Kokkos Views as weft Arrays and back, without a copy. It works on every back end.
#pragma once

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <Kokkos_Core.hpp>
#include <weft/core.hpp>

namespace weft {

namespace detail {

template <class Space>
concept KokkosCuda = requires(const Space& space) { space.cuda_stream(); };
template <class Space>
concept KokkosHip = requires(const Space& space) { space.hip_stream(); };

template <class Space, class Memory>
inline constexpr bool kokkos_can_access = Kokkos::SpaceAccessibility<Space, Memory>::accessible;
template <class Space>
inline constexpr bool kokkos_is_gpu = !kokkos_can_access<Space, Kokkos::HostSpace>;

// Whether memory is the host's alone, so that only host work, which never runs ahead, can be using it.
template <class Memory>
inline constexpr bool kokkos_host_only = !kokkos_is_gpu<Kokkos::DefaultExecutionSpace> ||
                                         !kokkos_can_access<Kokkos::DefaultExecutionSpace, Memory>;

template <class Space>
Device kokkos_device(const Space& space) {
  if constexpr (!kokkos_is_gpu<Space>) {
    return host();
  } else {
    static_assert(
        backend_has_devices && (KokkosCuda<Space> || KokkosHip<Space>),
        "To share a GPU with Kokkos, use weft's cuda back end with Kokkos::Cuda, or hip with Kokkos::HIP.");
    Device found;
    if constexpr (KokkosCuda<Space>) {
      found = device(space.cuda_device());
    } else {
      found = device(space.hip_device());
    }
    if (!found.is_host()) return found;
    throw WrongDevice(std::string("Kokkos's space ") + Space::name() +
                      " is on a GPU, but WEFT_DEVICE=host keeps weft on the host. Unset WEFT_DEVICE.");
  }
}

// A View may be released only while Kokkos runs. Later, its memory goes back when the process ends.
template <class KokkosView>
void release_kokkos_view(void* view) {
  if (Kokkos::is_initialized()) delete static_cast<KokkosView*>(view);
}

template <class KokkosView>
auto wrap_kokkos_view(const KokkosView& view, Device device) {
  using From = typename KokkosView::array_layout;
  using Memory = typename KokkosView::memory_space;
  constexpr int rank = static_cast<int>(KokkosView::rank);
  constexpr bool left = std::is_same_v<From, Kokkos::LayoutLeft>;
  constexpr bool strided = std::is_same_v<From, Kokkos::LayoutStride>;
  static_assert(rank >= 1 && rank <= max_rank, "weft::wrap takes a View of rank 1 to 6.");
  static_assert(left || strided || std::is_same_v<From, Kokkos::LayoutRight>,
                "weft::wrap takes a View with LayoutRight, LayoutLeft or LayoutStride.");
  using Layout =
      std::conditional_t<strided, Strided, std::conditional_t<(left && rank > 1), ColMajor, RowMajor>>;

  Extents<rank> extents{};
  Extents<rank> strides{};
  for (int axis = 0; axis < rank; ++axis) {
    extents[axis] = static_cast<Index>(view.extent(static_cast<unsigned>(axis)));
    strides[axis] = static_cast<Index>(view.stride(axis));
  }
  const std::string label = view.label();
  ArrayRequest request{sizeof(*view.data()), extents.values, rank, device};
  request.label = label;
  if constexpr (backend_has_devices && kokkos_can_access<Kokkos::HostSpace, Memory> &&
                !kokkos_host_only<Memory>) {
    request.kind = kokkos_is_gpu<typename Memory::execution_space> ? MemoryKind::unified : MemoryKind::pinned;
  }
  return wrap_request<Layout>(request, view.data(), extents, strides,
                              Owner{new KokkosView(view), release_kokkos_view<KokkosView>});
}

template <class T, int Rank>
struct KokkosData {
  using Type = typename KokkosData<T*, Rank - 1>::Type;
};
template <class T>
struct KokkosData<T, 0> {
  using Type = T;
};

template <class T, int Rank, class Layout, class... Choices>
struct KokkosViewOf {
  using Data = typename KokkosData<T, Rank>::Type;
  using Usual = std::conditional_t<
      std::is_same_v<Layout, Strided>, Kokkos::LayoutStride,
      std::conditional_t<std::is_same_v<Layout, ColMajor>, Kokkos::LayoutLeft, Kokkos::LayoutRight>>;
  // Kokkos wants the layout first, if there is one.
  static auto choose() {
    if constexpr ((Kokkos::is_array_layout<Choices>::value || ...)) {
      return std::type_identity<Kokkos::View<Data, Choices...>>{};
    } else {
      return std::type_identity<Kokkos::View<Data, Usual, Choices...>>{};
    }
  }
  using Type = typename decltype(choose())::type;
};

// A View that owns nothing, with the array's strides if its layout can have them.
template <class Result, class T, int Rank, class Layout>
Result kokkos_view_over(const Array<T, Rank, Layout>& array) {
  using To = typename Result::array_layout;
  const auto extent = [&](int axis) { return static_cast<std::size_t>(array.extent(axis)); };
  const auto stride = [&](int axis) { return static_cast<std::size_t>(array.stride(axis)); };
  To layout;
  for (int axis = 0; axis < Rank; ++axis) layout.dimension[axis] = extent(axis);
  if constexpr (std::is_same_v<To, Kokkos::LayoutStride>) {
    for (int axis = 0; axis < Rank; ++axis) layout.stride[axis] = stride(axis);
  } else if constexpr (Rank == 2) {
    // A matrix with padded rows or columns is a corner of a larger one.
    constexpr int inner = std::is_same_v<To, Kokkos::LayoutLeft> ? 0 : 1;
    if (!array.empty() && stride(1 - inner) > extent(inner)) {
      layout.dimension[inner] = stride(1 - inner);
      using Part = Kokkos::pair<std::size_t, std::size_t>;
      return Kokkos::subview(Result(array.data(), layout), Part(0, extent(0)), Part(0, extent(1)));
    }
  }
  return Result(array.data(), layout);
}

// Rides in Kokkos's record of an allocation, which is destroyed with the last View.
template <class Memory>
struct KokkosOwner {
  Handle handle;

  void destroy_shared_allocation() {
    // weft's pool hands the memory out again at once, and cannot see Kokkos's kernels.
    if constexpr (!kokkos_host_only<Memory>) Kokkos::fence();
    handle = Handle();
  }
};

// Kokkos has no public way to give a View an owner of foreign memory, so this uses the record that it counts.
template <class Result>
Result kokkos_view_owning(const Result& plain, const Handle& handle, const std::string& label) {
  using Memory = typename Result::memory_space;
  using Record = Kokkos::Impl::SharedAllocationRecord<Memory, KokkosOwner<Memory>>;
  Record* record = Record::allocate(Memory(), label, 0);
  record->m_destroy.handle = handle;
  Kokkos::Impl::SharedAllocationTracker tracker;
  tracker.assign_allocated_record_to_uninitialized(record);
  if constexpr (requires { plain.data_handle().tracker(); }) {
    return Result(typename Result::data_handle_type(tracker, plain.data()), plain.mapping());
  } else {
    return Result(tracker, plain.impl_map());
  }
}

template <class Memory>
void require_kokkos_access(Reference array) {
  const Device place = device_of(array);
  const bool shared = kind_of(array) != MemoryKind::local;
  Device wanted = host();
  if constexpr (!kokkos_can_access<Kokkos::HostSpace, Memory>) {
    wanted = kokkos_device(typename Memory::execution_space());
  } else if constexpr (!kokkos_host_only<Memory>) {
    if (shared) return;
    throw WrongDevice("weft::kokkos_view: " + name_of(array) + " is on " + place.name() +
                      " alone, but a View in " + Memory::name() +
                      " is also for the other side. Make the array with weft::unified or weft::pinned.");
  }
  if (shared || place == wanted) return;
  throw WrongDevice("weft::kokkos_view: " + name_of(array) + " is on " + place.name() +
                    ", but a View in the space " + Memory::name() + " is on " + wanted.name() +
                    ". Copy it there with to(), or name its space, as in kokkos_view<Kokkos::HostSpace>(a).");
}

inline void require_kokkos_running(Reference array) {
  // On the kokkos back end a launch starts Kokkos if nobody has.
  if (!Kokkos::is_initialized()) for_each(host(), "start Kokkos", 1, [](Index /*item*/) {});
  if (Kokkos::is_initialized()) return;
  throw Error("weft::kokkos_view: " + name_of(array) +
              " cannot become a View, since Kokkos is not running. Convert it between Kokkos::initialize and "
              "Kokkos::finalize.");
}

}  // namespace detail

/// A View's memory as an array with the same extents, strides and label: RowMajor for LayoutRight and at rank
/// 1, ColMajor for LayoutLeft, Strided for LayoutStride. The array keeps a managed View alive, and may
/// outlive Kokkos::finalize. It first waits for Kokkos's work on a GPU.
template <class Data, class... Properties>
auto wrap(const Kokkos::View<Data, Properties...>& view) {
  using Memory = typename Kokkos::View<Data, Properties...>::memory_space;
  if constexpr (detail::kokkos_is_gpu<Kokkos::DefaultExecutionSpace>) Kokkos::fence();
  if constexpr (detail::kokkos_host_only<Memory> ||
                (!backend_has_devices && detail::kokkos_can_access<Kokkos::HostSpace, Memory>)) {
    return detail::wrap_kokkos_view(view, host());
  } else {
    return detail::wrap_kokkos_view(view, detail::kokkos_device(typename Memory::execution_space()));
  }
}

/// As `wrap(view)`, for a View on the device of an execution space instance. It waits for that instance
/// alone.
template <class Space, class Data, class... Properties>
  requires(Kokkos::is_execution_space<Space>::value)
auto wrap(const Space& space, const Kokkos::View<Data, Properties...>& view) {
  static_assert(detail::kokkos_can_access<Space, typename Kokkos::View<Data, Properties...>::memory_space>,
                "weft::wrap needs an execution space that can reach the View's memory.");
  space.fence();
  return detail::wrap_kokkos_view(view, detail::kokkos_device(space));
}

/// An array's memory as a View with the same extents, strides and label, in Kokkos's default space. A layout
/// and a space may be named, as for a View: `kokkos_view<Kokkos::LayoutStride, Kokkos::HostSpace>(a)`. The
/// View keeps the memory alive. It first waits for weft's work on the array. Throws if the space cannot reach
/// the array, or the layout cannot describe it.
template <class... Choices, class T, int Rank, class Layout>
auto kokkos_view(const Array<T, Rank, Layout>& array) {
  using Result = typename detail::KokkosViewOf<T, Rank, Layout, Choices...>::Type;
  const detail::Reference reference = detail::ArrayAccess::reference(array);
  detail::require_kokkos_running(reference);
  if (!array.empty()) detail::require_kokkos_access<typename Result::memory_space>(reference);

  const Result plain = detail::kokkos_view_over<Result>(array);
  for (int axis = 0; axis < Rank; ++axis) {
    const auto stride = static_cast<Index>(plain.stride(axis));
    if (array.empty() || array.extent(axis) == 1 || array.stride(axis) == stride) continue;
    throw Error("weft::kokkos_view: " + detail::view_of(array).describe() + " has the stride " +
                std::to_string(array.stride(axis)) + " along axis " + std::to_string(axis) +
                ", where the View's layout needs " + std::to_string(stride) +
                ". Use kokkos_view<Kokkos::LayoutStride>(a).");
  }
  wait(array);
  return detail::kokkos_view_owning(plain, detail::ArrayAccess::handle(array), array.label());
}

/// A queue over the stream of an execution space instance, which must outlive it. Work that the two libraries
/// put there runs in order without waits. For a host space it is a queue on the host.
template <class Space = Kokkos::DefaultExecutionSpace>
Queue kokkos_queue(const Space& space = Space()) {
  const Device device = detail::kokkos_device(space);
  if constexpr (detail::KokkosCuda<Space>) {
    return Queue::adopt(device, space.cuda_stream());
  } else if constexpr (detail::KokkosHip<Space>) {
    return Queue::adopt(device, space.hip_stream());
  } else {
    return Queue(device);
  }
}

/// A View has no origin, so its indices count from 0.
template <class... Choices, class T, int Rank, class Layout>
auto kokkos_view(const OffsetArray<T, Rank, Layout>& array) {
  return weft::kokkos_view<Choices...>(array.base());
}

}  // namespace weft

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
