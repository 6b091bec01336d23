#pragma once

#include <lanefold/backends/allocator.hpp>
#include <lanefold/backends/openmp_team.hpp>

namespace lanefold {

// Runs on the CPU's OpenMP threads, and returns when the work is done. It needs no scratch.
class host_backend {
 public:
  constexpr host_backend() = default;

  // The allocator serves the temporary memory of sorts and the like.
  constexpr explicit host_backend(const allocator& memory) : memory_(memory) {}

  [[nodiscard]] const allocator& memory() const { return memory_; }

 private:
  allocator memory_;
};

}  // namespace lanefold
