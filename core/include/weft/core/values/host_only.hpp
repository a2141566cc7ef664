// What a class holds for the host's use, beside the arrays that its kernels use.
#pragma once

#include <type_traits>
#include <weft/core/contract/access_hooks.hpp>
#include <weft/core/launch/assert.hpp>

namespace weft {
namespace detail {

// Whether this thread runs a kernel of a device, as it does for the checked back end's.
bool stands_in_for_device() noexcept;

}  // namespace detail

/// A shared handle to a T, used by `*` and `->`. It is never empty, and copies share the value. A launch
/// ignores the arrays inside it. Host code and kernels on the host may use it; on a device that is a fault.
template <class T>
class HostOnly {
 public:
  using value_type = T;

  HostOnly() : shared_(new Shared{T()}) {}
  HostOnly(T value) : shared_(new Shared{static_cast<T&&>(value)}) {}
// A literal, such as a vector's size, is no constant once it has been forwarded.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
  /// From the arguments of a constructor of T.
  template <class First, class... Rest>
    requires(!std::is_base_of_v<HostOnly, std::remove_cvref_t<First>>) &&
            (sizeof...(Rest) > 0 || !std::is_same_v<std::remove_cvref_t<First>, T>) &&
            std::is_constructible_v<T, First, Rest...>
  explicit(sizeof...(Rest) > 0 || !std::is_convertible_v<First, T>) HostOnly(First&& first, Rest&&... rest)
      : shared_(new Shared{T(static_cast<First&&>(first), static_cast<Rest&&>(rest)...)}) {}
#pragma GCC diagnostic pop

  WEFT_INLINE HostOnly(const HostOnly& other) noexcept : shared_(other.shared_) {
    WEFT_ON_DEVICE_ELSE(void(), retain(shared_));
  }
  WEFT_INLINE HostOnly& operator=(const HostOnly& other) noexcept {
    HostOnly copy(other);
    Shared* const old = shared_;
    shared_ = copy.shared_;
    copy.shared_ = old;
    return *this;
  }
  WEFT_INLINE ~HostOnly() { WEFT_ON_DEVICE_ELSE(void(), release(shared_)); }

  WEFT_INLINE T& operator*() const { return *operator->(); }
  WEFT_INLINE T* operator->() const {
    if constexpr (backend_has_devices) {
      const bool on_device = WEFT_ON_DEVICE_ELSE(true, is_simulated());
      static_cast<void>(WEFT_ASSERT(!on_device,
                                    "a weft::HostOnly was used on a device. Launch the kernel on "
                                    "weft::host(), or keep what it needs outside the HostOnly"));
    }
    return __builtin_addressof(shared_->value);
  }

 private:
  struct Shared {
    T value;
    long handles = 1;
  };

  // A device's copies count nothing, and neither do those of a simulated one.
  static bool is_simulated() noexcept {
    return detail::AccessHooks<T>::present && detail::stands_in_for_device();
  }
  static void retain(Shared* shared) noexcept {
    if (!is_simulated()) __atomic_fetch_add(&shared->handles, 1, __ATOMIC_RELAXED);
  }
  [[gnu::noinline]] static void release(Shared* shared) noexcept {
    if (!is_simulated() && __atomic_fetch_sub(&shared->handles, 1, __ATOMIC_ACQ_REL) == 1) delete shared;
  }

  Shared* shared_;
};

}  // namespace weft
