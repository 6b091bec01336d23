// A transform or a for_each whose op is called by all threads of a team together.
#pragma once

#include <lanefold/algorithms/map/for_each/job.hpp>
#include <lanefold/algorithms/map/transform/job.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

// `job` is a transform_job or a for_each_job.
template <class Job>
struct team_job {
  Job job;
};

template <class Job>
inline constexpr bool is_team_job<team_job<Job>> = true;

}  // namespace lanefold::detail
