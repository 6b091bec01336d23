// The pieces of a sort's job, for the algorithms that are made of one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "generate/job_source.hpp"

namespace lanefold::runtime {

// The keys of a job or its values: the variable of a sort_operands, and what a schedule needs to know of it.
struct added_operands {
  std::string variable;
  int item_bytes = 0;
  int scratch_buffers = 0;
};

// `in` and `out` are the variables of iterators.
added_operands add_sort_operands(entry_body& body, const std::string& in, const std::string& out,
                                 const type& item, bool out_holds_items);

// The first two members of a job.
struct sorted_items {
  sorted_items(const added_operands& keys, const added_operands& values);

  std::vector<std::string> variables;
  detail::item_facts facts;
};

// The variable of the segments, if there are any.
std::optional<std::string> add_sorted_segments(job_source& job);

// Sorts by the member "less", or by its opposite. It takes the radix sort where that applies.
void write_chosen_sort(job_source& job, const sorted_items& items, const std::optional<std::string>& segments,
                       bool is_descending);

}  // namespace lanefold::runtime
