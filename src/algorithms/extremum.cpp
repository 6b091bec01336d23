#include <array>

#include <lanefold/algorithms/fold/reduce/job.hpp>
#include <lanefold/algorithms/fold/reduce/schedule.hpp>

#include "algorithms/segmented.hpp"
#include "algorithms/segments.hpp"
#include "generate/packets.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

// The variables of a reduce of (item, index), but for its output.
struct indexed_reduce {
  const type& pair;
  std::string pairs;
  std::string op;
  std::string init;

  [[nodiscard]] std::string pair_type() const {
    return concatenate("lanefold::detail::value_of<", types_of({pairs}), ">");
  }
};

indexed_reduce add_indexed_reduce(job_source& job, bool finds_largest) {
  const type& item = job.item("in");
  if (is_built_in_order(job.given.function("less")) && !is_ordered(item)) {
    refuse(job.given.declared().name, " needs items that have an order, not the type ", item.name);
  }
  type_table& types = job.pieces.types();
  const type& pair = types.zip_record(std::array{&item, &types.scalar(scalar_kind::i64)});

  entry_body& body = job.body;
  body.include("algorithms/fold/reduce/extremum.hpp");
  // Under NVRTC, int64_t is not the type that first_extremum takes.
  const std::string indices =
      body.add_iterator("counting", {body.add_variable("lanefold::detail::int64{0}")});
  const std::string pairs = body.add_iterator("zip", {job.add("in"), indices});
  assert_item_bytes(body, pairs, pair);
  const std::string op = body.add_aggregate("first_extremum", {job.add("less")},
                                            concatenate(finds_largest ? "false, " : "true, ", job.side()));
  return {pair, pairs, op, body.add_variable("lanefold::no_init_t{}")};
}

void write_whole_extremum(job_source& job, const indexed_reduce& fold) {
  const auto bytes = static_cast<int>(fold.pair.bytes);
  const int length = detail::reduce_packet_length(bytes, packets_of(job.given.items("in")).length,
                                                  job.item("in").number().exists());
  job.folder = "fold/reduce";
  job.scheduler = detail::reduce_scheduler(bytes, length);
  if (!job.given.has("future_count")) job.check_count = detail::check_has_extremum;

  const std::string results = job.body.add_iterator("zip", {job.add("out"), job.add_exact("out_index")});
  job.variable = job.body.add_aggregate("reduce_job", {fold.pairs, results, fold.op, fold.init},
                                        concatenate(fold.pair_type(), ", ", length));
}

void write_segment_extrema(job_source& job, const indexed_reduce& fold) {
  if (job.given.has("future_count")) refuse("segments take no future count");
  entry_body& body = job.body;
  body.include("algorithms/framework/exact_output.hpp");
  const std::string segments = add_segments(job);
  const std::string out = add_per_segment(job, "out", operand_role::results);
  const std::string places = body.add_variable(
      concatenate("lanefold::detail::places_in_segments<", job.side(), ">(lanefold::detail::exact_output(",
                  add_per_segment(job, "out_index", operand_role::result_indices), "), ", segments, ")"));
  const std::string results = body.add_iterator("zip", {out, places});
  job.variable = body.add_aggregate("segmented_job", {segments, fold.pairs, results, fold.op, fold.init},
                                    fold.pair_type() + ", lanefold::detail::fold_kind::reduce");

  const auto bytes = static_cast<int>(fold.pair.bytes);
  const auto alignment = static_cast<int>(fold.pair.alignment);
  const detail::packet_facts packets = packets_of(job.given.items("in"));
  assert_packets(body, fold.pairs, packets);
  choose_segmented_kernel(job, {bytes, alignment, bytes, alignment, packets.length, packets.leaf_bytes},
                          true);
}

template <bool FindsLargest>
void write_extremum(job_source& job) {
  const auto write = has_segments(job) ? write_segment_extrema : write_whole_extremum;
  write(job, add_indexed_reduce(job, FindsLargest));
}

members extremum_members() {
  return {input("in"), output("out", operand_role::output, item_use::one).like("in"),
          count_output("out_index", operand_role::result_indices), future_count(),
          order("the order", "in", "in")};
}

const algorithm_definition arg_min("arg_min", write_extremum<false>, {extremum_members(), segment_members()});
const algorithm_definition arg_max("arg_max", write_extremum<true>, {extremum_members(), segment_members()});

}  // namespace
}  // namespace lanefold::runtime
