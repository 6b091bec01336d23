// The command line: its options, its report and its messages.
#pragma once

#include <ostream>
#include <string_view>
#include <vector>

namespace csv {

// Returns the exit status: 0, 1 if the file has no trustworthy answer, or 2 if the arguments are wrong.
int run_command(const std::vector<std::string_view>& arguments, std::ostream& out, std::ostream& errors);

}  // namespace csv
