#include <lanefold/algorithms/map/transform/job.hpp>
#include <lanefold/algorithms/map/transform/schedule.hpp>

#include "generate/job_source.hpp"
#include "generate/packets.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

// The rows are segments of the output, so their width is the extent. The other size counts the values.
void check_rows(const detail::call_sizes& sizes) {
  const std::int64_t width = sizes.extent;
  const std::int64_t value_count = sizes.width;
  if (width <= 0) refuse("a row must have at least one item, not ", width);
  detail::check_not_negative("the number of values", value_count);
  for (const std::int64_t items : {sizes.count, value_count}) {
    if (items % width != 0) refuse(items, " items do not make whole rows of ", width);
  }
  if (value_count == 0 && sizes.count > 0) refuse("the values have no rows, so no index is in range");
}

void write_gather_rows(job_source& job) {
  const int length = packets_of(job.given.items("out")).length;
  job.folder = "map/transform";
  job.scheduler = detail::transform_scheduler(static_cast<int>(job.item("values").bytes), length);
  job.scheduler.check = check_rows;

  entry_body& body = job.body;
  body.include("algorithms/map/gather_rows.hpp");
  const std::string width = job.add("width");
  const std::string by_width = concatenate("lanefold::detail::plain_divisor{", width, "}");
  const std::string rows = concatenate("lanefold::detail::along_rows(", job.add("indices"),
                                       ", lanefold::detail::unknown_value_count, ", by_width, ")");
  const std::string items = body.add_variable(
      concatenate("lanefold::detail::items_of_rows(",
                  join({job.add("values"), job.add("value_count"), rows, width, by_width}), ")"));
  job.variable = body.add_aggregate(
      "transform_job",
      {body.add_iterator("zip", {items}), job.add("out"), body.add_variable("lanefold::identity{}")},
      concatenate(length));
}

const algorithm_definition gather_rows("gather_rows", write_gather_rows,
                                       {input("values", operand_role::input, item_use::width),
                                        input("indices", operand_role::input, item_use::segments_of_length)
                                            .of(item_domain::integers)
                                            .called("the input of indices"),
                                        output("out", operand_role::results).like("values"),
                                        slot("value_count", "the number of values", schedule_size::width),
                                        slot("width", "the width of a row", schedule_size::extent)});

}  // namespace
}  // namespace lanefold::runtime
