// The plan as C sees it.
#pragma once

#include "lanefold.h"
#include "launch/plan.hpp"

struct lf_plan : lanefold::runtime::plan {
  using plan::plan;
};
