// Plans that between them use every record of version 1 of the saved format, and the calls that check them.
// The files in ../samples were saved from these, so what they compute must never change. To keep
// them small, their compiled code was replaced by a few bytes under a digest that no release has.
#pragma once

#include <filesystem>
#include <string>

#include "storage/support/plans.hpp"

namespace lanefold::test {

// Every kind of iterator, type and op, with linked code and a header that it writes to `include_folder`.
owned_plan build_scan_sample(const std::string& target, const std::filesystem::path& include_folder);
void check_scan_sample(const owned_plan& plan);

owned_plan build_reduce_sample(const std::string& target);
void check_reduce_sample(const owned_plan& plan);

// Every kind of parameter. The host cannot build it.
owned_plan build_kernel_sample(const std::string& target);
void check_kernel_sample(const owned_plan& plan);

}  // namespace lanefold::test
