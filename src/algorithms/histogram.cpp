#include <array>

#include <lanefold/algorithms/histogram/schedule.hpp>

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

void write_histogram(job_source& job) {
  const bool has_edges = job.given.has("edges");
  if (has_edges == job.given.has("level"))
    refuse("a histogram needs either edges, or a type of level for even bins");

  entry_body& body = job.body;
  const std::string count = job.add("bin_count");
  const char* last_edge =
      job.given.has("include_upper") ? "lanefold::upper_edge::included" : "lanefold::upper_edge::excluded";
  const std::string bins =
      has_edges ? add_bin_edges(job, count, last_edge) : add_even_bins(job, count, last_edge);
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

const algorithm_definition histogram(
    "histogram", write_histogram,
    {input("in").of(item_domain::real_numbers).called("the input of samples"),
     input("edges", operand_role::edges, item_use::borders).of(item_domain::real_numbers).optional(),
     count_output("out", operand_role::results, item_use::extent), item_type("level", "the type of level"),
     slot("bin_count", "the number of bins", schedule_size::extent),
     slot("lower", "the bins' lower end").with("level"), slot("upper", "the bins' upper end").with("level"),
     future_count(), flag("include_upper", "the flag LF_HISTOGRAM_INCLUDE_UPPER")});

}  // namespace
}  // namespace lanefold::runtime
