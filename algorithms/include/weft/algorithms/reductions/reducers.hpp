// What each reduction does with values. A reducer lifts a value and its position to a State, combines two
// States, of which `identity()` changes nothing, and finishes the last one into a Result.
#pragma once

#include <limits>
#include <utility>
#include <weft/algorithms/expressions/conversion.hpp>
#include <weft/algorithms/reductions/widened.hpp>
#include <weft/core/values/complex.hpp>

namespace weft {

namespace detail::expressions {

// The value whose every component is `make(component)`.
template <class T, class Make>
WEFT_INLINE T everywhere(Make make) {
  if constexpr (is_vec<T>) {
    T result{};
    for (auto& component : result) component = everywhere<typename T::value_type>(make);
    return result;
  } else {
    return make(T{});
  }
}

struct One {
  template <class T>
  WEFT_INLINE T operator()(T /*type*/) const {
    return T(1);
  }
};

template <bool Greatest>
struct Worst {
  template <class T>
  WEFT_INLINE T operator()(T /*type*/) const {
    static_assert(std::is_arithmetic_v<T>,
                  "minimum, maximum and their arg forms take real numbers. For other "
                  "types, use weft::map to get a key, or weft::reduce.");
    using Limits = std::numeric_limits<T>;
    constexpr bool infinite = Limits::has_infinity && !infinity_is_undefined;
    if constexpr (infinite) {
      constexpr T most = cpu_math::infinity<T>;
      return Greatest ? -most : most;
    } else {
      constexpr T least = Limits::lowest(), most = Limits::max();
      return Greatest ? least : most;
    }
  }
};

// Integers wrap rather than overflow.
template <class Op, class T>
WEFT_INLINE T wrapping(const T& a, const T& b) {
  if constexpr (std::is_integral_v<T> && sizeof(T) >= 4) {
    using Unsigned = std::make_unsigned_t<T>;
    return static_cast<T>(Op::apply(static_cast<Unsigned>(a), static_cast<Unsigned>(b)));
  } else {
    return static_cast<T>(Op::apply(a, b));
  }
}

// The values that went into a result: how many, and the position that the first one has.
struct Line {
  Index count;
  Index first;
};

// The defaults: values converted to S and added.
template <class S>
struct Adding {
  using State = S;
  using Result = S;
  static constexpr bool needs_values = false, needs_positions = false, is_compound = false,
                        changes_state = false;

  WEFT_INLINE static S identity() { return S{}; }
  template <class T>
  WEFT_INLINE static S lift(const T& value, Index /*position*/) {
    return static_cast<S>(value);
  }
  WEFT_INLINE S operator()(const S& a, const S& b) const { return wrapping<Plus>(a, b); }
  WEFT_INLINE static S finish(const S& state, Line /*line*/) { return state; }
};

template <class T>
using Sum = Adding<Wide<T>>;

template <class T>
struct Product : Adding<Wide<T>> {
  using S = Wide<T>;
  WEFT_INLINE static S identity() { return everywhere<S>(One{}); }
  WEFT_INLINE S operator()(const S& a, const S& b) const { return wrapping<Multiplies>(a, b); }
};

template <class T, bool Greatest>
struct Extremum : Adding<T> {
  static constexpr bool needs_values = true;
  WEFT_INLINE static T identity() { return everywhere<T>(Worst<Greatest>{}); }
  using weft_operator = std::conditional_t<Greatest, Max, Min>;
  WEFT_INLINE T operator()(const T& a, const T& b) const { return weft_operator::apply(a, b); }
};
template <class T>
using Minimum = Extremum<T, false>;
template <class T>
using Maximum = Extremum<T, true>;

template <class T>
struct Located {
  T value;
  Index position;
};

// Ties go by position, so the order of combination does not matter.
template <class T, bool Greatest>
struct ArgExtremum {
  using State = Located<T>;
  using Result = Index;
  static constexpr bool needs_values = true, needs_positions = true, is_compound = true, changes_state = true;

  WEFT_INLINE static State identity() { return {Worst<Greatest>{}(T{}), INT64_MAX}; }
  WEFT_INLINE static State lift(T value, Index position) { return {value, position}; }
  WEFT_INLINE static bool beats(T a, T b) { return (Greatest ? a > b : a < b) | ((a != a) & (b == b)); }
  WEFT_INLINE State operator()(const State& a, const State& b) const {
    const bool wins = beats(b.value, a.value), loses = beats(a.value, b.value);
    const bool second = wins | (!loses & (b.position < a.position));
    return {second ? b.value : a.value, second ? b.position : a.position};
  }
  WEFT_INLINE static Index finish(const State& state, Line line) { return line.first + state.position; }
};
template <class T>
using ArgMinimum = ArgExtremum<T, false>;
template <class T>
using ArgMaximum = ArgExtremum<T, true>;

template <class T>
struct Count : Adding<Index> {
  WEFT_INLINE static Index lift(const T& value, Index /*position*/) {
    return static_cast<bool>(value) ? 1 : 0;
  }
};

// Looks for one value that decides the matter. A word vectorises where a bool does not.
template <class T, bool Deciding>
struct Decision : Adding<unsigned> {
  using Result = bool;
  static constexpr bool changes_state = true;
  WEFT_INLINE static unsigned lift(const T& value, Index /*position*/) {
    return static_cast<bool>(value) == Deciding ? 1U : 0U;
  }
  WEFT_INLINE unsigned operator()(unsigned a, unsigned b) const { return a | b; }
  WEFT_INLINE static bool finish(unsigned found, Line /*line*/) { return (found != 0) == Deciding; }
};
template <class T>
using AnyOf = Decision<T, true>;
template <class T>
using AllOf = Decision<T, false>;

template <class T>
struct Mean : Adding<Fractional<T>> {
  static constexpr bool needs_values = true, changes_state = true;
  WEFT_INLINE static Fractional<T> finish(const Fractional<T>& sum, Line line) {
    return static_cast<Fractional<T>>(sum / static_cast<double>(line.count));
  }
};

// The numbers that a Complex or a Vec is made of.
template <class T>
struct ComponentOf {
  using type = T;
};
template <class T>
  requires is_vec<T> || is_complex<T>
struct ComponentOf<T> : ComponentOf<typename T::value_type> {};
template <class T>
using Component = typename ComponentOf<T>::type;

// An element's squared magnitude, after each of its components is multiplied by `scale`.
template <class T>
WEFT_INLINE double squared_magnitude(const T& value, double scale) {
  if constexpr (is_complex<T>) {
    return squared_magnitude(value.real(), scale) + squared_magnitude(value.imag(), scale);
  } else if constexpr (is_vec<T>) {
    double total = 0;
    for (const auto& part : value) total += squared_magnitude(part, scale);
    return total;
  } else {
    const double scaled = static_cast<double>(value) * scale;
    return scaled * scaled;
  }
}

// Squares of floats are exact in a double, and cannot overflow it. For doubles, see norm.hpp.
template <class T>
struct Norm : Adding<double> {
  using Result = Promoted<Component<T>>;
  static constexpr bool changes_state = true;

  WEFT_INLINE static double lift(const T& value, Index /*position*/) { return squared_magnitude(value, 1); }
  WEFT_INLINE static Result finish(double sum, Line /*line*/) { return static_cast<Result>(weft::sqrt(sum)); }
};

struct WideProduct {
  template <class A, class B>
  WEFT_INLINE auto operator()(const A& a, const B& b) const {
    if constexpr (std::is_integral_v<A> && std::is_integral_v<B>) {
      using T = std::common_type_t<Wide<A>, Wide<B>>;
      return wrapping<Multiplies>(static_cast<T>(a), static_cast<T>(b));
    } else if constexpr (is_vec<A> && std::is_same_v<A, B>) {
      return Wide<A>(a) * Wide<A>(b);
    } else if constexpr (is_vec<A> && std::is_integral_v<B>) {
      return Wide<A>(a) * b;
    } else if constexpr (std::is_integral_v<A> && is_vec<B>) {
      return Wide<B>(b) * a;
    } else {
      return Multiplies::apply(a, b);
    }
  }
};

struct Zip {
  template <class... T>
  WEFT_INLINE Members<T...> operator()(const T&... values) const {
    return {{values}...};
  }
};

template <class Reducer>
concept HasManyForms = Reducer::has_many_forms;

// Several reducers side by side, over zipped values.
template <class Numbers, class... Reducers>
struct Several;
template <int... Numbers, class... Reducers>
struct Several<std::integer_sequence<int, Numbers...>, Reducers...> {
  using State = Members<typename Reducers::State...>;
  using Result = Results<typename Reducers::Result...>;
  static constexpr bool needs_values = (Reducers::needs_values || ...);
  static constexpr bool has_many_forms = (HasManyForms<Reducers> || ...);
  static constexpr bool needs_positions = (Reducers::needs_positions || ...);
  static constexpr bool is_compound = true, changes_state = true;

  WEFT_INLINE static State identity() { return {{Reducers::identity()}...}; }
  template <class Values>
  WEFT_INLINE static State lift(const Values& values, Index position) {
    return {{Reducers::lift(member<Numbers>(values), position)}...};
  }
  WEFT_INLINE State operator()(const State& a, const State& b) const {
    return {{Reducers{}(member<Numbers>(a), member<Numbers>(b))}...};
  }
  WEFT_INLINE static Result finish(const State& state, Line line) {
    return {Reducers::finish(member<Numbers>(state), line)...};
  }
};

}  // namespace detail::expressions

}  // namespace weft
