// What ptxas and the device linker say of a kernel when they are asked to be verbose.
#pragma once

#include <string>
#include <string_view>

#include "compile/program.hpp"

namespace lanefold::runtime {

struct resource_report {
  kernel_resources resources;  // Of the entry point. Its spills include those of the functions that it calls.
  std::string other_lines;     // The log without the report.
};

resource_report read_resource_report(std::string_view log);

}  // namespace lanefold::runtime
