#include <lanefold/algorithms/sort/top_k/schedule.hpp>

#include "algorithms/segments.hpp"
#include "algorithms/sort.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

// What follows from the kind of the segments.
struct size_rules {
  item_use results;
  detail::top_k_cut cut;
};

size_rules size_rules_of(const algorithm_description& given) {
  if (given.has("offsets")) return {item_use::columns_of_segments, detail::top_k_cut::by_offsets};
  if (given.has("length")) return {item_use::columns_of_lengths, detail::top_k_cut::by_length};
  return {item_use::width, detail::top_k_cut::whole};
}

// As top_k_job::keys.
detail::top_k_keys keys_of(const job_source& job) {
  const type& key = job.item("in");
  const bool is_simple = key.is_real_number() && key.bytes <= 8;
  return {static_cast<int>(key.bytes), is_simple && is_built_in_order(job.given.function("less"))};
}

void write_top_k(job_source& job) {
  entry_body& body = job.body;
  body.include("algorithms/framework/exact_output.hpp");
  const size_rules rules = size_rules_of(job.given);
  const auto add_output = [&](std::string_view name) {
    return body.add_operand(job.given.items(name), job.given.declared().member_named(name).role,
                            rules.results);
  };
  const std::string in = job.add("in");
  if (job.given.has("begins"))
    fail(error_code::unsupported, "a top-k's segments must be given by offsets or by a fixed length");
  const std::string segments = add_sorted_segments(job);
  const std::string out = add_output("out");
  const std::string indices =
      body.add_variable(concatenate("lanefold::detail::exact_output(", add_output("out_indices"), ")"));
  const std::string order = add_order(job, !job.given.has("smallest"));
  const std::vector<std::string> variables{in, segments, out, indices, order};
  job.folder = "sort/top_k";
  job.variable = body.add_variable(concatenate("lanefold::detail::top_k_job<", types_of(variables), ">{",
                                               join(variables), ", ", job.add("k"), "}"));
  const detail::top_k_keys keys = keys_of(job);
  body.add_statement(concatenate("static_assert(decltype(", job.variable,
                                 ")::keys().has_scores == ", keys.has_scores ? "true" : "false", ");"));
  job.scheduler = detail::top_k_scheduler(keys, rules.cut);
  job.least_resident_blocks = keys.resident_blocks();
}

const algorithm_definition top_k(
    "top_k", write_top_k,
    {input("in"), segment_members(),
     output("out", operand_role::results, item_use::width).like("in").never_narrowed(),
     count_output("out_indices", operand_role::result_indices, item_use::width),
     order("the order", "in", "in"), slot("k", "k", schedule_size::width),
     flag("smallest", "the flag LF_TOP_K_SMALLEST")});

}  // namespace
}  // namespace lanefold::runtime
