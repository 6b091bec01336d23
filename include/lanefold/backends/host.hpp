#pragma once

#include <lanefold/backends/allocator.hpp>
#include <lanefold/backends/openmp_team.hpp>

namespace lanefold {

// Runs on the CPU's OpenMP threads, and returns when the work is done. It needs no scratch.
struct host_backend {
  allocator memory{};  // For the temporary memory of sorts and the like.
};

}  // namespace lanefold
