#include <array>

#include <lanefold/algorithms/histogram/schedule.hpp>

#include "algorithms/algorithms.hpp"
#include "generate/packets.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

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

std::string add_even_bins(entry_body& body, const histogram_description& histogram, const std::string& count,
                          const char* last_edge) {
  const type& level = *histogram.level;
  if (!level.is_real_number() || level.scalar == scalar_kind::boolean) {
    refuse("the bins' levels must be integers or floats, not ", level.name);
  }
  const auto scalar = static_cast<std::size_t>(level.scalar) - static_cast<std::size_t>(scalar_kind::i8);
  body.require_range({.lower = histogram.lower, .upper = histogram.upper, .check = range_checks.at(scalar)});
  const std::string lower = body.add_value(histogram.lower, level, "the bins' lower end");
  const std::string upper = body.add_value(histogram.upper, level, "the bins' upper end");
  return body.add_variable(concatenate("lanefold::even_bins<", body.types().spell(level), ">(",
                                       join({count, lower, upper, last_edge}), ")"));
}

std::string add_bin_edges(job_recipe& recipe, const iterator& edges, const std::string& count,
                          const char* last_edge) {
  entry_body& body = recipe.body;
  check_real_numbers(edges, "the edges");
  const std::string levels = body.add_operand(edges, operand_role::edges, item_use::borders);
  std::string bins =
      body.add_variable(concatenate("lanefold::bin_edges(", join({levels, count, last_edge}), ")"));
  // On CUDA a check means a wait.
  if (body.is_checked() || recipe.pieces.target().backend != backend_kind::cuda) {
    body.add_check("edges", concatenate("edge_check<", types_of({levels}), ">{", bins, "}"));
  }
  return bins;
}

// What detail::counts_in_place says of the output's C++ type.
bool counts_in_place(const iterator& output) {
  if (output.kind == iterator_kind::take) return counts_in_place(output.base());
  return output.kind == iterator_kind::buffer && output.item->is_integer() && output.item->bytes >= 4;
}

}  // namespace

job_recipe write_job(builder& pieces, const histogram_description& histogram) {
  if ((histogram.edges == nullptr) == (histogram.level == nullptr)) {
    refuse("a histogram needs either edges, or a type of level for even bins");
  }
  const iterator& input = *histogram.input;
  check_real_numbers(input, "the samples");
  job_recipe recipe(pieces, "histogram", conversions({&input, histogram.output.piece, histogram.edges}));

  entry_body& body = recipe.body;
  const std::string count = body.add_extent(histogram.bin_count, "the number of bins");
  const char* last_edge =
      histogram.includes_upper ? "lanefold::upper_edge::included" : "lanefold::upper_edge::excluded";
  const std::string bins = histogram.edges != nullptr
                               ? add_bin_edges(recipe, *histogram.edges, count, last_edge)
                               : add_even_bins(body, histogram, count, last_edge);
  const std::string samples = body.add_operand(input, operand_role::input);
  const std::string output =
      add_count_output(recipe, *histogram.output, operand_role::results, item_use::extent);
  recipe.job = body.add_aggregate("histogram_job", {bins, samples, output});

  const bool is_in_place = counts_in_place(*histogram.output);
  const detail::packet_facts packets = packets_of(input);
  assert_packets(body, samples, packets);
  body.add_statement(concatenate("static_assert(lanefold::detail::counts_in_place<", types_of({output}),
                                 "> == ", is_in_place, ");"));
  const auto scheduler = is_in_place ? detail::histogram_scheduler<true> : detail::histogram_scheduler<false>;
  recipe.scheduler = scheduler(static_cast<int>(input.item->bytes), packets.length);
  return recipe;
}

}  // namespace lanefold::runtime
