// All that the user said about one plan. A plan keeps it, so that it can be saved and built again.
#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "describe/builder.hpp"
#include "describe/kernel.hpp"

namespace lanefold::runtime {

// A reduce, and what a scan shares with it.
struct fold_description {
  const iterator& input;
  const iterator& output;
  const op& function;
  const iterator* init = nullptr;
  const type* accumulator = nullptr;  // Null: by the accumulator rule.
};

struct scan_description {
  fold_description fold;
  const iterator* total = nullptr;
  bool is_exclusive = false;
};

struct transform_description {
  std::vector<const iterator*> inputs;
  const iterator& output;
  const op& function;
};

using algorithm_description =
    std::variant<scan_description, fold_description, transform_description, kernel_description>;

struct description {
  std::unique_ptr<builder> pieces;  // Holds the target, and owns all that `algorithm` points to.
  algorithm_description algorithm;
};

// A description that shares nothing with `pieces`. It holds what `algorithm` reaches, and the structs that
// the source of those pieces names.
description copy_description(const builder& pieces, const algorithm_description& algorithm);

}  // namespace lanefold::runtime
