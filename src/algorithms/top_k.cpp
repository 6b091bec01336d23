#include <lanefold/algorithms/sort/top_k/sizes.hpp>

#include "algorithms/segments.hpp"
#include "algorithms/sort.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

// What follows from the kind of the segments.
struct size_rules {
  item_use results;
  void (*check)(const detail::call_sizes&);
};

size_rules size_rules_of(const algorithm_description& given) {
  if (given.has("offsets")) return {item_use::columns_of_segments, detail::check_k_of_offsets};
  if (given.has("length")) return {item_use::columns_of_lengths, detail::check_k_of_length};
  return {item_use::width, detail::check_k_of_whole};
}

void write_top_k(job_source& job) {
  entry_body& body = job.body;
  body.include("algorithms/framework/exact_output.hpp");
  body.include("algorithms/sort/top_k/iterators.hpp");
  const size_rules rules = size_rules_of(job.given);
  const std::string in = job.add("in");
  std::optional<std::string> segments = add_sorted_segments(job);
  const std::string segments_and_k =
      join({segments.value_or("lanefold::detail::whole_input{}"), job.add("k")});

  const auto add_output = [&](std::string_view name) {
    return body.add_operand(job.given.items(name), job.given.declared().member_named(name).role,
                            rules.results);
  };
  const auto first_k = [&](std::string_view part, const std::string& out) {
    return body.add_variable(concatenate("lanefold::detail::first_k_of_each<", job.side(),
                                         ", lanefold::detail::top_k_part::", part, ">(", segments_and_k, ", ",
                                         out, ")"));
  };
  const std::string items = first_k("items", add_output("out"));
  const std::string indices =
      first_k("indices", concatenate("lanefold::detail::exact_output(", add_output("out_indices"), ")"));
  const std::string positions = body.add_iterator("counting", {body.add_variable("int64_t{0}")});
  const type& position = job.pieces.types().scalar(scalar_kind::i64);
  const sorted_items sorted{add_sort_operands(body, in, items, job.item("in"), false),
                            add_sort_operands(body, positions, indices, position, false)};

  if (segments) {
    segments = body.add_variable(
        concatenate("lanefold::detail::with_at_least_k<", job.side(), ">(", segments_and_k, ")"));
  }
  write_chosen_sort(job, sorted, segments, !job.given.has("smallest"));
  job.scheduler.check = rules.check;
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
