// What a check of a call's data has found.
#pragma once

#include <lanefold/core/config.hpp>

namespace lanefold::detail {

enum class fault : int { none, index_out_of_range, offset_out_of_range, offset_decreases, edge_decreases };

struct finding {
  fault kind = fault::none;
  int check = 0;  // Its number among the call's checks.
  int64 position = 0;
  int64 value = 0;
  int64 limit = 0;  // What the value should not have passed.
};

// The scratch of a check on the GPU.
struct check_memory {
  finding first;
  uint64 first_key;
};

// A check's launches come before the job's, whose steps start at zero.
enum check_step : int { reset_step = -3, search_step, report_step };

}  // namespace lanefold::detail
