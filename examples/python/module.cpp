// A Python module whose functions take and give arrays without a copy.
// [module]
#include <weft/pybind11.hpp>

namespace {

void scale(const weft::Array<double, 2, weft::Strided>& image, double factor) {
  weft::for_each("scale", weft::indices(image), WEFT_KERNEL(int i, int j) { image(i, j) *= factor; });
}

weft::Array<double> distances(const weft::Array<const weft::Vec<double, 3>>& points) {
  weft::Array<double> result(points.device(), "distances", points.size());
  weft::for_each(
      "distances", points.size(),
      WEFT_KERNEL(weft::Index i) { result(i) = weft::sqrt(weft::dot(points(i), points(i))); });
  return result;
}

}  // namespace

PYBIND11_MODULE(weft_example, example) {
  example.def("scale", scale, pybind11::call_guard<pybind11::gil_scoped_release>());
  example.def("distances", distances);
}
// [/module]
