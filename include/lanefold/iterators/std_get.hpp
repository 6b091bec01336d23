// Answers std::get on a zip's item with one message, in place of a list of every overload.
#pragma once

#include <cstddef>

#include <lanefold/items/tuple.hpp>

namespace lanefold::detail {

// It takes a conversion, so lanefold::get is the better match wherever both are found.
struct any_tuple {
  template <class... Fields>
  LANEFOLD_HOST_DEVICE any_tuple(const tuple<Fields...>&) {}  // NOLINT(google-explicit-constructor)
};

// All fields share one instantiation, and so one message.
template <bool IsAllowed>
LANEFOLD_HOST_DEVICE void refuse_std_get() {
  static_assert(IsAllowed,
                "lanefold: std::get cannot read a zip's item; use lanefold::get or a structured binding");
}

}  // namespace lanefold::detail

// NOLINTNEXTLINE(cert-dcl58-cpp): no program that compiles can call it.
namespace std {

template <size_t Index>
LANEFOLD_HOST_DEVICE int get(lanefold::detail::any_tuple) {
  lanefold::detail::refuse_std_get<Index == ~size_t{0}>();
  return 0;
}

}  // namespace std
