#include <lanefold/algorithms/reduce/job.hpp>
#include <lanefold/algorithms/reduce/schedule.hpp>

#include "algorithms/fold.hpp"
#include "generate/packets.hpp"

namespace lanefold::runtime {

blueprint generate_reduce(builder& pieces, const fold_description& reduce) {
  const checked_fold checked = check_fold(pieces.types(), reduce, nullptr);

  entry_body body;
  const std::vector<std::string> members = add_fold(body, reduce, true);
  const detail::packet_facts input = packets_of(reduce.input);
  assert_packets(body, members.front(), input);

  const builtin* built_in = reduce.function.built_in;
  const bool is_exact =
      built_in != nullptr && built_in->is_exact_on_integers() && checked.accumulator.number().is_integer();
  const auto bytes = static_cast<int>(checked.accumulator.bytes);
  const int length = detail::reduce_packet_length(bytes, input.length, is_exact);
  const std::string job =
      body.add_variable(concatenate("lanefold::detail::reduce_job<", body.types().spell(checked.accumulator),
                                    ", ", length, ", ", types_of(members), ">{", join(members), "}"));

  const detail::scheduler scheduler{{bytes, length}, detail::reduce_schedule, detail::reduce_scratch_bound};
  blueprint design = write_blueprint(pieces, body, checked.rules,
                                     {.algorithm = "reduce", .job = job, .scheduler = scheduler});
  design.signature.needs_items = reduce.init == nullptr;
  return design;
}

}  // namespace lanefold::runtime
