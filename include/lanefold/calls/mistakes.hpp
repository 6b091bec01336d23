// Finds the first thing wrong with a call's types, so that the user reads one message instead of a cascade.
#pragma once

#include <type_traits>

#include <lanefold/backends/backend.hpp>
#include <lanefold/backends/host.hpp>
#include <lanefold/iterators/access.hpp>

namespace lanefold::detail {

inline constexpr int max_item_bytes = 512;
inline constexpr int max_item_alignment = 256;

enum class mistake {
  none,
  backend,
  arguments,
  option_misplaced,
  option_unknown,
  input,
  item,
  exclusive_without_init,
  init,
  accumulator,
  fold_operator,
  transform_operator,
  output,
  total,
};

// True if there is no mistake.
template <mistake Found>
constexpr bool report() {
  static_assert(Found != mistake::backend,
                "lanefold: the first argument must be a back end, such as cuda_backend{} or host_backend{}");
  static_assert(Found != mistake::arguments,
                "lanefold: transform takes (back end, inputs..., output, count, op)");
  static_assert(Found != mistake::option_misplaced,
                "lanefold: options come after the operator and init; write lanefold::no_init for no init");
  static_assert(
      Found != mistake::option_unknown,
      "lanefold: after init come only accumulator<T>, scratch(...) and a scan's total(...), once each");
  static_assert(Found != mistake::input,
                "lanefold: an input must be a random-access iterator that can be read");
  static_assert(
      Found != mistake::item,
      "lanefold: items must be trivially copyable, of at most 512 bytes and aligned to at most 256");
  static_assert(Found != mistake::exclusive_without_init, "lanefold: an exclusive scan needs an init");
  static_assert(
      Found != mistake::init,
      "lanefold: init must be a value that converts to the accumulator, or future(iterator) to one");
  static_assert(Found != mistake::accumulator,
                "lanefold: the input's items do not convert to the accumulator");
  static_assert(Found != mistake::fold_operator,
                "lanefold: the operator must take two accumulators and give something that converts to one");
  static_assert(Found != mistake::transform_operator,
                "lanefold: the operator cannot be called with one item of each input");
  static_assert(Found != mistake::output,
                "lanefold: the output must be a random-access iterator that the results can be written to");
  static_assert(Found != mistake::total, "lanefold: the accumulator cannot be written to total's iterator");
  return Found == mistake::none;
}

template <class Backend>
concept backend = runs_kernels<Backend> || is_same<Backend, host_backend>;

// Tuples and pairs qualify too, although their assignment is not trivial.
template <class T>
concept item =
    std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T> &&
    std::is_copy_assignable_v<T> && sizeof(T) <= max_item_bytes && alignof(T) <= max_item_alignment;

}  // namespace lanefold::detail
