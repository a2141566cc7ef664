// An array as a Python object, of which NumPy, CuPy or PyTorch make one of their own without a copy.
#pragma once

#include <bit>
#include <weft/python/capsules.hpp>

namespace weft::detail::python {

class Result {
 public:
  template <class T, int Rank, class Layout>
  explicit Result(const Array<T, Rank, Layout>& array)
      : shared_(dlpack::shared_of(array, component_type<T>())), copy_(copy_as<T, Rank, Layout>) {
    using Axes = ElementAxes<std::remove_const_t<T>>;
    Index element[Axes::rank + 1] = {}, stride = Axes::count;
    Axes::put_extents(element);
    for (std::int64_t& outer : shared_.strides) outer *= stride;
    for (int axis = 0; axis < Axes::rank; ++axis) {
      shared_.shape.push_back(element[axis]);
      shared_.strides.push_back(stride /= element[axis]);
    }
  }

  // Each module has a class of its own, which it makes when it first returns an array.
  py::object to_python() && {
    if (py::detail::get_type_info(typeid(Result)) == nullptr) define_class();
    return py::cast(std::move(*this));
  }

 private:
  template <class T, int Rank, class Layout>
  static Result copy_as(const dlpack::Shared& shared, Device device) {
    Extents<Rank> extents, strides;
    for (int axis = 0; axis < Rank; ++axis) {
      extents[axis] = shared.shape.data()[axis];
      strides[axis] = shared.strides.data()[axis] / ElementAxes<std::remove_const_t<T>>::count;
    }
    return Result(ArrayAccess::make<Array<T, Rank, Layout>>(shared.memory, static_cast<T*>(shared.data),
                                                            extents, strides)
                      .to(device));
  }

  Device device() const { return device_of(shared_.memory.reference()); }
  bool host_can_read() const {
    return device().is_host() || kind_of(shared_.memory.reference()) != MemoryKind::local;
  }

  void wait() const {
    const py::gil_scoped_release others_may_run;
    wait_for(shared_.memory.reference());
  }

  py::tuple dlpack_device() const {
    const DLDevice own = dlpack::device_of(shared_.memory.reference());
    return py::make_tuple(static_cast<int>(own.device_type), own.device_id);
  }

  static Device device_named(const py::tuple& place) {
    const int type = py::int_(place[0]), number = py::int_(place[1]);
    if (type == kDLCPU) return host();
    if (type == dlpack::own_devices && number >= 0 && number < device_count() &&
        !weft::device(number).is_host())
      return weft::device(number);
    throw py::buffer_error("weft's " + std::string(backend_name) + " back end has no DLPack device " +
                           std::string(py::repr(place)) +
                           ". Ask for the host, which is (1, 0), or for none.");
  }

  // A consumer on a GPU names its stream by a number, and none by -1.
  template <class M>
  py::object capsule(const py::object& stream, bool is_copy) const {
    std::optional<Queue> consumer;
    const auto number = stream.is_none() ? -1 : stream.cast<std::intptr_t>();
    if (number == -1 || device().is_host()) {
      wait();
    } else {
      consumer =
          Queue::adopt(device(), reinterpret_cast<void*>(number));  // NOLINT(performance-no-int-to-ptr)
      settle("__dlpack__");
      join_with_queue("__dlpack__", shared_.memory.reference(), *consumer);
    }
    M* const managed = dlpack::make_tensor<M>(shared_, consumer);
    if constexpr (dlpack::HasVersion<M>) managed->flags |= is_copy ? dlpack::copied_flag : 0;
    return capsule_of(managed);
  }

  // As the array API specifies __dlpack__.
  py::object to_capsule(const py::object& stream, const py::object& max_version, const py::object& dl_device,
                        const py::object& copy) const {
    const bool versioned = !max_version.is_none() && py::tuple(max_version)[0].cast<int>() >= 1;
    const bool moves = !dl_device.is_none() && !py::tuple(dl_device).equal(dlpack_device());
    const Device target = moves ? device_named(dl_device) : device();
    // The old structure cannot say that memory is read-only.
    const bool needs_copy = moves || (shared_.read_only && !versioned);
    if (needs_copy && !copy.is_none() && !py::bool_(copy)) {
      throw py::buffer_error(moves
                                 ? "this array must be copied to reach that device. Leave out copy=False."
                                 : "this array is read-only, which needs DLPack 1.0. Leave out copy=False.");
    }
    const bool copies = needs_copy || py::bool_(copy);
    const Result given = copies ? copy_(shared_, target) : *this;
    return versioned ? given.capsule<Versioned>(stream, copies)
                     : given.capsule<DLManagedTensor>(stream, copies);
  }

  static py::tuple tuple_of(const std::vector<std::int64_t>& counts, std::size_t unit = 1) {
    py::tuple result(counts.size());
    for (std::size_t k = 0; k < counts.size(); ++k) result[k] = counts[k] * static_cast<std::int64_t>(unit);
    return result;
  }

  // What numpy.asarray looks for first. Unlike from_dlpack, it gives a writable array in every NumPy.
  py::dict array_interface() const {
    if (!host_can_read()) throw py::attribute_error("an array on a GPU has no __array_interface__");
    wait();
    const ForeignType type = shared_.type;
    const std::string code = {std::endian::native == std::endian::little ? '<' : '>', numpy_name(type)[0]};
    // To NumPy, a null pointer means that the object has a buffer.
    const void* const data = shared_.data != nullptr ? shared_.data : this;
    return py::dict(
        py::arg("version") = 3, py::arg("typestr") = code + std::to_string(type.bytes),
        py::arg("shape") = tuple_of(shared_.shape),
        py::arg("strides") = tuple_of(shared_.strides, type.bytes),
        py::arg("data") = py::make_tuple(reinterpret_cast<std::uintptr_t>(data), shared_.read_only));
  }

  // What it falls back on, for an array on a GPU.
  py::object to_numpy(const py::object& dtype, const py::object& copy) const {
    if (!host_can_read() && !copy.is_none() && !py::bool_(copy))
      throw py::value_error("an array on a GPU must be copied to reach NumPy. Leave out copy=False.");
    Result on_host = host_can_read() && !py::bool_(copy) ? *this : copy_(shared_, host());
    return py::module_::import("numpy").attr("asarray")(std::move(on_host).to_python(), dtype);
  }

  std::string text() const {
    return "<weft.Array of " + numpy_name(shared_.type) + ", shape " +
           std::string(py::repr(tuple_of(shared_.shape))) + ", on " + device().name() +
           "; numpy.asarray gives its values>";
  }

  static void define_class() {
    const auto unset = [](const char* name) { return py::arg(name) = py::none(); };
    py::class_<Result>(py::handle(), "Array", py::module_local())
        .def("__dlpack__", &Result::to_capsule, unset("stream"), py::kw_only(), unset("max_version"),
             unset("dl_device"), unset("copy"))
        .def("__dlpack_device__", &Result::dlpack_device)
        .def("__array__", &Result::to_numpy, unset("dtype"), unset("copy"))
        .def("__repr__", &Result::text)
        .def_property_readonly("__array_interface__", &Result::array_interface)
        .def_property_readonly("shape", [](const Result& self) { return tuple_of(self.shared_.shape); });
  }

  dlpack::Shared shared_;
  Result (*copy_)(const dlpack::Shared&, Device);
};

}  // namespace weft::detail::python
