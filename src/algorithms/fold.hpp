// What all scans and reduces have in common.
#pragma once

#include <string>
#include <vector>

#include <lanefold/algorithms/fold/fold_types.hpp>
#include <lanefold/algorithms/fold/init.hpp>

#include "generate/job_source.hpp"

namespace lanefold::runtime {

// The op and the init.
declare::members fold_members(operand_role init_role = operand_role::init);
member accumulator_member();
declare::members scan_flags();

// Chooses the job's accumulator, and checks the conversions to and from it. Gives its size in bytes.
int choose_accumulator(job_source& job);

// What a schedule must know of the types of the input, whose variable is `in`, and of the chosen accumulator.
detail::fold_types types_of_fold(job_source& job, const std::string& in);

// Wraps a scan's job in one that goes backwards, if it is reversed.
void add_direction(job_source& job);

// Refuses an exclusive scan with no init.
detail::fold_kind scan_kind(const job_source& job);

std::string add_fold_op(job_source& job);
std::string add_init(job_source& job);

// `members` are the variables of the segments, the input, the output, the op, the init and any total.
std::string add_segmented_job(entry_body& body, const type& accumulator, detail::fold_kind kind,
                              const std::vector<std::string>& members);

}  // namespace lanefold::runtime
