#pragma once

#include <functional>

namespace lanefold::runtime {

// Runs `work` on a thread with a stack deep enough for a C++ front end, whatever the caller's own is.
// Waits for it, and rethrows what it throws.
void run_on_large_stack(std::function<void()> work);

}  // namespace lanefold::runtime
