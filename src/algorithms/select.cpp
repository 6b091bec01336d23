#include <array>

#include <lanefold/algorithms/select/schedule.hpp>

#include "algorithms/runs.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

// `item` and `side_bytes` are what a packed_tile stages. `operands` are the variables of the input, the
// chooser and the counts. `outputs` are bounded.
void write_select_job(job_source& job, const type& item, std::size_t side_bytes,
                      std::vector<std::string> operands, const std::vector<std::string>& outputs) {
  job.folder = "select";
  job.scheduler = detail::select_scheduler(static_cast<int>(outputs.size()), static_cast<int>(item.bytes),
                                           static_cast<int>(side_bytes));

  std::vector<std::string> typed = operands;
  for (const std::string& each : outputs) typed.push_back(each + ".items");
  operands.push_back(concatenate("lanefold::tuple<", types_of(outputs), ">(", join(outputs), ")"));
  job.variable = job.body.add_variable(
      concatenate("lanefold::detail::select_job<", types_of(typed), ">{", join(operands), "}"));
}

std::string add_predicates(entry_body& body, const std::vector<std::string>& predicates) {
  const std::string types = types_of(predicates);
  return body.add_variable(concatenate("lanefold::detail::by_predicates<", types, ">{lanefold::tuple<", types,
                                       ">(", join(predicates), ")}"));
}

// A select has one output, and a partition two.
void write_select(job_source& job) {
  const bool has_flags = job.given.has("item_flags");
  if (has_flags == job.given.has("predicate")) refuse("give either flags or a predicate");
  const std::string chooser = has_flags ? job.body.add_aggregate("by_flags", {job.add("item_flags")})
                                        : add_predicates(job.body, {job.add("predicate")});
  std::vector outputs{job.add("out")};
  if (job.given.has("out_rest")) outputs.push_back(job.add("out_rest"));
  write_select_job(job, job.item("in"), has_flags ? 1 : 0, {job.add("in"), chooser, job.add("out_count")},
                   outputs);
}

void write_three_way_partition(job_source& job) {
  const std::string chooser = add_predicates(job.body, {job.add("is_first"), job.add("is_second")});
  const std::vector outputs{job.add("out_first"), job.add("out_second"), job.add("out_rest")};
  write_select_job(job, job.item("in"), 0, {job.add("in"), chooser, job.add("out_counts")}, outputs);
}

// A unique selects the first item of each run.
void write_unique(job_source& job) {
  const std::string runs = add_runs(job, "in");
  const std::string out = job.add("out");
  write_select_job(job, job.item("in"), 0, {runs + ".keys", runs, job.add("out_count")}, {out});
}

// By key, it selects from a zip of the keys and the items.
void write_unique_by_key(job_source& job) {
  const iterator out_pairs = zip_iterator(job.pieces.types(), nullptr,
                                          std::array{&job.given.items("out_keys"), &job.given.items("out")});
  const std::string runs = add_runs(job, "keys");
  const std::string pairs = job.body.add_iterator("zip", {runs + ".keys", job.add("in")});
  const std::string out = job.body.add_bounded_output(out_pairs, operand_role::selection);
  write_select_job(job, job.item("keys"), job.item("in").bytes, {pairs, runs, job.add("out_count")}, {out});
}

member part(std::string_view name, operand_role role = operand_role::selection) {
  return output(name, role, item_use::up_to_count).like("in");
}

member item_flags() { return input("item_flags", operand_role::flags).of(item_domain::truths).optional(); }
member item_predicate() { return predicate("predicate", "the predicate", "in").optional(); }

const algorithm_definition selection("select", write_select,
                                     {input("in"), item_flags(), part("out"), count_output("out_count"),
                                      item_predicate(), future_count()});

const algorithm_definition partition("partition", write_select,
                                     {input("in"), item_flags(), part("out"),
                                      part("out_rest", operand_role::rest), count_output("out_count"),
                                      item_predicate(), future_count()});

const algorithm_definition three_way_partition(
    "three_way_partition", write_three_way_partition,
    {input("in"), part("out_first").called("the first output"),
     part("out_second", operand_role::second_selection), part("out_rest", operand_role::rest),
     count_output("out_counts", operand_role::result_count, item_use::two),
     predicate("is_first", "the first predicate", "in"), predicate("is_second", "the second predicate", "in"),
     future_count()});

const algorithm_definition unique("unique", write_unique,
                                  {input("in", operand_role::unique_items), part("out"),
                                   count_output("out_count"), equality_of("in"), future_count()});

const algorithm_definition unique_by_key("unique_by_key", write_unique_by_key,
                                         {input("keys", operand_role::unique_keys), input("in"),
                                          part("out_keys", operand_role::result_keys).like("keys"),
                                          part("out"), count_output("out_count"), equality_of("keys"),
                                          future_count()});

}  // namespace
}  // namespace lanefold::runtime
