// Compiles each distinct program once. A binary is loaded while something uses it, and is then found again
// among the recent ones in memory, or on the disk.
#pragma once

#include <memory>
#include <string_view>

#include "cache/included_files.hpp"
#include "compile/program.hpp"

namespace lanefold::runtime {

struct cached_code : binary {
  header_set headers;  // What it was compiled against.
};

using shared_binary = std::shared_ptr<const cached_code>;

// Threads that ask for the same program wait for one compile; different programs compile side by side.
// A failure is not remembered, since its cause may have been put right by the next call.
shared_binary cached_binary(const program& input);

// The same, with these headers in place of the user's files.
shared_binary cached_binary(const program& input, const header_set& headers);

// Loads what encode_binary gave in an earlier process, once however many plans bring it.
shared_binary adopt_binary(std::string_view encoded, backend_kind backend, const header_set& headers);

}  // namespace lanefold::runtime
