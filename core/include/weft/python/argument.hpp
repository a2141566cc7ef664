// A Python object's memory as an array.
#pragma once

#include <bit>
#include <weft/python/capsules.hpp>

namespace weft::detail::python {

// The memory that an object has lent, until this ends or an array takes it over.
// Hidden, as pybind11's own types are.
class [[gnu::visibility("hidden")]] Argument {
 public:
  // A buffer comes first, because NumPy before 2.1 gives no tensor of a read-only array.
  explicit Argument(py::handle object) : Argument() {
    object_ = object;
    if (!borrow_buffer() && py::hasattr(object, "__dlpack__")) borrow_tensor();
  }
  ~Argument() {
    if (owner_.release != nullptr) owner_.release(owner_.object);
  }
  Argument(const Argument&) = delete;
  Argument& operator=(const Argument&) = delete;

  // False for a NumPy scalar too.
  bool is_array() const { return !shape_.empty(); }

  // Throws an Error that names what is there and what was asked for.
  template <class T, int Rank, class Layout>
  Array<T, Rank, Layout> take() {
    using Axes = ElementAxes<std::remove_const_t<T>>;
    std::vector<Index> element(Axes::rank);
    Axes::put_extents(element.data());
    const ForeignArray foreign = fit(component_type<T>(), Rank, element, !std::is_const_v<T>);
    Array<T, Rank, Layout> array = dlpack::wrap_on<T, Rank, Layout>(foreign, device_);
    set_owner(ArrayAccess::reference(array), std::exchange(owner_, {}));
    return array;
  }

 private:
  Argument() = default;  // after which the destructor runs, even if the other constructor throws

  static ForeignArray named() { return {"weft::Array", "argument", {}, {}, 0}; }

  // The last handle may go on any thread, or after Python has ended.
  static void release_buffer(void* kept) {
    const std::unique_ptr<Py_buffer> buffer(static_cast<Py_buffer*>(kept));
    if (Py_IsInitialized() == 0) return;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyBuffer_Release(buffer.get());
    PyGILState_Release(state);
  }

  // In the letters of Python's module `struct`.
  static ForeignType::Kind kind_of_format(std::string_view format) {
    if (format.find_first_of(std::endian::native == std::endian::little ? "@=<" : "@=>!") == 0)
      format.remove_prefix(1);
    if (format == "Zf" || format == "Zd") return ForeignType::complex;
    const auto is_one_of = [&](const char* letters) {
      return format.size() == 1 && format.find_first_of(letters) == 0;
    };
    return is_one_of("bhilqn")   ? ForeignType::integer
           : is_one_of("BHILQN") ? ForeignType::natural
           : is_one_of("efd")    ? ForeignType::real
           : is_one_of("?")      ? ForeignType::truth
                                 : ForeignType::unknown;
  }

  bool borrow_buffer() {
    if (PyObject_CheckBuffer(object_.ptr()) == 0) return false;
    auto kept = std::make_unique<Py_buffer>();
    const Py_buffer& buffer = *kept;
    if (PyObject_GetBuffer(object_.ptr(), kept.get(), PyBUF_RECORDS_RO) != 0) {
      PyErr_Clear();
      return false;
    }
    owner_ = {kept.release(), release_buffer};
    data_ = buffer.buf;
    read_only_ = buffer.readonly != 0;
    type_ = {kind_of_format(buffer.format != nullptr ? buffer.format : "B"),
             static_cast<std::size_t>(buffer.itemsize)};
    set_axes(buffer.ndim, buffer.shape, buffer.strides, 1);
    return true;
  }

  py::object ask_for_capsule() const {
    const py::tuple place = object_.attr("__dlpack_device__")();
    const DLDevice device{static_cast<DLDeviceType>(py::int_(place[0]).cast<int>()), place[1].cast<int>()};
    const Device own = dlpack::place_of_tensor(named(), device).device;
    py::dict wishes;
    if (!own.is_host()) {
      // The producer makes that stream follow its own work. The protocol's number for CUDA's stream 0 is 1.
      const auto stream = reinterpret_cast<std::uintptr_t>(current_queue(own).native());
      wishes["stream"] = stream == 0 && dlpack::own_devices == kDLCUDA ? 1 : stream;
    }
    const py::object method = object_.attr("__dlpack__");
    try {
      // A copy would swallow the kernels' writes.
      return method(py::arg("max_version") = py::make_tuple(1, 0), py::arg("copy") = false, **wishes);
    } catch (const py::error_already_set& error) {
      if (!error.matches(PyExc_TypeError)) throw;
    }
    return method(**wishes);
  }

  void borrow_tensor() {
    py::object capsule;
    try {
      capsule = ask_for_capsule();
    } catch (const py::error_already_set& error) {
      if (!error.matches(PyExc_Exception)) throw;
      named().reject("cannot share its memory: " + std::string(py::str(error.value())));
    }
    if (!borrow_from<Versioned>(capsule.ptr()) && !borrow_from<DLManagedTensor>(capsule.ptr()))
      named().reject("gave no DLPack tensor. Pass an array of NumPy, CuPy, PyTorch or their like.");
  }

  template <class M>
  bool borrow_from(PyObject* capsule) {
    M* const managed = tensor_in<M>(capsule);
    if (managed == nullptr) return false;
    read_only_ = dlpack::is_read_only(named(), *managed);
    PyCapsule_SetName(capsule, used_name<M>);
    owner_ = dlpack::owner_of(managed);
    const DLTensor& tensor = managed->dl_tensor;
    data_ = dlpack::data_of(tensor);
    device_ = tensor.device;
    type_ = dlpack::type_in(tensor);
    const auto bytes = static_cast<Index>(type_.bytes);
    set_axes(tensor.ndim, tensor.shape, tensor.strides, bytes * type_.lanes);
    if (type_.lanes != 1) {
      shape_.push_back(std::exchange(type_.lanes, 1));
      byte_strides_.push_back(bytes);
    }
    return true;
  }

  // Strides count in units of so many bytes. Without them the last axis is the fastest.
  template <class Count>
  void set_axes(int rank, const Count* shape, const Count* strides, Index unit) {
    if (shape == nullptr) return;
    shape_.assign(shape, shape + rank);
    byte_strides_.resize(shape_.size());
    Index dense = static_cast<Index>(type_.bytes) * type_.lanes;
    for (std::size_t axis = shape_.size(); axis-- > 0; dense *= shape_[axis])
      byte_strides_[axis] = strides != nullptr ? strides[axis] * unit : dense;
  }

  std::string description() const {
    const bool is_unknown = type_.kind == ForeignType::unknown && py::hasattr(object_, "dtype");
    std::string text = is_unknown ? std::string(py::str(object_.attr("dtype"))) : numpy_name(type_);
    for (std::size_t axis = 0; axis < shape_.size(); ++axis)
      text.append(axis == 0 ? " of shape (" : ", ").append(std::to_string(shape_[axis]));
    return text + (shape_.size() == 1 ? ",)" : ")") + " and rank " + std::to_string(shape_.size());
  }

  ForeignArray fit(ForeignType type, int rank, const std::vector<Index>& element, bool writes) const {
    ForeignArray array = named();
    const auto outer = static_cast<std::size_t>(rank), axes = outer + element.size();
    if (type_ != type || shape_.size() != axes ||
        std::vector(shape_.begin() + rank, shape_.end()) != element) {
      std::string wanted = numpy_name(type) + " of rank " + std::to_string(axes);
      for (std::size_t axis = 0; axis < element.size(); ++axis)
        wanted.append(axis == 0 ? " whose shape ends in " : ", ").append(std::to_string(element[axis]));
      array.reject("is " + description() + ", but " + wanted + " was asked for. " +
                   (type_ != type ? "Convert it first, as with astype." : "Reshape it first."));
    }
    if (writes && read_only_) dlpack::reject_read_only(array);
    bool empty = false;
    for (std::size_t axis = 0; axis < outer; ++axis) {
      array.extents[axis] = shape_[axis];
      array.byte_strides[axis] = byte_strides_[axis];
      empty = empty || shape_[axis] == 0;
    }
    for (std::size_t axis = axes; axis-- > outer; type.lanes *= static_cast<int>(shape_[axis])) {
      if (!empty && shape_[axis] > 1 && byte_strides_[axis] != static_cast<Index>(type.bytes) * type.lanes)
        array.reject(
            "has gaps along its last axis, which is to be a weft::Vec. Pass numpy.ascontiguousarray of it.");
    }
    array.type = type;
    array.rank = rank;
    array.data = data_;
    return array;
  }

  py::handle object_;
  Owner owner_;
  void* data_ = nullptr;
  DLDevice device_{kDLCPU, 0};
  ForeignType type_{};
  bool read_only_ = false;
  std::vector<Index> shape_, byte_strides_;
};

}  // namespace weft::detail::python
