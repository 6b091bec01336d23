#include <algorithm>
#include <functional>

#include <lanefold/algorithms/fold/segmented/schedule.hpp>
#include <lanefold/algorithms/framework/index_limit.hpp>
#include <lanefold/algorithms/sort/merge_sort/schedule.hpp>
#include <lanefold/algorithms/sort/radix_sort/schedule.hpp>

#include "algorithms/segments.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

// Whether what is written to an output, which must be writable, can be read back unchanged.
bool gives_items_back(const iterator& out) {
  if (out.kind == iterator_kind::buffer) return true;
  if (out.kind == iterator_kind::discard || out.kind == iterator_kind::transform_output) return false;
  if (out.kind != iterator_kind::zip) return gives_items_back(out.base());
  const auto holds_field = [](const iterator* part, const field& member) {
    return part->item == member.held && gives_items_back(*part);
  };
  return std::ranges::equal(out.parts, out.item->fields, holds_field);
}

// Whether what is written ends up in memory, with no op in between.
bool stores_as_given(const iterator& out) {
  if (out.kind == iterator_kind::transform_output || out.parts.empty())
    return out.kind == iterator_kind::buffer;
  return stores_as_given(out.base());
}

// The keys of a job or its values: the variable of a sort_operands, and what a schedule needs to know of it.
struct added_operands {
  std::string variable;
  int item_bytes = 0;
  int scratch_buffers = 0;
};

added_operands add_operands(entry_body& body, const std::string& in, const type& item, const iterator& out,
                            operand_role role) {
  const bool holds_items = out.item == &item && gives_items_back(out);
  const std::string written = body.add_operand(out, role);
  return {.variable = body.add_aggregate("sort_operands", {in, written}, holds_items ? "true" : "false"),
          .item_bytes = static_cast<int>(item.bytes),
          .scratch_buffers = holds_items ? 1 : 2};
}

added_operands add_moved(job_source& job, std::string_view from, std::string_view to) {
  return add_operands(job.body, job.add(from), job.item(from), job.given.items(to),
                      job.given.declared().member_named(to).role);
}

// The first two members of a job.
struct sorted_items {
  sorted_items(const added_operands& keys, const added_operands& values)
      : variables{keys.variable, values.variable},
        facts(detail::sort_facts(keys.item_bytes, keys.scratch_buffers, values.item_bytes,
                                 values.scratch_buffers)) {}

  std::vector<std::string> variables;
  detail::item_facts facts;
};

sorted_items add_items(job_source& job) {
  if (job.given.has("keys")) return {add_moved(job, "keys", "out_keys"), add_moved(job, "in", "out")};
  return {add_moved(job, "in", "out"), {.variable = job.body.add_variable("lanefold::detail::no_values{}")}};
}

// The items are the keys, which go nowhere, and their indices are the values.
sorted_items add_indexed_items(job_source& job) {
  entry_body& body = job.body;
  const type& item = job.item("in");
  const added_operands keys =
      add_operands(body, job.add("in"), item, discard_iterator(item), operand_role::selection);

  const iterator& out = job.given.items("out");
  if (stores_as_given(out))
    job.check_fixed_count = std::bind_front(detail::check_indices_fit, out.item->number());
  const bool stores_integers = out.item->is_integer() && gives_items_back(out);
  const type& index = stores_integers ? *out.item : job.pieces.types().scalar(scalar_kind::i64);
  const std::string indices =
      body.add_iterator("counting", {body.add_variable(body.types().spell(index) + "{0}")});
  return {keys, add_operands(body, indices, index, out, operand_role::selection)};
}

void write_merge_job(job_source& job, sorted_items items) {
  auto& [variables, facts] = items;
  variables.push_back(job.add("less"));
  const bool is_segmented = has_segments(job);
  if (is_segmented) {
    if (job.given.has("begins") || job.given.has("width")) {
      fail(error_code::unsupported, "a sort's segments must be given by offsets or by a fixed length");
    }
    variables.push_back(add_segments(job));
    job.scheduler = detail::segmented_sort_scheduler(
        facts, job.given.has("offsets") ? detail::check_segment_count : detail::check_segment_length);
  } else {
    variables.push_back(job.body.add_variable("lanefold::detail::whole_input{}"));
    job.scheduler = detail::merge_scheduler(facts);
  }
  job.folder = "sort/merge_sort";
  job.includes_cub = true;
  job.variable = job.body.add_aggregate("merge_sort_job", variables);
  job.least_resident_blocks =
      detail::merge_tile{facts.bytes, facts.value_bytes, is_segmented}.resident_blocks();
}

void write_radix_job(job_source& job, const sorted_items& items, bool is_descending) {
  const auto& [variables, facts] = items;
  const bool has_bit_range = job.given.has("bit_range");
  const std::string begin = has_bit_range ? job.add("begin_bit") : "0";
  const std::string end = has_bit_range ? job.add("end_bit") : concatenate(8 * facts.bytes);
  job.folder = "sort/radix_sort";
  job.includes_cub = true;
  job.variable = job.body.add_variable(concatenate("lanefold::detail::radix_sort_job<", types_of(variables),
                                                   ">{", join(variables), ", {int(", begin, "), int(", end,
                                                   "), ", is_descending ? "true" : "false", "}}"));
  job.scheduler = detail::radix_scheduler(facts, has_bit_range);
  job.least_resident_blocks = detail::radix_tile{facts.bytes, facts.value_bytes}.resident_blocks();
}

void write_merge_sort(job_source& job) { write_merge_job(job, add_items(job)); }

void write_radix_sort(job_source& job) {
  check_domain(job.item(job.given.has("keys") ? "keys" : "in"), item_domain::real_numbers,
               "a radix sort's keys");
  write_radix_job(job, add_items(job), job.given.has("descending"));
}

void write_arg_sort(job_source& job) {
  const builtin* built_in = job.given.function("less").built_in;
  const std::string_view order = built_in != nullptr ? built_in->name : "";
  if (job.item("in").is_real_number() && (order == "less" || order == "greater")) {
    write_radix_job(job, add_indexed_items(job), order == "greater");
  } else {
    write_merge_job(job, add_indexed_items(job));
  }
}

members sort_inputs() { return {input("keys", operand_role::keys).optional(), input("in")}; }

members sort_outputs() {
  return {output("out_keys", operand_role::sorted_keys).like("keys").never_narrowed().with("keys"),
          output("out", operand_role::selection).like("in").never_narrowed()};
}

member order_of(std::string_view keys) { return predicate("less", "the order", keys, keys).or_else("less"); }

const algorithm_definition merge_sort("merge_sort", write_merge_sort,
                                      {sort_inputs(), segment_members(), sort_outputs(), order_of("keys")});

const algorithm_definition radix_sort(
    "radix_sort", write_radix_sort,
    {sort_inputs(), sort_outputs(),
     slot("begin_bit", "the first bit", schedule_size::width).with("bit_range"),
     slot("end_bit", "the end of the bits", schedule_size::extent).with("bit_range"),
     flag("descending", "the flag LF_SORT_DESCENDING"), flag("bit_range", "the flag LF_SORT_BIT_RANGE")});

const algorithm_definition arg_sort("arg_sort", write_arg_sort,
                                    {input("in"),
                                     count_output("out", operand_role::selection, item_use::count),
                                     order_of("in")});

}  // namespace
}  // namespace lanefold::runtime
