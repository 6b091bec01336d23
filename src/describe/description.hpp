// All that the user said about one plan. A plan keeps it, so that it can be saved and built again.
#pragma once

#include <memory>
#include <variant>

#include "describe/algorithm.hpp"
#include "describe/builder.hpp"
#include "describe/kernel.hpp"

namespace lanefold::runtime {

using work_description = std::variant<algorithm_description, kernel_description>;

struct description {
  std::unique_ptr<builder> pieces;  // Holds the target, and owns all that `work` points to.
  work_description work;
};

// A description that shares nothing with `pieces`. It holds what `work` reaches, and the structs that the
// source of those pieces names.
description copy_description(const builder& pieces, const work_description& work);

}  // namespace lanefold::runtime
