#include <lanefold/algorithms/find/schedule.hpp>

#include "generate/job_source.hpp"
#include "generate/packets.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

std::string add_nowhere(job_source& job) {
  job.body.include("iterators/discard.hpp");
  return job.body.add_variable("lanefold::discard_iterator{}");
}

void write_find(job_source& job, bool tests_neighbours, const std::string& in, const std::string& test,
                const std::string& out_found) {
  const detail::packet_facts packets = packets_of(job.given.items("in"));
  assert_packets(job.body, in, packets);
  const std::string out_index = job.given.has("out_index") ? job.add_exact("out_index") : add_nowhere(job);
  job.folder = "find";
  job.scheduler = detail::find_scheduler(packets);
  job.variable = job.body.add_aggregate("find_job", {in, test, out_index, out_found},
                                        tests_neighbours ? "true" : "false");
}

std::string add_answer(job_source& job, std::string_view name) {
  if (!job.given.has(name)) return add_nowhere(job);
  const type& answer = job.pieces.types().scalar(scalar_kind::boolean);
  job.rules.check_store(answer, job.given.items(name), "a bool and the output");
  return job.add(name);
}

void write_find_if(job_source& job) {
  const std::string in = job.add("in");
  const std::string predicate = job.add("predicate");
  write_find(job, false, in, predicate, add_answer(job, "out_found"));
}

void write_is_sorted(job_source& job) {
  entry_body& body = job.body;
  const std::string in = job.add("in");
  const std::string is_descent = body.add_aggregate("is_descent", {job.add("less")}, job.side());
  const std::string is_sorted = add_answer(job, "out");
  const std::string negation = body.add_variable("lanefold::logical_not{}");
  write_find(job, true, in, is_descent, body.add_iterator("transform_output", {is_sorted, negation}));
}

member index_output() { return count_output("out_index", operand_role::result_indices); }
member answer_output(std::string_view name) { return output(name, operand_role::results, item_use::one); }

const algorithm_definition find_if("find_if", write_find_if,
                                   {input("in"), index_output(), answer_output("out_found").optional(),
                                    predicate("predicate", "the predicate", "in").or_else("identity"),
                                    future_count()});

const algorithm_definition is_sorted("is_sorted", write_is_sorted,
                                     {input("in"), answer_output("out"), index_output().optional(),
                                      order("the order", "in", "in"), future_count()});

}  // namespace
}  // namespace lanefold::runtime
