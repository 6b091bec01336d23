// Builds folds of items that belong together but do not lie together.
#pragma once

#include <optional>

#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

struct scatter_reduce_options {
  std::optional<type> accumulator{};
  std::optional<iterator> inits{};  // One for each group, in place of the init.
};

// For each g below `group_count`: out[g] = the fold of init and of the items whose index is g, in their
// order.
[[nodiscard]] inline plan build_scatter_reduce(const target& where, const iterator& indices,
                                               const iterator& in, const iterator& out,
                                               const size& group_count, const op& combine = plus{},
                                               const std::optional<iterator>& init = no_init,
                                               const scatter_reduce_options& options = {}) {
  return detail::members(where)
      .input("indices", indices)
      .input("in", in)
      .output("out", out)
      .slot("size", group_count)
      .function("op", combine)
      .input("init", init)
      .item_type("accumulator", options.accumulator)
      .input("inits", options.inits)
      .build("scatter_reduce");
}

// For each distinct key, from the lowest up: the key and its fold. `out_count` receives their number.
[[nodiscard]] inline plan build_group_by(const target& where, const iterator& keys, const iterator& in,
                                         const iterator& out_keys, const iterator& out,
                                         const iterator& out_count, const op& combine = plus{},
                                         const std::optional<iterator>& init = no_init,
                                         const std::optional<type>& accumulator = {}) {
  return detail::members(where)
      .input("keys", keys)
      .input("in", in)
      .output("out_keys", out_keys)
      .output("out", out)
      .output("out_count", out_count)
      .function("op", combine)
      .input("init", init)
      .item_type("accumulator", accumulator)
      .build("group_by");
}

}  // namespace lanefold::jit
