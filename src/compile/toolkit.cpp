#include "compile/toolkit.hpp"

#include <system_error>

#include "system/environment.hpp"

namespace lanefold::runtime {
namespace {

namespace fs = std::filesystem;

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

}  // namespace

std::vector<fs::path> toolkit_folders() {
  std::vector<fs::path> toolkits;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto toolkit = environment_variable(variable)) toolkits.emplace_back(*toolkit);
  }
  toolkits.emplace_back("/usr/local/cuda");
  return toolkits;
}

std::vector<std::string> toolkit_library_paths(const std::vector<std::string>& names) {
  std::vector<std::string> paths = names;
  for (const fs::path& toolkit : toolkit_folders()) {
    for (const char* folder : {"lib64", "lib"}) {
      for (const std::string& name : names) paths.push_back(toolkit / folder / name);
    }
  }
  return paths;
}

std::vector<fs::path> toolkit_include_folders(const fs::path& companion) {
  std::vector<fs::path> roots;
  if (companion.has_parent_path()) {
    // CUDA 12's wheels give each part a folder of its own, side by side.
    const fs::path own = companion.parent_path().parent_path();
    roots = {own, own.parent_path() / "cuda_cccl", own.parent_path() / "cuda_runtime"};
  }
  for (fs::path& toolkit : toolkit_folders()) roots.push_back(std::move(toolkit));

  std::vector<fs::path> folders;
  for (const fs::path& root : roots) {
    const fs::path include = root / "include";
    // The system's own headers are for the host compiler alone.
    if (!is_folder(include) || include == "/usr/include") continue;
    if (is_folder(include / "cccl")) folders.push_back(include / "cccl");
    folders.push_back(include);
  }
  return folders;
}

}  // namespace lanefold::runtime
