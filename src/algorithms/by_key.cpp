#include <lanefold/algorithms/fold/segmented/job.hpp>
#include <lanefold/algorithms/fold/segmented/schedule.hpp>

#include "algorithms/fold.hpp"
#include "algorithms/runs.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

void schedule_by_key(job_source& job, const detail::scheduler& scheduler) {
  job.folder = "fold/segmented";
  job.scheduler = scheduler;
}

void write_scan_by_key(job_source& job) {
  const detail::fold_kind kind = scan_kind(job);
  schedule_by_key(job, detail::key_scheduler(choose_accumulator(job)));
  const std::string runs = add_runs(job, "keys");
  const std::string out = job.add("out");
  job.variable = add_segmented_job(job.body, *job.accumulator, kind,
                                   {runs, job.add("in"), out, add_fold_op(job), add_init(job)});
  add_direction(job);
}

void write_reduce_by_key(job_source& job) {
  const int accumulator_bytes = choose_accumulator(job);
  schedule_by_key(
      job, detail::reduce_by_key_scheduler(static_cast<int>(job.item("keys").bytes), accumulator_bytes));
  job.least_resident_blocks = detail::reduce_by_key_resident_blocks(accumulator_bytes);
  const std::string runs = add_runs(job, "keys");
  const std::string out =
      add_keyed_output(job.body, {job.add("out_keys"), job.add("out"), job.add("out_count")});
  job.variable = add_segmented_job(job.body, *job.accumulator, detail::fold_kind::reduce,
                                   {runs, job.add("in"), out, add_fold_op(job), add_init(job)});
}

// A run's length is a sum of ones by key.
void write_run_length_encode(job_source& job) {
  schedule_by_key(job, detail::run_length_scheduler(static_cast<int>(job.item("in").bytes)));
  const type& length = job.pieces.types().scalar(scalar_kind::i64);

  entry_body& body = job.body;
  body.include("algorithms/fold/segmented/run_lengths.hpp");
  const std::string runs = add_runs(job, "in");
  const std::string ones = body.add_iterator("constant", {body.add_variable(length.name + "{1}")});
  const std::string out = add_keyed_output(
      body, {job.add("out"),
             body.add_bounded_output(job.given.items("out_lengths"), operand_role::results, "exact_output"),
             job.add("out_count")});
  const std::string sum = body.add_variable("lanefold::detail::add_ones{}");
  job.variable =
      add_segmented_job(body, length, detail::fold_kind::reduce, {runs, ones, out, sum, add_init(job)});
}

const algorithm_definition scan_by_key("scan_by_key", write_scan_by_key,
                                       {input("keys", operand_role::keys), input("in"), output("out"),
                                        fold_members(operand_role::segment_init), accumulator_member(),
                                        equality_of("keys"), future_count(), scan_flags()});

const algorithm_definition reduce_by_key(
    "reduce_by_key", write_reduce_by_key,
    {input("keys", operand_role::keys), input("in"),
     output("out_keys", operand_role::result_keys, item_use::up_to_count).like("keys"),
     output("out", operand_role::results, item_use::up_to_count), count_output("out_count"),
     fold_members(operand_role::segment_init), accumulator_member(), equality_of("keys"), future_count()});

const algorithm_definition run_length_encode(
    "run_length_encode", write_run_length_encode,
    {input("in"), output("out", operand_role::result_keys, item_use::up_to_count).like("in"),
     count_output("out_lengths", operand_role::results, item_use::up_to_count)
         .called("the output of lengths"),
     count_output("out_count"), equality_of("in"), future_count()});

}  // namespace
}  // namespace lanefold::runtime
