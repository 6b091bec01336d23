#include "algorithms/segmented.hpp"

#include <lanefold/algorithms/fold/columns/schedule.hpp>
#include <lanefold/algorithms/fold/ranges/schedule.hpp>
#include <lanefold/algorithms/fold/rows/job.hpp>
#include <lanefold/algorithms/fold/rows/schedule.hpp>

#include "algorithms/fold.hpp"
#include "algorithms/segments.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {

void choose_segmented_kernel(job_source& job, const detail::fold_types& types, bool reduces) {
  const algorithm_description& given = job.given;
  const int bytes = types.accumulator_bytes;
  if (given.has("begins")) {
    job.folder = "fold/ranges";
    job.scheduler = detail::range_scheduler(bytes, reduces);
    job.least_resident_blocks = detail::range_resident_blocks(bytes, reduces);
  } else if (given.has("width")) {
    const auto scheduler_of =
        given.has("offsets") ? detail::column_scheduler<true> : detail::column_scheduler<false>;
    job.folder = "fold/columns";
    job.scheduler = scheduler_of(types, reduces);
    job.least_resident_blocks = detail::column_resident_blocks(bytes, reduces);
  } else if (given.has("length")) {
    job.folder = "fold/rows";
    job.scheduler = detail::fixed_scheduler(types, reduces);
    job.least_resident_blocks = detail::row_resident_blocks(bytes);
  } else {
    job.folder = "fold/segmented";
    job.scheduler = detail::offset_scheduler(bytes, reduces);
    job.least_resident_blocks = detail::offset_resident_blocks(bytes, reduces);
  }
}

std::string add_per_segment(job_source& job, std::string_view name, operand_role role) {
  item_use uses = job.given.has("width") ? item_use::columns_of_segments : item_use::extent;
  if (job.given.has("length")) uses = item_use::segments_of_length;
  return job.body.add_operand(job.given.items(name), role, uses);
}

namespace {

using namespace declare;

std::string add_per_segment(job_source& job, std::string_view name) {
  return runtime::add_per_segment(job, name, job.given.declared().member_named(name).role);
}

std::string add_inits(job_source& job) {
  if (!job.given.has("inits")) return add_init(job);
  if (job.given.has("init")) refuse("give `init` or `inits`, not both");
  return job.body.add_variable(concatenate("lanefold::per_segment(", add_per_segment(job, "inits"), ")"));
}

void write_segmented(job_source& job, detail::fold_kind kind) {
  const bool reduces = kind == detail::fold_kind::reduce;
  choose_accumulator(job);
  const std::string segments = add_segments(job);
  const std::string out = reduces ? add_per_segment(job, "out") : job.add("out");
  const std::string in = job.add("in");
  std::vector members{segments, in, out, add_fold_op(job), add_inits(job)};
  if (job.given.has("total")) members.push_back(add_per_segment(job, "total"));
  job.variable = add_segmented_job(job.body, *job.accumulator, kind, members);
  add_direction(job);
  choose_segmented_kernel(job, types_of_fold(job, in), reduces);
}

void write_segmented_scan(job_source& job) { write_segmented(job, scan_kind(job)); }
void write_segmented_reduce(job_source& job) { write_segmented(job, detail::fold_kind::reduce); }

member inits_member() { return input("inits", operand_role::segment_init, item_use::extent).optional(); }

const algorithm_definition segmented_scan("segmented_scan", write_segmented_scan,
                                          {input("in"), segment_members(), output("out"),
                                           fold_members(operand_role::segment_init), accumulator_member(),
                                           inits_member(),
                                           output("total", operand_role::total, item_use::extent).optional(),
                                           scan_flags()});

const algorithm_definition segmented_reduce("segmented_reduce", write_segmented_reduce,
                                            {input("in"), segment_members(),
                                             output("out", operand_role::results, item_use::extent),
                                             fold_members(operand_role::segment_init), accumulator_member(),
                                             inits_member()});

}  // namespace
}  // namespace lanefold::runtime
