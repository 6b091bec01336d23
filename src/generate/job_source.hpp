// The source of the job that the templates would make, as an algorithm's glue writes it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <lanefold/algorithms/framework/schedule.hpp>

#include "describe/algorithm.hpp"
#include "describe/builder.hpp"
#include "describe/fit.hpp"
#include "generate/entry_body.hpp"

namespace lanefold::runtime {

struct job_source {
  // Fills in the default ops, and checks all that the signature says of the members.
  job_source(builder& owner, algorithm_description described);

  // The variable for an iterator, op or size. An output of up to `count` items is a bounded_output.
  std::string add(std::string_view name);

  // The same for an output, as one that reports a count or index which it cannot hold.
  std::string add_exact(std::string_view name);

  // Makes the job the first member of another, whose code is in `wrapper_folder`.
  void wrap(std::string_view wrapper_folder, std::string_view wrapper,
            const std::vector<std::string>& others = {});

  // The header of a folder's kernel or host loop.
  [[nodiscard]] std::string code_header(std::string_view code_folder) const;

  [[nodiscard]] const type& item(std::string_view name) const { return *given.items(name).item; }

  // As detail::side_of.
  [[nodiscard]] const char* side() const {
    return pieces.target().backend == backend_kind::host ? "lanefold::detail::on_host"
                                                         : "lanefold::detail::in_kernel";
  }

  builder& pieces;
  algorithm_description given;
  conversions rules;
  entry_body body;

  // The glue sets these.
  const char* folder = "";  // Of the kernel and the host loop, under lanefold/algorithms.
  std::string variable;     // Of `body`, which holds the job.
  detail::scheduler scheduler{};
  const type* accumulator = nullptr;
  int least_resident_blocks = 0;  // As detail::least_resident_blocks.
  std::vector<int> later_phases;  // Likewise for each further one of detail::kernel_phases.
  bool includes_cub = false;
  bool keeps_last_items = false;                  // Otherwise an output's repeated indices are bad data.
  std::function<void(std::int64_t)> check_count;  // Refuses a count, or a future one's bound.
};

}  // namespace lanefold::runtime
