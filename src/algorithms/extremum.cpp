#include <array>

#include <lanefold/algorithms/fold/reduce/job.hpp>
#include <lanefold/algorithms/fold/reduce/schedule.hpp>

#include "generate/job_source.hpp"
#include "generate/packets.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

// An extremum is a reduce of (item, index).
template <bool FindsLargest>
void write_extremum(job_source& job) {
  const type& item = job.item("in");
  if (!is_ordered(item)) {
    refuse(job.given.declared().name, " needs items that have an order, not the type ", item.name);
  }
  type_table& types = job.pieces.types();
  const type& indexed_item = types.zip_record(std::array{&item, &types.scalar(scalar_kind::i64)});
  const auto bytes = static_cast<int>(indexed_item.bytes);
  const int length =
      detail::reduce_packet_length(bytes, packets_of(job.given.items("in")).length, item.number().exists());
  job.folder = "fold/reduce";
  job.scheduler = detail::reduce_scheduler(bytes, length);
  if (!job.given.has("future_count")) job.check_count = detail::check_has_extremum;

  entry_body& body = job.body;
  body.include("algorithms/fold/reduce/extremum.hpp");
  // Under NVRTC, int64_t is not the type that first_extremum takes.
  const std::string indices =
      body.add_iterator("counting", {body.add_variable("lanefold::detail::int64{0}")});
  const std::string pairs = body.add_iterator("zip", {job.add("in"), indices});
  const std::string results = body.add_iterator("zip", {job.add("out"), job.add_exact("out_index")});
  const std::string chooser = body.add_variable(
      concatenate("lanefold::detail::first_extremum<", FindsLargest ? "false" : "true", ">{}"));
  const std::string pair = concatenate("lanefold::detail::value_of<", types_of({pairs}), ">");
  assert_item_bytes(body, pairs, indexed_item);
  job.variable =
      body.add_aggregate("reduce_job", {pairs, results, chooser, body.add_variable("lanefold::no_init_t{}")},
                         concatenate(pair, ", ", length));
}

members extremum_members() {
  return {input("in"), output("out", operand_role::output, item_use::one).like("in"),
          count_output("out_index", operand_role::result_indices), future_count()};
}

const algorithm_definition arg_min("arg_min", write_extremum<false>, {extremum_members()});
const algorithm_definition arg_max("arg_max", write_extremum<true>, {extremum_members()});

}  // namespace
}  // namespace lanefold::runtime
