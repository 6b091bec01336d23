#include <lanefold/algorithms/map/for_each/schedule.hpp>

#include "generate/job_source.hpp"
#include "generate/packets.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

void write_for_each(job_source& job) {
  if (job.given.function("op").built_in != nullptr) {
    refuse("a built-in op has no effect, so for_each has no use for one");
  }
  job.folder = "map/for_each";
  job.scheduler = detail::for_each_scheduler(packets_of(job.given.items("in")));
  job.variable = job.body.add_aggregate("for_each_job", {job.add("in"), job.add("op")}, "true");
}

const algorithm_definition for_each("for_each", write_for_each,
                                    {input("in"), function("op"), future_count()});

}  // namespace
}  // namespace lanefold::runtime
