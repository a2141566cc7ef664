// The arrays of an algorithm. Their types are erased and their axes are listed fastest first, so that
// broadcasting, reordering and merging axes is compiled once, whatever the layouts.
#pragma once

#include <weft/algorithms/layer/hold.hpp>

namespace weft {

/// Names an axis, from 0. A negative number counts from the end.
struct Axis {
  template <detail::Integer Number>
  explicit constexpr Axis(Number axis) : number(static_cast<Index>(axis)) {}
  Index number;
};

}  // namespace weft

// All that takes arrays or expressions of any rank and layout: assignments, reductions, histograms, gathers
// and random fills.
namespace weft::detail::expressions {

// Extents, fastest axis first. Those past the rank are 1.
struct Space {
  int rank;
  Index extents[max_rank];

  Index size() const;

  // The extents as an Array lists them.
  template <int Rank>
  Extents<Rank> logical() const {
    Extents<Rank> result;
    for (int axis = 0; axis < Rank; ++axis) result[axis] = extents[Rank - 1 - axis];
    return result;
  }
};

// Where one array's elements lie in a Space. The stride is 0 along an axis that it is broadcast over.
struct Track {
  std::byte* data;
  Index element_size;
  Index strides[max_rank];
};

struct Operand {
  Hold hold;
  Space space;
  Track track;
  Index origin[max_rank] = {};

  View view() const;
  // Such as "'u' (3 x 4)".
  std::string describe() const;
};

// A call whose result has indices or positions of its own cannot say which origin they should have.
enum class Origins : std::uint8_t { refused, allowed };

// The shape that operands broadcast to. Throws ShapeMismatch if there is none, or their indices differ.
Space broadcast(const char* operation, const Operand* operands, int count,
                Origins origins = Origins::refused);
// Throws ShapeMismatch unless each operand broadcasts to a shape, which `owner` dictates, and has its
// indices.
void check_broadcast(const char* operation, const Operand* operands, int count, const Space& space,
                     const Operand& owner);
// Throws if the target overlaps itself, and the operands could give one of its elements different values.
void check_single_values(const char* operation, const Operand& target, const Operand* operands, int count);
// Throws ShapeMismatch unless an output has the shape of the result that is made from the operands.
void check_output(const char* operation, const Operand& output, const Space& space, const Operand* operands,
                  int count);
void check_same_shapes(const char* operation, const Space* spaces, int space_count, const Operand* operands,
                       int count);
[[noreturn]] void reject_empty(const char* operation, const Operand* operands, int count);
// Such as "'x' (5) and 'y' (5)".
std::string describe(const Operand* operands, int count);
// An axis's number from 0. Throws if a rank has no such axis.
int checked_axis(const char* operation, Axis axis, int rank, const Operand* operands, int count);

// A number of any type, for a message.
struct Number {
  template <class T>
  Number(T number)
      : value(static_cast<long double>(number)),
        digits(std::is_integral_v<T> ? 20
               : sizeof(T) == 4      ? 7
                                     : 15) {}
  Number(long double number, int shown) : value(number), digits(shown) {}
  long double value;
  int digits;
};
// Throws for two arguments, such as "low and high", that make no sense.
[[noreturn]] void reject_numbers(const char* operation, const Operand& array, const char* names, Number first,
                                 Number second, const char* remedy);
// Throws for an argument, such as "the value", that an array's integer elements cannot hold.
[[noreturn]] void reject_element(const char* operation, const char* name, Number value);

bool overlaps(const Operand& a, const Operand& b);
// Whether writing the target could change an operand before it is read.
bool disturbs(const Operand& target, const Operand* operands, int count);
// If an array has to reach the target's device, either copies it into the target and returns true, or points
// the source at a copy on that device.
bool copy_across_devices(const Operand& target, Operand& source, bool same_type);
// New memory without gaps for an operand's shape, or a copy of the operand in such memory.
Operand scratch_like(const Operand& operand, Device device);
Operand copy_to(const Operand& operand, Device device);

// A track without memory, whose offsets are positions in row-major order.
Track positions_in(const Space& space);
void swap_axes(Space& space, Track* tracks, int count, int one, int other);
// Sorts the axes from `first` on into the memory order of one track.
void order_axes(Space& space, Track* tracks, int count, int guide, int first = 0);
// From `first` on, drops axes of extent 1 and joins neighbours that every track steps through evenly.
void merge_axes(Space& space, Track* tracks, int count, int first = 0);
// The first operand that is not broadcast, or -1.
int whole_operand(const Space& space, const Operand* operands, int count);

// What is left when an axis is reduced: at least one axis, of extent 1.
Space without_axis(Space space, int axis);

enum class LineOrder : std::uint8_t { along_memory, few, across_memory };
// Makes a reduced axis the first, and the best one to run across it the second. The last track is the
// output's, which comes without that axis. `few` means that no other axis has `fewest` elements in a row.
LineOrder arrange_lines(Space& space, Track* tracks, int count, int axis, int guide, Index fewest);

}  // namespace weft::detail::expressions
