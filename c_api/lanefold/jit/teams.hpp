// Builds the maps whose op is called by a team of threads together. See docs/collectives.md.
#pragma once

#include <vector>

#include <lanefold/jit/iterators.hpp>
#include <lanefold/jit/library.hpp>
#include <lanefold/jit/members.hpp>
#include <lanefold/jit/ops.hpp>
#include <lanefold/jit/plan.hpp>

namespace lanefold::jit {

// `function` takes one argument from each input.
[[nodiscard]] inline plan build_team_transform(const target& where, const std::vector<iterator>& inputs,
                                               const iterator& out, const size& team_size,
                                               const op& function) {
  return detail::members(where)
      .inputs("in", inputs)
      .output("out", out)
      .slot("team_size", team_size)
      .function("op", function)
      .build("team_transform");
}

[[nodiscard]] inline plan build_team_transform(const target& where, const iterator& in, const iterator& out,
                                               const size& team_size, const op& function) {
  return build_team_transform(where, std::vector{in}, out, team_size, function);
}

// Calls `function` once with a copy of each item, for its effects.
[[nodiscard]] inline plan build_team_for_each(const target& where, const iterator& in, const size& team_size,
                                              const op& function) {
  return detail::members(where)
      .input("in", in)
      .slot("team_size", team_size)
      .function("op", function)
      .build("team_for_each");
}

}  // namespace lanefold::jit
