// The part of the glue that all scans and reduces share.
#pragma once

#include <string>
#include <vector>

#include <lanefold/algorithms/fold/init.hpp>

#include "algorithms/algorithms.hpp"
#include "describe/fit.hpp"
#include "generate/entry_body.hpp"

namespace lanefold::runtime {

struct checked_fold {
  conversions rules;
  const type& accumulator;

  [[nodiscard]] int bytes() const { return static_cast<int>(accumulator.bytes); }
};

// `total` may be null, and so may any of the plan's `other_operands`.
checked_fold check_fold(type_table& types, const fold_description& fold, const iterator* total,
                        std::vector<const iterator*> other_operands = {});

// Refuses an exclusive scan with no init.
detail::fold_kind scan_kind(const fold_description& fold, bool is_exclusive);

// The variables for a job's members in, out, op and init.
std::vector<std::string> add_fold(entry_body& body, const fold_description& fold, item_use output_use);

// The same for a segmented job, whose `output` has been added.
std::vector<std::string> add_segment_fold(entry_body& body, const fold_description& fold,
                                          const std::string& output);

std::string add_segmented_job(entry_body& body, const type& accumulator, detail::fold_kind kind,
                              const std::string& segments, std::vector<std::string> members);

}  // namespace lanefold::runtime
