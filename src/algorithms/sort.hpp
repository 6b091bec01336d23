// The members that the sorts and the top-k have in common.
#pragma once

#include <string>

#include "generate/job_source.hpp"

namespace lanefold::runtime {

// As detail::key_bits. It refuses what detail::has_only_radix_fields does.
int bits_of_radix_key(const job_source& job, const type& key);

// The variable of the segments, or of a whole_input if there are none.
std::string add_sorted_segments(job_source& job);

// The variable of the member "less", or of its opposite.
std::string add_order(job_source& job, bool is_descending);

// For a job that runs a radix sort of these items.
void add_radix_phases(job_source& job, detail::item_facts items);

}  // namespace lanefold::runtime
