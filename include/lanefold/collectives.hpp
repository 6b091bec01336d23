// What users' own kernels and ops can call: warp and block scans, reduces, sorts and merges, and serial
// bounds. Under LANEFOLD_JIT, which run-time builds define, none of this includes a standard header.
#pragma once

#include <lanefold/collectives/bounds.hpp>
#include <lanefold/collectives/scans.hpp>
#include <lanefold/collectives/sorts.hpp>
#include <lanefold/collectives/team.hpp>
