#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "refuse.hpp"

namespace lanefold::runtime {

// A compiler's log can run to megabytes and echo any byte. This keeps its start, as valid UTF-8.
std::string readable_log(std::string_view log);

// The log without a folder that means nothing to its reader.
std::string without_folder(const std::string& log, const std::filesystem::path& folder);

template <class... Parts>
[[noreturn]] void fail_to_link(const Parts&... parts) {
  fail(error_code::link_failed, "the code does not link:\n", parts...);
}

// What follows a symbol's name in a link error, on every back end.
inline constexpr const char* undefined_symbol_advice =
    " is undefined: link code that defines it, and declare it extern \"C\" on both sides";
inline constexpr const char* duplicate_symbol_advice = " is defined twice (a duplicate symbol)";
inline constexpr const char* wrong_signature_advice =
    " is declared with one signature and defined with another";

// A C++ symbol as source spells it. Any other is returned as it is.
std::string demangled(const std::string& symbol);

}  // namespace lanefold::runtime
