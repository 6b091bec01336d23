// Where the parts of a CUDA toolkit are, whether it was installed whole or from NVIDIA's Python wheels.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lanefold::runtime {

// CUDA_HOME, CUDA_PATH and the usual place, whether or not they exist.
std::vector<std::filesystem::path> toolkit_folders();

// What to ask the loader for, best first: each name alone, then in each toolkit.
std::vector<std::string> toolkit_library_paths(const std::vector<std::string>& names);

// The folders of the toolkit's and CCCL's headers. Those that came with the library at `companion`, which
// may be empty, are preferred, since they are of its version.
std::vector<std::filesystem::path> toolkit_include_folders(const std::filesystem::path& companion);

}  // namespace lanefold::runtime
