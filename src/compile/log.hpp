#pragma once

#include <string>
#include <string_view>

namespace lanefold::runtime {

// A compiler's log can run to megabytes and echo any byte. This keeps its start, as valid UTF-8.
std::string readable_log(std::string_view log);

}  // namespace lanefold::runtime
