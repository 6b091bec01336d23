#include <lanefold/algorithms/merge/expand/schedule.hpp>

#include "generate/job_source.hpp"
#include "limits.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

void write_repeat(job_source& job) {
  job.folder = "merge/expand";
  job.scheduler = detail::repeat_scheduler(static_cast<int>(job.item("counts").bytes),
                                           static_cast<int>(job.item("in").bytes));
  job.least_resident_blocks = detail::repeat_resident_blocks(static_cast<int>(job.item("in").bytes));
  const std::vector parts{job.add("in"), job.add("counts"), job.add("out")};
  job.variable = job.body.add_variable(concatenate("lanefold::detail::repeat_job<", types_of(parts), ">{",
                                                   join(parts), ", ", job.add("in_count"), "}"));
}

// The items of the ranges to which a member points.
const type& range_item(const job_source& job, std::string_view name) {
  const type& pointer = job.item(name);
  if (pointer.kind != type_kind::pointer)
    refuse("the items of `", name, "` must be pointers, not ", pointer.name);
  limits::item_bytes.check(pointer.element->bytes);
  return *pointer.element;
}

void write_batched_copy(job_source& job) {
  job.rules.check(range_item(job, "sources"), range_item(job, "destinations"), "the destinations");
  job.folder = "merge/expand";
  job.scheduler = detail::batched_copy_scheduler(static_cast<int>(job.item("counts").bytes));
  job.least_resident_blocks = detail::expansion_resident_blocks;
  job.variable = job.body.add_aggregate("batched_copy_job",
                                        {job.add("sources"), job.add("destinations"), job.add("counts")});
}

member counts_member(item_use uses) {
  return input("counts", operand_role::counts, uses).of(item_domain::integers);
}

const algorithm_definition repeat("repeat", write_repeat,
                                  {input("in", operand_role::looked_up_input, item_use::extent),
                                   counts_member(item_use::extent),
                                   output("out", operand_role::results).like("in"),
                                   slot("in_count", "the number of items", schedule_size::extent)});

const algorithm_definition batched_copy(
    "batched_copy", write_batched_copy,
    {input("sources", operand_role::looked_up_input).called("the input of sources"),
     input("destinations", operand_role::looked_up_input).called("the input of destinations"),
     counts_member(item_use::count)});

}  // namespace
}  // namespace lanefold::runtime
