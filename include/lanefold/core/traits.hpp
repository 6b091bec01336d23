// The few type traits that kernel code needs, since it cannot include <type_traits>.
#pragma once

#include <lanefold/core/config.hpp>

namespace lanefold::detail {

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <class T, class... Candidates>
inline constexpr bool is_one_of = (is_same<T, Candidates> || ...);

template <class T>
inline constexpr bool is_pointer = false;
template <class T>
inline constexpr bool is_pointer<T*> = true;

template <class T>
struct type_tag {
  using type = T;
};

template <class T>
struct unqualified : type_tag<T> {};
template <class T>
struct unqualified<const T> : type_tag<T> {};
template <class T>
struct unqualified<T&> : unqualified<T> {};
template <class T>
struct unqualified<T&&> : unqualified<T> {};

// T without const or reference.
template <class T>
using plain = typename unqualified<T>::type;

template <bool Condition, class IfTrue, class IfFalse>
struct choice : type_tag<IfTrue> {};
template <class IfTrue, class IfFalse>
struct choice<false, IfTrue, IfFalse> : type_tag<IfFalse> {};

template <bool Condition, class IfTrue, class IfFalse>
using conditional = typename choice<Condition, IfTrue, IfFalse>::type;

// For unevaluated expressions only.
template <class T>
LANEFOLD_HOST_DEVICE_DECLARATION T&& declval();

template <int... Indices>
struct index_list {};

template <int Count, int... Indices>
struct indices_up_to : indices_up_to<Count - 1, Count - 1, Indices...> {};
template <int... Indices>
struct indices_up_to<0, Indices...> : type_tag<index_list<Indices...>> {};

template <int Count>
using make_index_list = typename indices_up_to<Count>::type;

}  // namespace lanefold::detail
