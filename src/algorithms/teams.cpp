#include <array>
#include <string>
#include <vector>

#include <lanefold/algorithms/map/teams/schedule.hpp>

#include "describe/source_text.hpp"
#include "generate/job_source.hpp"
#include "generate/packets.hpp"
#include "generate/used_code.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using namespace declare;

void check_names_no_collective(std::string_view source) {
  constexpr std::array<std::string_view, 7> collectives{
      "inclusive_scan", "exclusive_scan", "reduce", "sort", "sort_by_key", "merge", "merge_by_key"};
  const auto check_name = [&](const std::string& name) {
    if (mentions(source, name)) refuse("an iterator's op cannot call ", name, ": only the team's own op can");
  };
  for (const std::string_view collective : collectives) {
    check_name(concatenate("warp_", collective));
    check_name(concatenate("block_", collective));
  }
  check_name("team_barrier");
}

// A thread that meets a bad index skips an iterator's op, and the others would wait for it there. The
// compiler cannot tell those ops from the team's own.
void check_ops_of_iterators(const job_source& job) {
  const used_code used(job.pieces.target(), job.body.source_ops());
  for (const op* function : used.ops()) {
    check_names_no_collective(used.body_of(*function).entry);
    check_names_no_collective(used.body_of(*function).source);
  }
}

void check_can_have_teams(const job_source& job) {
  if (job.pieces.target().backend == backend_kind::host) {
    fail(error_code::unsupported, "the host back end has no teams: use CUDA or the simulator");
  }
  if (job.given.function("op").built_in != nullptr) refuse("a built-in op has no use for a team");
}

// Makes a job of the iterators, which have been added, and the op. Then it gives that job to teams.
void write_teams(job_source& job, std::string_view map, std::string_view leading,
                 std::vector<std::string> members) {
  check_ops_of_iterators(job);
  members.push_back(job.add("op"));
  job.add("team_size");
  job.folder = "map/teams";
  job.scheduler = detail::team_map_scheduler(packets_of(job.given.iterators("in")).leaf_bytes);
  job.variable = job.body.add_aggregate("team_job", {job.body.add_aggregate(map, members, leading)});
}

void write_team_transform(job_source& job) {
  check_can_have_teams(job);
  job.rules.check_store(declared_result(job.given.function("op")), job.given.items("out"),
                        "the op's result and the output");
  const std::string tuples = job.body.add_inputs(job.given.iterators("in"));
  write_teams(job, "transform_job", "1", {tuples, job.add("out")});
}

void write_team_for_each(job_source& job) {
  check_can_have_teams(job);
  write_teams(job, "for_each_job", "true", {job.add("in")});
}

member team_size() { return slot("team_size", "the size of a team", schedule_size::extent); }

const algorithm_definition team_transform("team_transform", write_team_transform,
                                          {inputs("in"), output("out"), function("op"), team_size()});

const algorithm_definition team_for_each("team_for_each", write_team_for_each,
                                         {input("in"), function("op"), team_size()});

}  // namespace
}  // namespace lanefold::runtime
