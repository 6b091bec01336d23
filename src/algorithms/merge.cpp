#include <lanefold/algorithms/merge/path_schedule.hpp>
#include <lanefold/algorithms/merge/set/job.hpp>

#include "generate/job_source.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

// The variable of a two_inputs.
std::string add_two_inputs(job_source& job, std::string_view left, std::string_view right) {
  if (&job.item(left) != &job.item(right)) {
    refuse("`", left, "` and `", right, "` must have items of one type, not ", job.item(left).name, " and ",
           job.item(right).name);
  }
  return job.body.add_aggregate("two_inputs", {job.add(left), job.add(right)});
}

int item_bytes_of(const job_source& job, std::string_view name) {
  return static_cast<int>(job.item(name).bytes);
}

// `opening` is the job's name with its first template arguments, and `parts` are its members before the
// order.
void write_path_job(job_source& job, detail::path_tile shape, std::string_view opening,
                    std::vector<std::string> parts, const std::vector<std::string>& typed) {
  job.scheduler = detail::path_scheduler(shape);
  job.least_resident_blocks = shape.resident_blocks();
  const std::string less = job.add("less");
  parts.push_back(less);
  const std::vector counts{job.add("a_count"), job.add("b_count")};
  job.variable =
      job.body.add_variable(concatenate("lanefold::detail::", opening, types_of(typed), ", ",
                                        types_of({less}), ">{", join(parts), ", {", join(counts), "}}"));
}

void write_merge(job_source& job) {
  job.folder = "merge/merge";
  const std::string none = job.body.add_variable("lanefold::detail::no_values{}");
  const std::vector parts{add_two_inputs(job, "a", "b"), job.add("out"), none, none};
  write_path_job(job, {item_bytes_of(job, "a"), 0, false}, "merge_job<", parts, parts);
}

void write_merge_by_key(job_source& job) {
  job.folder = "merge/merge";
  const std::vector parts{add_two_inputs(job, "a_keys", "b_keys"), job.add("out_keys"),
                          add_two_inputs(job, "a", "b"), job.add("out")};
  write_path_job(job, {item_bytes_of(job, "a_keys"), item_bytes_of(job, "a"), false}, "merge_job<", parts,
                 parts);
}

template <int Keeps>
void write_set_operation(job_source& job) {
  job.folder = "merge/set";
  const std::vector parts{add_two_inputs(job, "a", "b"), job.add("out"), job.add("out_count")};
  write_path_job(job, {item_bytes_of(job, "a"), 0, true}, concatenate("set_job<", Keeps, ", "), parts,
                 {parts[0], parts[1] + ".items", parts[2]});
}

member first_input(std::string_view name, operand_role role = operand_role::sorted) {
  return input(name, role, item_use::extent);
}

member second_input(std::string_view name, operand_role role = operand_role::sorted) {
  return input(name, role, item_use::width);
}

members order_and_counts(std::string_view keys) {
  return {order("the order", keys, keys),
          slot("a_count", "the count of the first input", schedule_size::extent),
          slot("b_count", "the count of the second input", schedule_size::width)};
}

members set_members() {
  return {first_input("a"), second_input("b"),
          output("out", operand_role::results, item_use::up_to_count).like("a").never_narrowed(),
          count_output("out_count")};
}

const algorithm_definition merge("merge", write_merge,
                                 {first_input("a"), second_input("b"),
                                  output("out", operand_role::results).like("a").never_narrowed(),
                                  order_and_counts("a")});

const algorithm_definition merge_by_key(
    "merge_by_key", write_merge_by_key,
    {first_input("a_keys"), first_input("a", operand_role::looked_up_input), second_input("b_keys"),
     second_input("b", operand_role::looked_up_input),
     output("out_keys", operand_role::result_keys).like("a_keys").never_narrowed(),
     output("out", operand_role::results).like("a").never_narrowed(), order_and_counts("a_keys")});

const algorithm_definition set_union("set_union", write_set_operation<detail::union_keeps>,
                                     {set_members(), order_and_counts("a")});
const algorithm_definition set_intersection("set_intersection",
                                            write_set_operation<detail::intersection_keeps>,
                                            {set_members(), order_and_counts("a")});
const algorithm_definition set_difference("set_difference", write_set_operation<detail::difference_keeps>,
                                          {set_members(), order_and_counts("a")});
const algorithm_definition set_symmetric_difference("set_symmetric_difference",
                                                    write_set_operation<detail::symmetric_difference_keeps>,
                                                    {set_members(), order_and_counts("a")});

}  // namespace
}  // namespace lanefold::runtime
