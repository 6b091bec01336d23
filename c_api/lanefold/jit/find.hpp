// Builds searches that stop at their first hit.
#pragma once

#include <optional>

#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

struct find_options {
  std::optional<iterator> out_found{};  // It gets whether there is a hit.
  std::optional<iterator> future_count{};
};

// The index of the first item for which the predicate holds, or else the count.
[[nodiscard]] inline plan build_find_if(const target& where, const iterator& in, const iterator& out_index,
                                        const op& predicate = identity{}, const find_options& options = {}) {
  return detail::members(where)
      .input("in", in)
      .output("out_index", out_index)
      .function("predicate", predicate)
      .output("out_found", options.out_found)
      .input("future_count", options.future_count)
      .build("find_if");
}

struct is_sorted_options {
  std::optional<iterator> out_index{};  // It gets the index of the first item out of order, or the count.
  std::optional<iterator> future_count{};
};

// Whether no item goes before its predecessor.
[[nodiscard]] inline plan build_is_sorted(const target& where, const iterator& in, const iterator& out,
                                          const op& order = less{}, const is_sorted_options& options = {}) {
  return detail::members(where)
      .input("in", in)
      .output("out", out)
      .function("less", order)
      .output("out_index", options.out_index)
      .input("future_count", options.future_count)
      .build("is_sorted");
}

}  // namespace lanefold::jit
