#include <lanefold/algorithms/fold/scan/job.hpp>
#include <lanefold/algorithms/fold/scan/schedule.hpp>

#include "algorithms/fold.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

std::string add_total(job_source& job) {
  if (job.given.has("total")) return job.add("total");
  return job.body.add_operand(discard_iterator(*job.accumulator), operand_role::total, item_use::one);
}

void write_scan(job_source& job) {
  const bool is_exclusive = scan_kind(job) == detail::fold_kind::exclusive_scan;
  choose_accumulator(job);
  const std::vector members{job.add("in"), job.add("out"), add_fold_op(job), add_init(job), add_total(job)};
  job.variable = job.body.add_aggregate(
      "scan_job", members,
      concatenate(job.body.types().spell(*job.accumulator), is_exclusive ? ", true" : ", false"));
  add_direction(job);

  const detail::fold_types types = types_of_fold(job, members.front());
  job.folder = "fold/scan";
  job.scheduler = detail::scan_scheduler(types);
  job.least_resident_blocks = detail::scan_resident_blocks(types);
}

const algorithm_definition scan("scan", write_scan,
                                {input("in"), output("out"), fold_members(),
                                 output("total", operand_role::total, item_use::one).optional(),
                                 accumulator_member(), future_count(), scan_flags()});

}  // namespace
}  // namespace lanefold::runtime
