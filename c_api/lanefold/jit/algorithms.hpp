// Builds the flat scans, the reduce and the maps. Every build function has the order of its template: target,
// inputs, outputs, op, init. The count comes with each compute call.
#pragma once

#include <optional>
#include <vector>

#include <lanefold/jit/iterators.hpp>
#include <lanefold/jit/library.hpp>
#include <lanefold/jit/members.hpp>
#include <lanefold/jit/ops.hpp>
#include <lanefold/jit/plan.hpp>
#include <lanefold/jit/types.hpp>

namespace lanefold::jit {

// An init is any iterator, whose first item is read when the work runs. These are the usual kinds.
template <class Item>
using value = constant_iterator<Item>;

template <class Item>
using future = buffer<const Item>;

inline constexpr std::nullopt_t no_init = std::nullopt;

// A future count is read when the work runs, and cut to the range from zero to the call's count.
struct count_options {
  std::optional<iterator> future_count{};
};

struct scan_options {
  std::optional<iterator> total{};  // Receives the fold of init and every item.
  std::optional<type> accumulator{};
  std::optional<iterator> future_count{};
  bool reverse = false;
};

struct reduce_options {
  std::optional<type> accumulator{};
  std::optional<iterator> future_count{};
};

namespace detail {

inline plan build_scan(const target& where, bool is_exclusive, const iterator& in, const iterator& out,
                       const op& combine, const std::optional<iterator>& init, const scan_options& options) {
  return members(where)
      .flag("exclusive", is_exclusive)
      .flag("reverse", options.reverse)
      .input("in", in)
      .output("out", out)
      .function("op", combine)
      .input("init", init)
      .output("total", options.total)
      .item_type("accumulator", options.accumulator)
      .input("future_count", options.future_count)
      .build("scan");
}

}  // namespace detail

[[nodiscard]] inline plan build_inclusive_scan(const target& where, const iterator& in, const iterator& out,
                                               const op& combine = plus{},
                                               const std::optional<iterator>& init = no_init,
                                               const scan_options& options = {}) {
  return detail::build_scan(where, false, in, out, combine, init, options);
}

[[nodiscard]] inline plan build_exclusive_scan(const target& where, const iterator& in, const iterator& out,
                                               const op& combine, const iterator& init,
                                               const scan_options& options = {}) {
  return detail::build_scan(where, true, in, out, combine, init, options);
}

[[nodiscard]] inline plan build_reduce(const target& where, const iterator& in, const iterator& out,
                                       const op& combine = plus{},
                                       const std::optional<iterator>& init = no_init,
                                       const reduce_options& options = {}) {
  return detail::members(where)
      .input("in", in)
      .output("out", out)
      .function("op", combine)
      .input("init", init)
      .item_type("accumulator", options.accumulator)
      .input("future_count", options.future_count)
      .build("reduce");
}

// `function` takes one argument from each input.
[[nodiscard]] inline plan build_transform(const target& where, const std::vector<iterator>& inputs,
                                          const iterator& out, const op& function,
                                          const count_options& options = {}) {
  return detail::members(where)
      .inputs("in", inputs)
      .output("out", out)
      .function("op", function)
      .input("future_count", options.future_count)
      .build("transform");
}

[[nodiscard]] inline plan build_transform(const target& where, const iterator& in, const iterator& out,
                                          const op& function, const count_options& options = {}) {
  return build_transform(where, std::vector{in}, out, function, options);
}

// out[0] = in[0], and then out[i] = function(in[i], in[i - 1]).
[[nodiscard]] inline plan build_adjacent_difference(const target& where, const iterator& in,
                                                    const iterator& out, const op& function = minus{},
                                                    const count_options& options = {}) {
  detail::members given(where);
  given.input("in", in)
      .output("out", out)
      .function("op", function)
      .input("future_count", options.future_count);
  return given.build("adjacent_difference");
}

// Row r of `out` is row indices[r] of `values`. `value_count` and a call's count are in items, not rows.
[[nodiscard]] inline plan build_gather_rows(const target& where, const iterator& values,
                                            const size& value_count, const iterator& indices,
                                            const iterator& out, const size& width) {
  return detail::members(where)
      .input("values", values)
      .slot("value_count", value_count)
      .input("indices", indices)
      .output("out", out)
      .slot("width", width)
      .build("gather_rows");
}

// Calls `function` once with a copy of each item, for its effects.
[[nodiscard]] inline plan build_for_each(const target& where, const iterator& in, const op& function,
                                         const count_options& options = {}) {
  return detail::members(where)
      .input("in", in)
      .function("op", function)
      .input("future_count", options.future_count)
      .build("for_each");
}

}  // namespace lanefold::jit
