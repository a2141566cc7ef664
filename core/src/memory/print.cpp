// Arrays as nested rows in brackets. Only what is shown is fetched from the device.
#include <sstream>
#include <vector>
#include <weft/core/array/view.hpp>
#include <weft/core/launch/work.hpp>

namespace weft::detail {

namespace {

constexpr Index most_printed_whole = 1000;
constexpr Index edge = 3;

class Printer {
 public:
  Printer(std::ostream& stream, const View& view, void (*print_element)(std::ostream&, const void*))
      : stream_(stream), view_(view) {
    Index count = 1;
    for (int axis = view.rank - 1; axis >= 0; --axis) {
      shown_[axis] =
          view.size() > most_printed_whole && view.extents[axis] > 2 * edge ? 2 * edge : view.extents[axis];
      strides_[axis] = count;
      count *= shown_[axis];
    }
    const NewArray made = allocate({view.element_size, shown_, view.rank, Host{}, MemoryKind::local, false});
    const Handle keeps(made.reference);
    fetch(View(made.reference, made.data, view.element_size, view.rank, shown_, strides_), view, 0);

    std::ostringstream text;
    text.copyfmt(stream);
    width_ = static_cast<std::size_t>(stream.width(0));
    for (Index at = 0; at < count; ++at) {
      text.str({});
      text.width(0);
      print_element(
          text, static_cast<const std::byte*>(made.data) + static_cast<std::size_t>(at) * view.element_size);
      cells_.push_back(text.str());
      if (view.rank > 1 && cells_.back().size() > width_) width_ = cells_.back().size();
    }
  }

  void print(int axis, Index first) const {
    const bool innermost = axis == view_.rank - 1;
    // As many line breaks as there are axes within, then the indentation of the brackets that are open.
    std::string separator = innermost ? ", " : ",";
    if (!innermost) {
      separator.append(static_cast<std::size_t>(view_.rank - 1 - axis), '\n');
      separator.append(static_cast<std::size_t>(axis) + 1, ' ');
    }
    stream_ << '[';
    for (Index at = 0; at < shown_[axis]; ++at) {
      if (at > 0) stream_ << separator;
      if (at == edge && is_cut(axis)) stream_ << "..." << separator;
      if (innermost) {
        const std::string& cell = cells_[static_cast<std::size_t>(first + at)];
        stream_ << std::string(cell.size() < width_ ? width_ - cell.size() : 0, ' ') << cell;
      } else {
        print(axis + 1, first + at * strides_[axis]);
      }
    }
    stream_ << ']';
  }

 private:
  bool is_cut(int axis) const { return shown_[axis] != view_.extents[axis]; }

  // Copies each corner.
  void fetch(View to, View from, int axis) const {
    if (axis == view_.rank) return copy(to, from);
    if (!is_cut(axis)) return fetch(to, from, axis + 1);
    const auto size = static_cast<Index>(view_.element_size);
    to.extents[axis] = from.extents[axis] = edge;
    fetch(to, from, axis + 1);
    to.data += edge * to.strides[axis] * size;
    from.data += (view_.extents[axis] - edge) * from.strides[axis] * size;
    fetch(to, from, axis + 1);
  }

  std::ostream& stream_;
  const View& view_;
  Index shown_[max_rank] = {};
  Index strides_[max_rank] = {};
  std::vector<std::string> cells_;
  std::size_t width_ = 0;
};

}  // namespace

void print(std::ostream& stream, const View& view, void (*print_element)(std::ostream&, const void*)) {
  settle("Printing an array");
  if (view.size() == 0) {
    stream << "[]";
  } else {
    Printer(stream, view, print_element).print(0, 0);
  }
}

}  // namespace weft::detail
