// Compiles each distinct program once for the life of the process.
//
// Nothing is ever evicted. That is what lets a plan be destroyed while its work is queued, and lets a
// captured graph outlive the plan that it came from.
#pragma once

#include "compile/program.hpp"

namespace lanefold::runtime {

// Threads that ask for the same program wait for one compile; different programs compile side by side.
// A failure is not remembered, since its cause may have been put right by the next call.
const binary& cached_binary(const program& input);

}  // namespace lanefold::runtime
