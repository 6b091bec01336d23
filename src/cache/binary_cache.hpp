// Compiles each distinct program once: for the life of the process and, through the disk, for later ones.
//
// Nothing is ever evicted from memory. That is what lets a plan be destroyed while its work is queued, and
// lets a captured graph outlive the plan that it came from.
#pragma once

#include <string_view>

#include "cache/included_files.hpp"
#include "compile/program.hpp"

namespace lanefold::runtime {

// Threads that ask for the same program wait for one compile; different programs compile side by side.
// A failure is not remembered, since its cause may have been put right by the next call.
const binary& cached_binary(const program& input);

// The same, with these headers in place of the user's files.
const binary& cached_binary(const program& input, const header_set& headers);

// Keeps what encode_binary gave in an earlier process, once however often it is brought.
const binary& adopt_binary(std::string_view encoded, backend_kind backend, const header_set& headers);

// What a binary from one of these functions was compiled against.
const header_set& headers_of(const binary& code);

}  // namespace lanefold::runtime
