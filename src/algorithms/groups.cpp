#include "algorithms/groups.hpp"

#include <string_view>

#include <lanefold/algorithms/group/dense/schedule.hpp>

#include "algorithms/fold.hpp"
#include "algorithms/runs.hpp"
#include "algorithms/sort.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

void add_group_job(job_source& job, std::string_view name, const std::vector<std::string>& members) {
  job.variable = job.body.add_aggregate(name, members, job.body.types().spell(*job.accumulator));
}

void write_sorted_groups(job_source& job, const detail::scheduler& scheduler,
                         const std::vector<std::string>& members) {
  if (job.accumulator->bytes > detail::max_group_accumulator_bytes) {
    refuse("the accumulator of a group can have at most ", detail::max_group_accumulator_bytes,
           " bytes, not ", job.accumulator->bytes);
  }
  job.folder = "group/sorted";
  job.scheduler = scheduler;
  add_radix_phases(job, scheduler.items);
  add_group_job(job, "sorted_groups_job", members);
}

bool is_plus(const op& function) {
  return function.built_in != nullptr && std::string_view(function.built_in->name) == "plus";
}

std::string add_group_inits(job_source& job) {
  if (!job.given.has("inits")) return add_init(job);
  if (job.given.has("init")) refuse("give `init` or `inits`, not both");
  return job.body.add_variable(concatenate("lanefold::per_segment(", job.add("inits"), ")"));
}

void write_scatter_reduce(job_source& job) {
  choose_accumulator(job);
  const std::string indices = job.add("indices");
  const std::string groups = job.body.add_variable(concatenate(
      "lanefold::detail::indexed_groups<", types_of({indices}), ">{", indices, ", ", job.add("size"), "}"));
  if (job.body.is_checked()) {
    job.body.include("algorithms/group/index_check.hpp");
    job.body.add_check("job", concatenate("group_index_check<", types_of({indices}), ">{", groups, "}"));
  }
  write_numbered_groups(job, job.item("in"), is_plus(job.given.function("op")),
                        {groups, job.add("in"), job.add("out"), add_fold_op(job), add_group_inits(job)});
}

void write_group_by(job_source& job) {
  const int accumulator_bytes = choose_accumulator(job);
  const type& key = job.item("keys");
  const int key_bits = bits_of_radix_key(job, key);
  if (key.bytes > detail::max_radix_key_bytes)
    refuse("a group's key can have at most ", detail::max_radix_key_bytes, " bytes, not ", key.bytes);
  const std::string groups = job.body.add_aggregate("keyed_groups", {job.add("keys")});
  const std::string in = job.add("in");
  const std::string out =
      add_keyed_output(job.body, {job.add("out_keys"), job.add("out"), job.add("out_count")});
  const auto key_bytes = static_cast<int>(key.bytes);
  const auto item_bytes = static_cast<int>(job.item("in").bytes);
  write_sorted_groups(
      job, detail::sorted_groups_scheduler<true>(key_bytes, key_bits, item_bytes, accumulator_bytes),
      {groups, in, out, add_fold_op(job), add_init(job)});
  if (is_plus(job.given.function("op")) && detail::sums_in_any_order(job.accumulator->number()) &&
      detail::may_be_dense(key.number())) {
    job.wrap("group/dense", "dense_keys_job");
    job.scheduler = detail::dense_keys_scheduler(key_bytes, item_bytes, accumulator_bytes);
  }
}

const algorithm_definition scatter_reduce(
    "scatter_reduce", write_scatter_reduce,
    {input("indices", operand_role::keys).of(item_domain::integers).called("the input of indices"),
     input("in"), output("out", operand_role::results, item_use::extent),
     slot("size", "the number of groups", schedule_size::extent), fold_members(operand_role::segment_init),
     accumulator_member(), input("inits", operand_role::segment_init, item_use::extent).optional()});

const algorithm_definition group_by(
    "group_by", write_group_by,
    {input("keys", operand_role::keys), input("in"),
     output("out_keys", operand_role::result_keys, item_use::up_to_count).like("keys").never_narrowed(),
     output("out", operand_role::results, item_use::up_to_count), count_output("out_count"),
     fold_members(operand_role::segment_init), accumulator_member()});

}  // namespace

void write_numbered_groups(job_source& job, const type& item, bool is_sum,
                           const std::vector<std::string>& members) {
  const auto accumulator_bytes = static_cast<int>(job.accumulator->bytes);
  if (is_sum && detail::sums_in_any_order(job.accumulator->number())) {
    job.folder = "group/sums";
    job.scheduler = detail::group_sums_scheduler(accumulator_bytes);
    job.least_resident_blocks = detail::group_sums_resident_blocks;
    add_group_job(job, "group_sums_job", members);
  } else {
    write_sorted_groups(
        job, detail::numbered_groups_scheduler(static_cast<int>(item.bytes), accumulator_bytes), members);
  }
}

}  // namespace lanefold::runtime
