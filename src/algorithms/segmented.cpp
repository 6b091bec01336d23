#include <lanefold/algorithms/fold/columns/schedule.hpp>
#include <lanefold/algorithms/fold/ranges/schedule.hpp>
#include <lanefold/algorithms/fold/segmented/schedule.hpp>

#include "algorithms/fold.hpp"
#include "algorithms/segments.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

void choose_kernel(job_source& job, int bytes, bool reduces) {
  if (job.given.has("begins")) {
    job.folder = "fold/ranges";
    job.scheduler = detail::range_scheduler(bytes, reduces);
    job.least_resident_blocks = detail::range_resident_blocks(bytes, reduces);
  } else if (job.given.has("width")) {
    job.folder = "fold/columns";
    job.scheduler = detail::column_scheduler(bytes, reduces);
  } else {
    job.folder = "fold/segmented";
    job.scheduler = job.given.has("offsets") ? detail::offset_scheduler(bytes, reduces)
                                             : detail::fixed_scheduler(bytes, reduces);
  }
}

void write_segmented(job_source& job, detail::fold_kind kind) {
  const bool reduces = kind == detail::fold_kind::reduce;
  choose_kernel(job, choose_accumulator(job), reduces);
  const std::string segments = add_segments(job);
  const std::string out =
      reduces && job.given.has("length")
          ? job.body.add_operand(job.given.items("out"), operand_role::results, item_use::segments_of_length)
          : job.add("out");
  job.variable = add_segmented_job(job.body, *job.accumulator, kind,
                                   {segments, job.add("in"), out, add_fold_op(job), add_init(job)});
}

void write_segmented_scan(job_source& job) { write_segmented(job, scan_kind(job)); }
void write_segmented_reduce(job_source& job) { write_segmented(job, detail::fold_kind::reduce); }

const algorithm_definition segmented_scan("segmented_scan", write_segmented_scan,
                                          {input("in"), segment_members(), output("out"),
                                           fold_members(operand_role::segment_init), accumulator_member(),
                                           exclusive_member()});

const algorithm_definition segmented_reduce("segmented_reduce", write_segmented_reduce,
                                            {input("in"), segment_members(),
                                             output("out", operand_role::results, item_use::extent),
                                             fold_members(operand_role::segment_init), accumulator_member()});

}  // namespace
}  // namespace lanefold::runtime
