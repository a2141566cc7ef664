// DLPack's tensors as Python passes them, in capsules.
#pragma once

#include <pybind11/pybind11.h>

#include <weft/dlpack.hpp>

namespace weft::detail::python {

namespace py = pybind11;

#ifdef DLPACK_MAJOR_VERSION
using Versioned = DLManagedTensorVersioned;
#else
// The structure of DLPack 1, which Python's libraries speak however old this program's header is.
struct Versioned {
  struct {
    std::uint32_t major, minor;
  } version;
  void* manager_ctx;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  DLTensor dl_tensor;
};
#endif

// A consumer renames a capsule to say that it now calls the deleter.
template <class M>
inline constexpr const char* fresh_name = dlpack::HasVersion<M> ? "dltensor_versioned" : "dltensor";
template <class M>
inline constexpr const char* used_name = dlpack::HasVersion<M> ? "used_dltensor_versioned" : "used_dltensor";

// Null unless the capsule holds such a tensor, which nobody has taken.
template <class M>
M* tensor_in(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, fresh_name<M>) == 0) return nullptr;
  return static_cast<M*>(PyCapsule_GetPointer(capsule, fresh_name<M>));
}

template <class M>
py::object capsule_of(M* managed) {
  PyObject* const capsule = PyCapsule_New(managed, fresh_name<M>, [](PyObject* self) {
    const py::error_scope keeps_the_exception;
    if (M* const unused = tensor_in<M>(self)) unused->deleter(unused);
  });
  if (capsule != nullptr) return py::reinterpret_steal<py::object>(capsule);
  managed->deleter(managed);
  throw py::error_already_set();
}

}  // namespace weft::detail::python
