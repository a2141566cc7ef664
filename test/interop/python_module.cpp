// What test_numpy.py calls.
#include <pybind11/stl.h>

#include <thread>
#include <weft/io.hpp>
#include <weft/pybind11.hpp>

namespace {

namespace py = pybind11;
using weft::Array;
using weft::Strided;
using weft::Vec;

template <class T, int Rank = 1, class Layout = weft::RowMajor>
Array<T, Rank, Layout> same(Array<T, Rank, Layout> array) {
  return array;
}

template <class T>
void define_for(py::module_& tested) {
  tested.def("any_type", [](const Array<T>& array, double /*converted*/) { return array; });
}

Array<int, 2> counted(int rows, int columns) {
  Array<int, 2> array(rows, columns);
  weft::for_each(weft::indices(array), WEFT_KERNEL(int i, int j) { array(i, j) = i * columns + j; });
  return array;
}

void add_one(const Array<int, 2, Strided>& array) {
  weft::for_each(weft::indices(array), WEFT_KERNEL(int i, int j) { array(i, j) += 1; });
}

enum class Colour : std::uint8_t { red, green };

// A C++ code may keep an array for as long as it likes, and drop it on any thread.
Array<const double> kept;

}  // namespace

PYBIND11_MODULE(weft_tested, tested) {
  tested.def("doubles", same<double>);
  tested.def("read_only", same<const double>);
  tested.def("rows", same<float, 2>);
  tested.def("columns", same<float, 2, weft::ColMajor>);
  tested.def("strided", same<float, 3, Strided>);
  tested.def("points", same<Vec<float, 3>, 1, Strided>);
  tested.def("tensors", same<Vec<Vec<double, 2>, 3>, 6>);
  tested.def("colours", same<Colour>);
  tested.def("several", [](const std::vector<Array<double>>& arrays) { return arrays; });
  define_for<bool>(tested);
  define_for<std::int8_t>(tested);
  define_for<std::uint16_t>(tested);
  define_for<std::int64_t>(tested);
  define_for<float>(tested);
  define_for<weft::Complex<double>>(tested);
  tested.def("counted", counted);
  tested.def("add_one", add_one, py::call_guard<py::gil_scoped_release>());
  tested.def("on_host", [] { return weft::current_device().is_host(); });
  tested.def("live_bytes", [] { return weft::memory_info().live; });
  tested.def("keep", [](const Array<const double>& array) { kept = array; });
  tested.def("drop", [] { std::thread([] { kept = {}; }).join(); }, py::call_guard<py::gil_scoped_release>());
  tested.def("through_files", [](const std::string& from, const std::string& to) {
    weft::write_npy(to, weft::read_npy<Vec<double, 2>, 2, weft::ColMajor>(from));
  });
}
