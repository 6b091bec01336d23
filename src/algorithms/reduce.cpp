#include <lanefold/algorithms/fold/reduce/job.hpp>
#include <lanefold/algorithms/fold/reduce/schedule.hpp>

#include "algorithms/fold.hpp"
#include "generate/packets.hpp"

namespace lanefold::runtime {

job_recipe write_job(builder& pieces, const fold_description& reduce) {
  const checked_fold checked = check_fold(pieces.types(), reduce, nullptr);
  job_recipe recipe(pieces, "reduce", checked.rules);
  if (reduce.init == nullptr) recipe.check_fixed_count = detail::check_reduce_has_items;

  entry_body& body = recipe.body;
  const std::vector<std::string> members = add_fold(body, reduce, item_use::one);
  const detail::packet_facts input = packets_of(*reduce.input);
  assert_packets(body, members.front(), input);

  const builtin* built_in = reduce.function->built_in;
  const bool is_exact =
      built_in != nullptr && built_in->is_exact_on_integers() && checked.accumulator.number().is_integer();
  const int length = detail::reduce_packet_length(checked.bytes(), input.length, is_exact);
  recipe.scheduler = detail::reduce_scheduler(checked.bytes(), length);
  recipe.least_resident_blocks = detail::reduce_resident_blocks(checked.bytes(), input.leaf_bytes);
  recipe.job = body.add_aggregate("reduce_job", members,
                                  concatenate(body.types().spell(checked.accumulator), ", ", length));
  return recipe;
}

}  // namespace lanefold::runtime
