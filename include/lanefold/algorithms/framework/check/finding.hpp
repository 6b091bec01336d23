// What a check of a call's data has found.
#pragma once

#include <lanefold/core/fault_kinds.hpp>

namespace lanefold::detail {

struct finding : fault {
  int check = 0;  // Which of the call's checks found it.
};

// The scratch of a check on the GPU.
struct check_memory {
  finding first;
  uint64 first_key;
};

// A check's launches come before the job's, whose steps start at zero.
enum check_step : int { reset_step = -3, search_step, report_step };

}  // namespace lanefold::detail
