#include "algorithms/sort.hpp"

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

// The keys of a job or its values: the variable of a sort_operands, and what a schedule needs to know of it.
struct added_operands {
  std::string variable;
  int item_bytes = 0;
  int scratch_buffers = 0;
};

// The first two members of a job.
struct sorted_items {
  sorted_items(const added_operands& of_keys, const added_operands& of_values)
      : keys(of_keys.variable),
        values(of_values.variable),
        facts(detail::sort_facts(of_keys.item_bytes, of_keys.scratch_buffers, of_values.item_bytes,
                                 of_values.scratch_buffers)) {}

  std::string keys;
  std::string values;
  detail::item_facts facts;
};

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

bool holds_items(const iterator& out, const type& item) { return out.item == &item && gives_items_back(out); }

added_operands add_operands(entry_body& body, const std::string& in, const type& item, const iterator& out,
                            operand_role role) {
  const bool is_buffer = holds_items(out, item);
  const std::string output = body.add_operand(out, role);
  return {.variable = body.add_aggregate("sort_operands", {in, output}, is_buffer ? "true" : "false"),
          .item_bytes = static_cast<int>(item.bytes),
          .scratch_buffers = is_buffer ? 1 : 2};
}

// As detail::overwrites_all.
bool overwrites_input(const job_source& job) {
  const auto can_overwrite = [&](std::string_view from, std::string_view to) {
    return job.given.items(from).kind == iterator_kind::buffer &&
           holds_items(job.given.items(to), job.item(from));
  };
  return job.given.has("overwrite_input") && can_overwrite("in", "out") &&
         (!job.given.has("keys") || can_overwrite("keys", "out_keys"));
}

added_operands add_moved(job_source& job, std::string_view from, std::string_view to,
                         operand_role if_overwritten) {
  const bool overwrites = overwrites_input(job);
  const std::string in =
      overwrites ? job.body.add_operand(job.given.items(from), if_overwritten) : job.add(from);
  added_operands added = add_operands(job.body, in, job.item(from), job.given.items(to),
                                      job.given.declared().member_named(to).role);
  if (overwrites) added.scratch_buffers = 0;
  return added;
}

sorted_items add_items(job_source& job) {
  const auto add_in = [&] { return add_moved(job, "in", "out", operand_role::overwritten_input); };
  if (job.given.has("keys"))
    return {add_moved(job, "keys", "out_keys", operand_role::overwritten_keys), add_in()};
  return {add_in(), {.variable = job.body.add_variable("lanefold::detail::no_values{}")}};
}

// The items are the keys, which go nowhere, and their indices are the values.
sorted_items add_indexed_items(job_source& job) {
  entry_body& body = job.body;
  const type& item = job.item("in");
  const added_operands keys =
      add_operands(body, job.add("in"), item, discard_iterator(item), operand_role::selection);

  const iterator& out = job.given.items("out");
  if (stores_as_given(out)) job.check_count = std::bind_front(detail::check_indices_fit, out.item->number());
  const bool stores_integers = out.item->is_integer() && gives_items_back(out);
  const type& index = stores_integers ? *out.item : job.pieces.types().scalar(scalar_kind::i64);
  const std::string indices =
      body.add_iterator("counting", {body.add_variable(body.types().spell(index) + "{0}")});
  return {keys, add_operands(body, indices, index, out, operand_role::selection)};
}

const type& key_of(const job_source& job) { return job.item(job.given.has("keys") ? "keys" : "in"); }

// Gives scheduler_for<the kind of the job's segments>().
template <class Function>
detail::scheduler by_segments(const job_source& job, const Function& scheduler_for) {
  using enum detail::sort_segments;
  if (job.given.has("begins")) return scheduler_for.template operator()<ranges>();
  if (job.given.has("offsets")) return scheduler_for.template operator()<offsets>();
  if (job.given.has("length")) return scheduler_for.template operator()<fixed>();
  return scheduler_for.template operator()<none>();
}

// write(segments) gives the variable of the sort itself.
template <class Writer>
void write_with_segments(job_source& job, const Writer& write) {
  const std::string segments = add_sorted_segments(job);
  if (!job.given.has("begins")) {
    job.variable = write(segments);
    return;
  }
  job.variable = write(
      job.body.add_variable("lanefold::detail::gapped_segments(lanefold::detail::gapped_offsets(), 0)"));
  job.wrap("sort/ranges", "sort_of_ranges", {segments});
}

void write_merge_job(job_source& job, const sorted_items& items, bool is_descending) {
  const detail::item_facts facts = items.facts;
  write_with_segments(job, [&](const std::string& segments) {
    return job.body.add_aggregate("merge_sort_job",
                                  {items.keys, items.values, add_order(job, is_descending), segments});
  });
  job.scheduler =
      by_segments(job, [&]<detail::sort_segments Kind> { return detail::merge_scheduler<Kind>(facts); });
  job.folder = "sort/merge_sort";
  job.includes_cub = true;
  job.least_resident_blocks =
      detail::merge_tile{facts.bytes, facts.value_bytes, has_segments(job)}.resident_blocks();
}

void write_radix_job(job_source& job, const sorted_items& items, bool is_descending) {
  const int key_bits = bits_of_radix_key(job, key_of(job));
  const detail::item_facts facts = items.facts;
  if (facts.bytes > detail::max_radix_key_bytes) {
    refuse("a radix sort's keys have at most ", detail::max_radix_key_bytes, " bytes, not ", facts.bytes,
           ": use the merge sort");
  }
  const bool has_bit_range = job.given.has("bit_range");
  const std::string begin = has_bit_range ? job.add("begin_bit") : "0";
  const std::string end = has_bit_range ? job.add("end_bit") : concatenate(key_bits);
  write_with_segments(job, [&](const std::string& segments) {
    return job.body.add_variable(concatenate("lanefold::detail::radix_sort_job<",
                                             types_of({items.keys, items.values, segments}), ">{", items.keys,
                                             ", ", items.values, ", {int(", begin, "), int(", end, "), ",
                                             is_descending ? "true" : "false", "}, ", segments, "}"));
  });
  const auto of_whole_keys = [&]<detail::sort_segments Kind> {
    return detail::radix_scheduler<Kind>(facts, key_bits);
  };
  job.scheduler =
      has_bit_range ? detail::bit_range_scheduler(facts, key_bits) : by_segments(job, of_whole_keys);
  job.folder = "sort/radix_sort";
  add_radix_phases(job, facts);
}

// It takes the radix sort where that applies.
void write_chosen_job(job_source& job, const sorted_items& items) {
  const op& less = job.given.function("less");
  const bool is_descending = job.given.has("descending");
  if (key_of(job).is_real_number() && is_built_in_order(less)) {
    const bool is_greater = std::string_view(less.built_in->name) == "greater";
    write_radix_job(job, items, is_greater != is_descending);
  } else {
    write_merge_job(job, items, is_descending);
  }
}

void write_sort(job_source& job) { write_chosen_job(job, add_items(job)); }

// This is also the segmented sort, which picks its method.
void write_merge_sort(job_source& job) {
  if (has_segments(job)) return write_sort(job);
  write_merge_job(job, add_items(job), false);
}

void write_radix_sort(job_source& job) { write_radix_job(job, add_items(job), job.given.has("descending")); }

void write_arg_sort(job_source& job) { write_chosen_job(job, add_indexed_items(job)); }

members sort_inputs() { return {input("keys", operand_role::keys).optional(), input("in")}; }

members sort_outputs() {
  return {output("out_keys", operand_role::sorted_keys).like("keys").never_narrowed().with("keys"),
          output("out", operand_role::selection).like("in").never_narrowed()};
}

member order_of(std::string_view keys) { return order("the order", keys, keys); }

member descending() { return flag("descending", "the flag LF_SORT_DESCENDING"); }

const algorithm_definition sort("sort", write_sort,
                                {sort_inputs(), segment_members(), sort_outputs(), order_of("keys"),
                                 future_count(), descending(),
                                 flag("overwrite_input", "the flag LF_SORT_OVERWRITE_INPUT").at_bit(2)});

const algorithm_definition merge_sort("merge_sort", write_merge_sort,
                                      {sort_inputs(), segment_members(), sort_outputs(), order_of("keys"),
                                       future_count()});

const algorithm_definition radix_sort(
    "radix_sort", write_radix_sort,
    {sort_inputs(), sort_outputs(),
     slot("begin_bit", "the first bit", schedule_size::width).with("bit_range"),
     slot("end_bit", "the end of the bits", schedule_size::extent).with("bit_range"), future_count(),
     descending(), flag("bit_range", "the flag LF_SORT_BIT_RANGE")});

const algorithm_definition arg_sort("arg_sort", write_arg_sort,
                                    {input("in"),
                                     count_output("out", operand_role::selection, item_use::count),
                                     order_of("in"), future_count(), descending()});

}  // namespace

int bits_of_radix_key(const job_source& job, const type& key) {
  if (key.is_real_number()) return static_cast<int>(8 * key.bytes);
  if (!job.rules.zip_items().contains(&key) || !key.splits_into_fields())
    refuse("a radix sort's keys must be real numbers or zips of those, not ", key.name);
  int bits = 0;
  for (const field& member : key.fields) bits += bits_of_radix_key(job, *member.held);
  return bits;
}

std::string add_sorted_segments(job_source& job) {
  if (!has_segments(job)) return job.body.add_variable("lanefold::detail::whole_input{}");
  if (job.given.has("width")) fail(error_code::unsupported, "a sort's segments cannot be columns or rows");
  if (job.given.has("future_count")) refuse("a sort of segments takes no future count");
  return add_segments(job);
}

std::string add_order(job_source& job, bool is_descending) {
  std::string less = job.add("less");
  if (!is_descending) return less;
  return job.body.add_variable(
      concatenate("lanefold::detail::opposite_of<", job.body.types().spell(key_of(job)), ">(", less, ")"));
}

void add_radix_phases(job_source& job, detail::item_facts items) {
  const detail::radix_tile tile{items.bytes, items.value_bytes};
  job.least_resident_blocks = tile.resident_blocks(detail::counting_phase);
  job.later_phases = {tile.resident_blocks(detail::partition_phase),
                      tile.resident_blocks(detail::tile_phase)};
}

}  // namespace lanefold::runtime
