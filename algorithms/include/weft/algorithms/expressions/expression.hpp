// Array expressions. One is a tree of operations, whose inputs are numbered, and a list of the
// arrays that those numbers stand for. The tree's type knows no layout, so all layouts share its kernels.
#pragma once

#include <weft/algorithms/expressions/walk.hpp>
#include <weft/core/values/operators.hpp>

namespace weft {

/// Work on arrays that has not been done yet. It shares the arrays' memory and keeps it alive, and reads the
/// elements when an algorithm is given it. `OneRun` says that it reads one rank-1 array without gaps, and
/// `HasOrigin` that one of its arrays is an OffsetArray.
template <class Node, int Rank, bool OneRun, bool HasOrigin>
struct Expression {
  using is_weft_expression = void;
  using value_type = typename Node::value_type;
  static constexpr int rank = Rank;

  /// The shape that the arrays broadcast to. Throws ShapeMismatch if there is none.
  Extents<Rank> extents() const {
    return detail::extents_of<Rank>(detail::expressions::broadcast("extents", arrays()));
  }
  Index extent(int axis) const { return extents()[axis]; }
  Index size() const { return extents().product(); }

  detail::expressions::Operands arrays() const { return {operands, Node::operands}; }

  Node node;
  detail::Operand operands[static_cast<unsigned>(Node::operands > 0 ? Node::operands : 1)];
};

namespace detail {
template <class Node, int Rank, bool OneRun>
inline constexpr bool has_origin<Expression<Node, Rank, OneRun, true>> = true;
}

namespace detail::expressions {

// A node has a value_type, a count of operands, and `at<Slot>(cursor)`, where Slot is its first operand's.
// `is_custom` says that it calls a user's function, and so is evaluated only where `where` chooses it.
template <class T>
struct Element {
  using value_type = T;
  static constexpr int operands = 1;
  static constexpr bool is_custom = false;

  template <int Slot, class AnyCursor>
  WEFT_INLINE T at(const AnyCursor& cursor) const {
    if constexpr (requires { cursor.chunks; }) {
      return member<Slot>(cursor.chunks)[cursor.lane];
    } else {
      return element_at<const T>(cursor, Slot);
    }
  }
};

template <class T>
struct Constant {
  using value_type = T;
  static constexpr int operands = 0;
  static constexpr bool is_custom = false;
  T value;

  template <int Slot, class AnyCursor>
  WEFT_INLINE T at(const AnyCursor& /*cursor*/) const {
    return value;
  }
};

template <class Function>
struct Custom {
  mutable Function function;
  WEFT_CALLS_ANY_CODE
  template <class... Values>
  WEFT_FLATTEN WEFT_INLINE auto operator()(const Values&... values) const {
    if constexpr (KeepsScratch<Function, const Values&...>) {
      return Function(function)(values...);
    } else {
      return function(values...);
    }
  }
};
template <class Function>
inline constexpr bool is_custom_function = false;
template <class Function>
inline constexpr bool is_custom_function<Custom<Function>> = true;

struct Choose {
  template <class A, class B>
  WEFT_INLINE auto operator()(bool condition, const A& a, const B& b) const {
    using T = std::common_type_t<A, B>;
    return condition ? static_cast<T>(a) : static_cast<T>(b);
  }
};

template <class Function, class... Children>
struct Call {
  using value_type =
      std::remove_cvref_t<std::invoke_result_t<const Function&, typename Children::value_type...>>;
  static constexpr int operands = (0 + ... + Children::operands);
  static constexpr bool is_custom = (is_custom_function<Function> || ... || Children::is_custom);

  Function function;
  Members<Children...> children;

  template <int Slot, class AnyCursor>
  WEFT_INLINE value_type at(const AnyCursor& cursor) const {
    if constexpr (std::is_same_v<Function, Choose> && is_custom) {
      return child<0, Slot>(cursor) ? static_cast<value_type>(child<1, Slot>(cursor))
                                    : static_cast<value_type>(child<2, Slot>(cursor));
    } else {
      return call<Slot>(cursor, NumbersOf<Children...>{});
    }
  }

  template <int Number, int Slot, class AnyCursor>
  WEFT_INLINE auto child(const AnyCursor& cursor) const {
    return member<Number>(children).template at<Slot + operands_before<Number>()>(cursor);
  }

  template <int Slot, class AnyCursor, int... Numbers>
  WEFT_INLINE value_type call(const AnyCursor& cursor, std::integer_sequence<int, Numbers...> /*all*/) const {
    return function(child<Numbers, Slot>(cursor)...);
  }

  template <int Number>
  WEFT_FUNCTION static constexpr int operands_before() {
    int before = 0, number = 0;
    ((before += number++ < Number ? Children::operands : 0), ...);
    return before;
  }
};

template <class Node>
inline constexpr bool chooses = false;
template <class Function, class... Children>
inline constexpr bool chooses<Call<Function, Children...>> =
    (std::is_same_v<Function, Choose> || ... || chooses<Children>);

// For an expression that is about to be evaluated. A `where` need not use all that it reads.
template <class Source>
void note_inputs([[maybe_unused]] const char* operation, [[maybe_unused]] const Source& source) {
  if constexpr (!chooses<decltype(source.node)>) {
    for (const Operand& operand : source.arrays()) note_input<Source>(operation, operand);
  }
}

// What a scalar, an array or an expression brings to an expression.
template <class T>
struct Term {
  static_assert(std::is_trivially_copyable_v<T>,
                "An expression is made of weft::Arrays, other expressions and trivially copyable scalars. "
                "weft::from_host or weft::wrap makes an Array of a container.");
  using Node = Constant<T>;
  static constexpr int rank = 0;
  static constexpr bool one_run = true;
  static Node node(const T& value) { return {value}; }
  static void append(const T& /*value*/, Operand*& /*next*/) {}
};

template <class A>
struct ArrayTerm {
  using Node = Element<typename A::value_type>;
  static constexpr int rank = A::rank;
  static constexpr bool one_run = rank == 1 && !std::is_same_v<typename A::layout, Strided>;
  static Node node(const A& /*array*/) { return {}; }
  // Read-only, so that expressions on two queues do not order each other.
  static void append(const A& array, Operand*& next) { *next++ = Operand(array, true); }
};
template <class T, int Rank, class Layout>
struct Term<Array<T, Rank, Layout>> : ArrayTerm<Array<T, Rank, Layout>> {};
template <class T, int Rank, class Layout>
struct Term<OffsetArray<T, Rank, Layout>> : ArrayTerm<OffsetArray<T, Rank, Layout>> {};

template <class Tree, int Rank, bool OneRun, bool HasOrigin>
struct Term<Expression<Tree, Rank, OneRun, HasOrigin>> {
  using Node = Tree;
  static constexpr int rank = Rank;
  static constexpr bool one_run = OneRun;
  static const Node& node(const Expression<Tree, Rank, OneRun, HasOrigin>& expression) {
    return expression.node;
  }
  static void append(const Expression<Tree, Rank, OneRun, HasOrigin>& expression, Operand*& next) {
    for (int slot = 0; slot < Tree::operands; ++slot) *next++ = expression.operands[slot];
  }
};

// A grid, a distributed array, or an expression of them. <weft/distributed.hpp> defines what is done with
// those.
template <class T>
concept Distributed = requires { typename T::is_weft_distributed; };
template <class... T>
struct OverRanks;
template <Distributed T>
struct Term<T> {
  using Node = Element<typename T::value_type>;
};

template <class T>
concept ArrayOrExpression = AppliesOperators<T>;
template <class... T>
concept AnyLazy = (ArrayOrExpression<T> || ...);
template <class T>
using ValueOf = typename Term<T>::Node::value_type;

template <class T>
decltype(auto) as_expression(const T& term) {
  static_assert(
      !Distributed<T>,
      "This call takes no grid or distributed array; assign, the fills and the whole reductions do. "
      "Give it this rank's part() or local(), or what weft::collect gives.");
  if constexpr (requires { typename T::is_weft_expression; }) {
    return (term);
  } else {
    Expression<typename Term<T>::Node, Term<T>::rank, Term<T>::one_run, has_origin<T>> result{
        Term<T>::node(term), {}};
    Operand* next = result.operands;
    Term<T>::append(term, next);
    return result;
  }
}

// The same for a reduction, which also takes what is distributed.
template <class T>
decltype(auto) as_reduced(const T& term) {
  if constexpr (Distributed<T>) {
    return OverRanks<T>::whole(term);
  } else {
    return as_expression(term);
  }
}

template <class... T>
constexpr int highest_rank() {
  int rank = 0;
  ((rank = Term<T>::rank > rank ? Term<T>::rank : rank), ...);
  return rank;
}

template <class Function, class... T>
auto make_call(const Function& function, const T&... terms) {
  using Node = Call<Function, typename Term<T>::Node...>;
  Expression<Node, highest_rank<T...>(), Node::operands == 1 && (Term<T>::one_run && ...),
             (has_origin<T> || ...)>
      result{{function, {{Term<T>::node(terms)}...}}, {}};
  Operand* next = result.operands;
  (Term<T>::append(terms, next), ...);
  return result;
}

template <class Function, class... T>
  requires(Distributed<T> || ...)
auto make_call(const Function& function, const T&... terms) {
  return OverRanks<T...>::call(function, terms...);
}

// The same values, with all indices from 0. Throws if its arrays' indices differ.
template <class Node, int Rank, bool OneRun, bool HasOrigin>
Expression<Node, Rank, OneRun, false> from_zero(const char* operation,
                                                const Expression<Node, Rank, OneRun, HasOrigin>& source) {
  if (HasOrigin) broadcast(operation, source.arrays());
  Expression<Node, Rank, OneRun, false> result{source.node, {}};
  for (int slot = 0; slot < Node::operands; ++slot) {
    result.operands[slot] = source.operands[slot];
    for (Index& first : result.operands[slot].origin) first = 0;
  }
  return result;
}

// Whether a user's function in an expression holds an array that is, or is part of, the target's.
template <class Node>
bool holds_target(const Node& node, const Operand& target) {
  if constexpr (std::is_trivially_copyable_v<Node>) {
    return false;
  } else {
    return target.hold.is_captured_by(node);
  }
}

template <class To>
struct Cast {
  template <class From>
  WEFT_INLINE To operator()(const From& value) const {
    return static_cast<To>(value);
  }
};

}  // namespace detail::expressions

/// `function(a(i), b(i), ...)` for each element of arrays, expressions and scalars that broadcast together.
/// The function is a WEFT_KERNEL or a functor, and may hold arrays of its own.
template <class Function, class... Terms>
  requires detail::expressions::AnyLazy<Terms...>
auto map(const Function& function, const Terms&... terms) {
  static_assert(std::is_invocable_v<std::decay_t<Function>&, const detail::expressions::ValueOf<Terms>&...>,
                "The function of weft::map takes one element of each array or expression after it.");
  return detail::expressions::make_call(detail::expressions::Custom<std::decay_t<Function>>{function},
                                        terms...);
}

/// `a` where the condition holds and `b` elsewhere, in their common type. A `map` is evaluated only where it
/// is chosen.
template <class Condition, class A, class B>
  requires detail::expressions::AnyLazy<Condition, A, B>
auto where(const Condition& condition, const A& a, const B& b) {
  return detail::expressions::make_call(detail::expressions::Choose{}, condition, a, b);
}

/// Each element converted as by `static_cast`.
template <class To, detail::expressions::ArrayOrExpression From>
auto cast(const From& values) {
  return detail::expressions::make_call(detail::expressions::Cast<To>{}, values);
}

}  // namespace weft
