// A Python module whose functions take and give arrays through DLPack, and so without a copy.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <thread>
#include <weft/dlpack.hpp>

namespace py = pybind11;

namespace {

using Image = weft::Array<float, 2, weft::Strided>;

// A producer on a GPU makes the stream that it is given follow its own work.
py::object capsule_of(const py::object& array) {
  const auto [type, number] = array.attr("__dlpack_device__")().cast<std::pair<int, int>>();
  const weft::Device device = type == kDLCUDA || type == kDLROCM ? weft::device(number)
                              : type == kDLCUDAManaged           ? weft::current_device()
                                                                 : weft::Device(weft::host());
  if (device.is_host()) return array.attr("__dlpack__")();
  const auto stream = reinterpret_cast<std::uintptr_t>(weft::current_queue(device).native());
  return array.attr("__dlpack__")(py::arg("stream") = stream);
}

// The capsule's new name tells its producer that weft now calls the deleter.
Image take(const py::object& array) {
  const py::capsule capsule = capsule_of(array);
  auto* const managed = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
  if (managed == nullptr) throw py::error_already_set();
  Image image = weft::from_dlpack<float, 2, weft::Strided>(managed, "image");
  PyCapsule_SetName(capsule.ptr(), "used_dltensor");
  return image;
}

py::capsule give(DLManagedTensor* managed) {
  const auto unless_used = [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, "dltensor") == 0) return;
    auto* const unused = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, "dltensor"));
    unused->deleter(unused);
  };
  return py::reinterpret_steal<py::capsule>(PyCapsule_New(managed, "dltensor", unless_used));
}

// What a function returns. `numpy.from_dlpack`, and its like in CuPy or PyTorch, make an array of it.
struct Result {
  Image image;

  // A consumer on a GPU names its stream by a number, and none by -1.
  py::capsule to_capsule(std::optional<std::intptr_t> stream, const py::kwargs& /*newer_wishes*/) const {
    if (image.device().is_host() || !stream || *stream == -1) return give(weft::to_dlpack(image));
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return give(weft::to_dlpack(weft::Queue::adopt(image.device(), reinterpret_cast<void*>(*stream)), image));
  }

  std::pair<int, int> device() const {
    DLManagedTensor* const managed = weft::to_dlpack(weft::current_queue(image.device()), image);
    const DLDevice device = managed->dl_tensor.device;
    managed->deleter(managed);
    return {device.device_type, device.device_id};
  }
};

// [functions]
void scale(const py::object& array, float factor) {
  const Image image = take(array);
  const py::gil_scoped_release others_may_run;
  weft::for_each("scale", weft::indices(image), WEFT_KERNEL(int i, int j) { image(i, j) *= factor; });
}

Result smoothed(const py::object& array) {
  const Image u = take(array);
  const Image inner(u.device(), "smoothed", weft::max(u.extent(0) - 2, 0), weft::max(u.extent(1) - 2, 0));
  const auto v = weft::with_origin(inner, 1, 1);
  weft::for_each(
      "smooth", weft::indices(v),
      WEFT_KERNEL(int i, int j) { v(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4; });
  return {inner};
}
// [/functions]

// A C++ code may keep an array for as long as it likes, and drop it on any thread.
Image kept;

void drop_on_a_thread() {
  const py::gil_scoped_release for_the_deleter;
  std::thread([] { kept = {}; }).join();
}

}  // namespace

PYBIND11_MODULE(weft_example, example) {
  py::class_<Result>(example, "Result")
      .def("__dlpack__", &Result::to_capsule, py::arg("stream") = py::none())
      .def("__dlpack_device__", &Result::device)
      .def_property_readonly("address", [](const Result& result) {
        return reinterpret_cast<std::uintptr_t>(result.image.data());
      });
  example.def("scale", scale, "Multiplies a 2-D array of float32 in place.");
  example.def("smoothed", smoothed, "The mean of the four neighbours of each inner element.");
  example.def("keep", [](const py::object& array) { kept = take(array); });
  example.def("drop", drop_on_a_thread);
  example.def("live_bytes", [] { return weft::memory_info(weft::host()).live; });
}
