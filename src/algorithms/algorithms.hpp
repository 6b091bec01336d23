// The glue for each algorithm: it checks a description and writes the job that the templates would make.
#pragma once

#include <vector>

#include "describe/builder.hpp"
#include "generate/blueprint.hpp"

namespace lanefold::runtime {

// What a scan and a reduce share.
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

blueprint generate_scan(builder& pieces, const scan_description& scan);
blueprint generate_reduce(builder& pieces, const fold_description& reduce);
blueprint generate_transform(builder& pieces, const transform_description& transform);

}  // namespace lanefold::runtime
