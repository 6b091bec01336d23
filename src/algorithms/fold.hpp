// The part of the glue that scan and reduce share.
#pragma once

#include <string>
#include <vector>

#include "algorithms/algorithms.hpp"
#include "describe/fit.hpp"
#include "generate/entry_body.hpp"

namespace lanefold::runtime {

struct checked_fold {
  conversions rules;
  const type& accumulator;
};

// `total` may be null.
checked_fold check_fold(type_table& types, const fold_description& fold, const iterator* total);

// The variables for a job's first members: in, out, op and init.
std::vector<std::string> add_fold(entry_body& body, const fold_description& fold, bool has_single_output);

}  // namespace lanefold::runtime
