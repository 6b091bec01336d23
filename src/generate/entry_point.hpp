// The extern "C" functions of a program. The launchers declare their signatures too.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "describe/target.hpp"
#include "generate/entry_body.hpp"
#include "generate/source_writer.hpp"

namespace lanefold::runtime {

// The variables of a repeat_check_job, and of its count.
struct repeat_check {
  std::string job;
  std::string count;
};

// What an entry point runs. The first two are variables of its body.
struct entry_work {
  std::string_view job;
  std::string_view checks;           // A check_job, or empty.
  std::vector<int> resident_blocks;  // The least for each phase.
  std::vector<repeat_check> repeat_checks{};
};

void write_algorithm_entry(source_writer& out, backend_kind backend, const entry_body& body,
                           const entry_work& work);

// The statements of `body` do all the work, and can use the variable `count`.
void write_kernel_entry(source_writer& out, backend_kind backend, const entry_body& body);

}  // namespace lanefold::runtime
