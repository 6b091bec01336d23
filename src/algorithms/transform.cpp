#include <algorithm>
#include <array>
#include <span>

#include <lanefold/algorithms/map/scatter/schedule.hpp>
#include <lanefold/algorithms/map/transform/job.hpp>
#include <lanefold/algorithms/map/transform/schedule.hpp>
#include <lanefold/algorithms/map/transposing/schedule.hpp>

#include "generate/job_source.hpp"
#include "generate/packets.hpp"
#include "generate/routes.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

using op_inputs = std::span<const iterator* const>;

// For numbers it may be narrower than the true result, but converts to the same types.
const type& result_type(type_table& types, const op& called, op_inputs arguments) {
  if (called.built_in == nullptr) return declared_result(called);

  check_arity(called, arguments.size());
  const type& first = *arguments.front()->item;
  const type& last = *arguments.back()->item;
  check_argument(called, first);
  check_argument(called, last);
  if (first.number().exists() != last.number().exists() || first.fields.size() != last.fields.size()) {
    refuse("the built-in op ", called.built_in->name, " cannot combine the types ", first.name, " and ",
           last.name);
  }
  if (called.built_in->gives_bool) return types.scalar(scalar_kind::boolean);
  return last.is_complex() ? last : first;
}

// Checks and schedules a job that stores the op of `arguments`. Gives its packet length.
int schedule_transform(job_source& job, op_inputs arguments) {
  const iterator& out = job.given.items("out");
  const type& result = result_type(job.pieces.types(), job.given.function("op"), arguments);
  job.rules.check_store(result, out, "the op's result and the output");
  const detail::packet_facts read = packets_of(arguments);
  const int length = detail::transform_packet_length(read.length, packets_of(out).length);
  job.folder = "map/transform";
  job.scheduler = detail::transform_scheduler(read.leaf_bytes, length);
  return length;
}

// As detail::has_layouts.
bool has_layouts(const iterator* node) {
  return node->kind == iterator_kind::layout || std::ranges::any_of(node->parts, has_layouts);
}

// Wraps the job in one that goes tile by tile, if it has transposed operands.
void turn_transposed(job_source& job, op_inputs arguments) {
  if (job.given.has("future_count")) return;
  detail::turned_operands turned;
  const auto add = [&](const iterator* each) {
    turned.add(each->is_transposed && each->rank > 1, static_cast<int>(each->item->bytes));
  };
  std::ranges::for_each(arguments, add);
  add(&job.given.items("out"));
  if (!turned.fit_tiles()) return;

  const detail::item_facts items = job.scheduler.items;
  job.folder = "map/transposing";
  job.scheduler = detail::transposing_scheduler(items.bytes, items.packet_length, turned.bytes);
  job.variable = job.body.add_variable(concatenate("lanefold::detail::transposing_job<", turned.places, ", ",
                                                   types_of({job.variable}), ">{", job.variable, ", ",
                                                   job.body.add_matrices(), "}"));
}

void keep_last_items(job_source& job, op_inputs arguments) {
  const bool may_be_in_place = std::ranges::any_of(arguments, has_permutation);
  const detail::item_facts items = job.scheduler.items;
  job.folder = "map/scatter";
  job.scheduler = detail::scatter_scheduler(items.bytes, items.packet_length, may_be_in_place);
  job.variable = job.body.add_aggregate("scatter_job", {job.variable}, may_be_in_place ? "true" : "false");
  job.later_phases = {0};
  job.keeps_last_items = true;
}

void write_transform(job_source& job) {
  const op_inputs arguments = job.given.iterators("in");
  const int length = schedule_transform(job, arguments);
  const std::string tuples = job.body.add_inputs(arguments);
  const std::string out = job.add("out");
  assert_packets(job.body, tuples, packets_of(arguments));
  assert_packets(job.body, out, packets_of(job.given.items("out")));
  job.variable = job.body.add_aggregate("transform_job", {tuples, out, job.add("op")}, concatenate(length));
  job.scheduler = detail::transform_scheduler(packets_of(arguments).leaf_bytes, length,
                                              std::ranges::any_of(arguments, has_layouts));
  if (routes_of(job.given.items("out")).is_whole) {
    keep_last_items(job, arguments);
  } else {
    turn_transposed(job, arguments);
  }
}

void write_adjacent_difference(job_source& job) {
  const iterator& in = job.given.items("in");
  const int length = schedule_transform(job, std::array{&in, &in});
  job.body.include("algorithms/map/adjacent_difference.hpp");
  const std::vector members{job.add("in"), job.add("out"), job.add("op")};
  const std::string op = concatenate("lanefold::detail::difference_at<", job.side(), ", ", types_of(members),
                                     ">{", members[0], ", ", members[2], "}");
  const std::string indices =
      job.body.add_iterator("counting", {job.body.add_variable("lanefold::detail::int64{0}")});
  job.variable = job.body.add_aggregate(
      "transform_job", {job.body.add_iterator("zip", {indices}), members[1], job.body.add_variable(op)},
      concatenate(length));
}

const algorithm_definition adjacent_difference("adjacent_difference", write_adjacent_difference,
                                               {input("in"), output("out", operand_role::results).like("in"),
                                                function("op").or_else("minus"), future_count()});

const algorithm_definition transform("transform", write_transform,
                                     {inputs("in"), output("out"), function("op"), future_count()});

}  // namespace
}  // namespace lanefold::runtime
