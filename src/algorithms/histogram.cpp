#include <array>

#include <lanefold/algorithms/group/sizes.hpp>
#include <lanefold/algorithms/histogram/schedule.hpp>

#include "algorithms/accumulator.hpp"
#include "algorithms/groups.hpp"
#include "generate/job_source.hpp"
#include "generate/packets.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

template <class Level>
void check_range(const void* lower, const void* upper) {
  detail::packet<Level, 2> levels;
  detail::copy_bytes(&levels[0], lower, sizeof(Level));
  detail::copy_bytes(&levels[1], upper, sizeof(Level));
  detail::check_even_range(levels[0], levels[1]);
}

// In the order of scalar_kind, from i8.
constexpr std::array range_checks{
    check_range<std::int8_t>,   check_range<std::int16_t>,  check_range<std::int32_t>,
    check_range<std::int64_t>,  check_range<std::uint8_t>,  check_range<std::uint16_t>,
    check_range<std::uint32_t>, check_range<std::uint64_t>, check_range<float16>,
    check_range<bfloat16>,      check_range<float>,         check_range<double>};

std::string add_even_bins(job_source& job, const std::string& count, const char* last_edge) {
  entry_body& body = job.body;
  const type& level = *job.given.find_type("level");
  if (!level.is_real_number() || level.scalar == scalar_kind::boolean) {
    refuse("the bins' levels must be integers or floats, not ", level.name);
  }
  const auto scalar = static_cast<std::size_t>(level.scalar) - static_cast<std::size_t>(scalar_kind::i8);
  const range_slots ends{job.given.slot("lower"), job.given.slot("upper"), range_checks.at(scalar)};
  body.require_range(ends);
  const std::string lower = body.add_value(ends.lower, level, "the bins' lower end");
  const std::string upper = body.add_value(ends.upper, level, "the bins' upper end");
  return body.add_variable(concatenate("lanefold::even_bins<", body.types().spell(level), ">(",
                                       join({count, lower, upper, last_edge}), ")"));
}

std::string add_bin_edges(job_source& job, const std::string& count, const char* last_edge) {
  entry_body& body = job.body;
  const std::string levels = job.add("edges");
  std::string bins =
      body.add_variable(concatenate("lanefold::bin_edges(", join({levels, count, last_edge}), ")"));
  // On CUDA a check means a wait.
  if (body.is_checked() || job.pieces.target().backend != backend_kind::cuda) {
    body.add_check("edges", concatenate("edge_check<", types_of({levels}), ">{", bins, "}"));
  }
  return bins;
}

// What detail::counts_in_place says of the output's C++ type.
bool counts_in_place(const iterator& out) {
  if (out.kind == iterator_kind::take) return counts_in_place(out.base());
  return out.kind == iterator_kind::buffer && out.item->is_integer() && out.item->bytes >= 4;
}

std::string add_bins(job_source& job) {
  const bool has_edges = job.given.has("edges");
  if (has_edges == job.given.has("level"))
    refuse("a histogram needs either edges, or a type of level for even bins");

  const std::string count = job.add("bin_count");
  const char* last_edge =
      job.given.has("include_upper") ? "lanefold::upper_edge::included" : "lanefold::upper_edge::excluded";
  return has_edges ? add_bin_edges(job, count, last_edge) : add_even_bins(job, count, last_edge);
}

void write_histogram(job_source& job) {
  entry_body& body = job.body;
  const std::string bins = add_bins(job);
  const std::string samples = job.add("in");
  const std::string out = job.add("out");
  job.folder = "histogram";
  job.variable = body.add_aggregate("histogram_job", {bins, samples, out});

  const bool is_in_place = counts_in_place(job.given.items("out"));
  const detail::packet_facts packets = packets_of(job.given.items("in"));
  assert_packets(body, samples, packets);
  body.add_statement(concatenate("static_assert(lanefold::detail::counts_in_place<", types_of({out}),
                                 "> == ", is_in_place, ");"));
  const auto scheduler = is_in_place ? detail::histogram_scheduler<true> : detail::histogram_scheduler<false>;
  job.scheduler = scheduler(static_cast<int>(job.item("in").bytes), packets.length);
}

// The accumulator is that of a sum of the weights.
const type& choose_sum_of_weights(job_source& job) {
  algorithm_description sum("reduce");
  sum.set("in", &job.given.items("weights"));
  sum.set("out", &job.given.items("out"));
  sum.set("op", &job.pieces.keep(builtin_op("plus")));
  if (const type* given = job.given.find_type("accumulator")) sum.set("accumulator", given);
  const type& accumulator = accumulator_of(job.pieces.types(), sum);
  if (!accumulator.number().exists()) refuse("a histogram's weights must be summed as numbers");
  job.rules.add_accumulator(accumulator);
  job.rules.check(job.item("weights"), accumulator, "the weights and the accumulator");
  job.rules.check_store(accumulator, job.given.items("out"), "the accumulator and the output");
  return accumulator;
}

// `members` are the variables of the weights and the output.
void write_binned_sums(job_source& job, const std::string& groups, const type& weight,
                       std::vector<std::string> members) {
  members.insert(members.begin(), groups);
  members.push_back(job.body.add_op(job.pieces.keep(builtin_op("plus"))));
  members.push_back(job.body.add_variable("lanefold::no_init_t{}"));
  write_numbered_groups(job, weight, true, members);
}

void write_weighted_histogram(job_source& job) {
  job.accumulator = &choose_sum_of_weights(job);
  const std::string groups = job.body.add_aggregate("binned_groups", {add_bins(job), job.add("in")}, "false");
  write_binned_sums(job, groups, job.item("weights"), {job.add("weights"), job.add("out")});
  job.scheduler.check = detail::check_weighted_bins;
}

void write_channel_histogram(job_source& job) {
  entry_body& body = job.body;
  job.accumulator = &job.pieces.types().scalar(scalar_kind::i64);
  const std::vector<std::string> binned{add_bins(job), job.add("in")};
  const std::string groups =
      body.add_variable(concatenate("lanefold::detail::binned_groups<true, ", types_of(binned), ">{",
                                    join(binned), ", ", job.add("channels"), "}"));
  const std::string ones = body.add_iterator("constant", {body.add_variable(job.accumulator->name + "{1}")});
  write_binned_sums(job, groups, *job.accumulator, {ones, job.add_exact("out")});
  job.scheduler.check = detail::check_channels;
}

members samples_and_edges() {
  return {input("in").of(item_domain::real_numbers).called("the input of samples"),
          input("edges", operand_role::edges, item_use::borders).of(item_domain::real_numbers).optional()};
}

members even_bin_members() {
  return {
      item_type("level", "the type of level"), slot("bin_count", "the number of bins", schedule_size::extent),
      slot("lower", "the bins' lower end").with("level"), slot("upper", "the bins' upper end").with("level")};
}

member include_upper() { return flag("include_upper", "the flag LF_HISTOGRAM_INCLUDE_UPPER"); }

const algorithm_definition histogram("histogram", write_histogram,
                                     {samples_and_edges(),
                                      count_output("out", operand_role::results, item_use::extent),
                                      even_bin_members(), future_count(), include_upper()});

const algorithm_definition weighted_histogram(
    "weighted_histogram", write_weighted_histogram,
    {samples_and_edges(), input("weights").called("the input of weights"),
     output("out", operand_role::results, item_use::extent), even_bin_members(),
     item_type("accumulator", "the accumulator type"), include_upper()});

const algorithm_definition channel_histogram(
    "channel_histogram", write_channel_histogram,
    {samples_and_edges(), count_output("out", operand_role::results, item_use::columns_of_segments),
     even_bin_members(), slot("channels", "the number of channels", schedule_size::width), include_upper()});

}  // namespace
}  // namespace lanefold::runtime
