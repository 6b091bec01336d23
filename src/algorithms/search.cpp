#include <lanefold/algorithms/map/row_search/schedule.hpp>
#include <lanefold/algorithms/map/search/schedule.hpp>

#include "generate/job_source.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

std::string add_finder(job_source& job, bool finds_upper) {
  const std::string sorted = job.add("sorted");
  const std::string count = job.add("sorted_count");
  const std::string less = job.add("less");
  const std::string finder_type =
      concatenate("lanefold::detail::find_bound<", job.side(),
                  ", lanefold::detail::bound_kind::", finds_upper ? "upper" : "lower", ", ",
                  types_of({sorted, less}), ">");
  return job.body.add_variable(concatenate(finder_type, "{", join({sorted, count, less}), "}"));
}

template <bool FindsUpper>
void write_search(job_source& job) {
  job.folder = "map/transform";
  const auto sorted_bytes = static_cast<int>(job.item("sorted").bytes);
  const auto query_bytes = static_cast<int>(job.item("in").bytes);
  job.scheduler = detail::search_scheduler(sorted_bytes, query_bytes);
  job.least_resident_blocks = detail::search_resident_blocks(sorted_bytes, query_bytes);

  entry_body& body = job.body;
  const bool is_on_host = job.pieces.target().backend == backend_kind::host;
  body.include(is_on_host ? "algorithms/map/search/find_bound.hpp" : "algorithms/map/search/kernel.hpp");
  const std::string finder = add_finder(job, FindsUpper);
  const std::string queries = body.add_iterator("zip", {job.add("in")});
  job.variable = body.add_aggregate("transform_job", {queries, job.add_exact("out"), finder}, "1");
}

template <bool FindsUpper>
void write_row_search(job_source& job) {
  job.folder = "map/row_search";
  job.scheduler = detail::row_search_scheduler();

  const std::vector members{job.add("in"), job.add_exact("out"), add_finder(job, FindsUpper)};
  job.variable = job.body.add_variable(concatenate("lanefold::detail::row_search_job<", types_of(members),
                                                   ">{", join(members), ", ", job.add("row_count"), "}"));
}

members search_members() {
  return {input("sorted", operand_role::sorted, item_use::extent), input("in"),
          count_output("out", operand_role::output, item_use::count), order("the ordering", "sorted", "in"),
          slot("sorted_count", "the number of sorted items", schedule_size::extent)};
}

member row_count_member() { return slot("row_count", "the number of rows", schedule_size::width); }

const algorithm_definition lower_bound("lower_bound", write_search<false>,
                                       {search_members(), future_count()});
const algorithm_definition upper_bound("upper_bound", write_search<true>, {search_members(), future_count()});

const algorithm_definition lower_bound_by_row("lower_bound_by_row", write_row_search<false>,
                                              {search_members(), row_count_member()});
const algorithm_definition upper_bound_by_row("upper_bound_by_row", write_row_search<true>,
                                              {search_members(), row_count_member()});

}  // namespace
}  // namespace lanefold::runtime
