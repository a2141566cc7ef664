// Turns a typed kernel and its arguments into bytes, as a GPU compiler's launch stub does.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

namespace weft_sim {

struct Triple {
  unsigned x, y, z;
};

using Entry = void (*)();

struct Kernel {
  Entry entry;
  void (*call)(Entry entry, void* const* arguments);
  const std::size_t* parameter_sizes;  ///< Ends with a zero.
};

/// Copies the arguments' bytes and queues the kernel. Returns the vendor's error number.
int launch(const Kernel& kernel, Triple grid, Triple block, void* const* arguments, std::size_t shared_bytes,
           void* stream);

/// Makes a kernel known by its address, as a GPU compiler's start-up code does, and returns that.
const void* register_kernel(const Kernel& kernel);
/// The kernel at an address. One that was never registered is a violation.
Kernel registered_kernel(const void* address);

// A GPU runs no constructor or destructor for a kernel's parameters. The Itanium C++ ABI passes a class that
// has them by address, and leaves both to the caller, so calling the kernel with an address skips them.
template <class T>
class Parameter {
  static constexpr bool by_value = std::is_trivially_copy_constructible_v<T> &&
                                   std::is_trivially_move_constructible_v<T> &&
                                   std::is_trivially_destructible_v<T>;

 public:
  using Passed = std::conditional_t<by_value, T, T*>;

  explicit Parameter(const void* source) { std::memcpy(bytes_, source, sizeof(T)); }

  Passed pass() {
    if constexpr (by_value) {
      return *reinterpret_cast<T*>(bytes_);
    } else {
      return reinterpret_cast<T*>(bytes_);
    }
  }

 private:
  alignas(T) unsigned char bytes_[sizeof(T)];
};

template <class Positions, class... Parameters>
struct Signature;

template <std::size_t... position, class... Parameters>
struct Signature<std::index_sequence<position...>, Parameters...> {
  static constexpr std::size_t sizes[] = {sizeof(Parameters)..., 0};

  static void call(Entry entry, [[maybe_unused]] void* const* arguments) {
    reinterpret_cast<void (*)(typename Parameter<Parameters>::Passed...)>(entry)(
        Parameter<Parameters>(arguments[position]).pass()...);
  }
};

template <class... Parameters>
Kernel describe(void (*entry)(Parameters...)) {
  using Described = Signature<std::index_sequence_for<Parameters...>, Parameters...>;
  return {reinterpret_cast<Entry>(entry), Described::call, Described::sizes};
}

template <auto entry>
const void* address_of() {
  static const void* const address = register_kernel(describe(entry));
  return address;
}

}  // namespace weft_sim
