// With this header, a function that pybind11 binds takes and returns weft::Array, without a copy.
#pragma once

#include <dlpack/dlpack.h>
#include <pybind11/pybind11.h>

#include <weft/core/contract/hide_macros.hpp>
// Up to the end of this file.

#include <weft/python/argument.hpp>
#include <weft/python/result.hpp>

namespace weft::detail::python {

using py::detail::const_name;

// pybind11 tries all overloads without conversions, and then with them. Only an exception can say what is
// wrong with an array, but it would end that second round. So these, which an overload took in the first,
// cause none.
inline std::vector<PyObject*>& fitting_some_overload() {
  static thread_local std::vector<PyObject*> objects;
  return objects;
}

// Such as "float64" or "float32 x 3", for signatures.
template <class T>
constexpr auto element_name() {
  constexpr ForeignType type = component_type<T>();
  if constexpr (ElementAxes<T>::rank > 0) {
    return const_name("Vec[") + element_name<typename T::value_type>() + const_name(", ") +
           const_name<static_cast<std::size_t>(T::size())>() + const_name("]");
  } else if constexpr (type.kind == ForeignType::truth) {
    return const_name("bool");
  } else {
    return const_name < type.kind == ForeignType::natural > ("u", "") + const_name < type.kind ==
           ForeignType::complex >
               (const_name("complex"), const_name < type.kind == ForeignType::real > ("float", "int")) +
                   const_name<8 * type.bytes>();
  }
}

template <class T, int Rank, class Layout>
class Caster {
  using Array = weft::Array<T, Rank, Layout>;

 public:
  static constexpr auto name = const_name("weft.Array[") + element_name<std::remove_const_t<T>>() +
                               const_name(", ") + const_name<static_cast<std::size_t>(Rank)>() +
                               const_name("]");

  bool load(py::handle object, bool is_last_round) {
    std::vector<PyObject*>& fitting = fitting_some_overload();
    bool is_known = false;
    for (PyObject* const known : fitting) is_known = is_known || known == object.ptr();
    try {
      Argument argument(object);
      if (!argument.is_array()) return false;
      array_ = argument.take<T, Rank, Layout>();
    } catch (const Error& error) {
      if (!is_last_round || is_known) return false;
      throw py::type_error(error.what());
    }
    if (!is_last_round && !is_known) fitting.push_back(object.ptr());
    return true;
  }

  static py::handle cast(const Array& array, py::return_value_policy /*policy*/, py::handle /*parent*/) {
    return Result(array).to_python().release();
  }
  static py::handle cast(const Array* array, py::return_value_policy policy, py::handle parent) {
    if (array == nullptr) return py::none().release();
    const std::unique_ptr<const Array> owned(policy == py::return_value_policy::take_ownership ? array
                                                                                               : nullptr);
    return cast(*array, policy, parent);
  }

  template <class Wanted>
  using cast_op_type = py::detail::movable_cast_op_type<Wanted>;
  operator Array*() { return &taken(); }
  operator Array&() { return taken(); }
  operator Array&&() && { return std::move(taken()); }

 private:
  Array& taken() {
    fitting_some_overload().clear();
    return array_;
  }

  Array array_;
};

}  // namespace weft::detail::python

template <class T, int Rank, class Layout>
class pybind11::detail::type_caster<weft::Array<T, Rank, Layout>>
    : public weft::detail::python::Caster<T, Rank, Layout> {};

// Others' macros are back from here on.
#include <weft/core/contract/restore_macros.hpp>
