#include "system/files.hpp"

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

#include "refuse.hpp"
#include "system/environment.hpp"

namespace lanefold::runtime {

std::optional<std::string> read_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  std::error_code ignored;  // Opening the file then fails, with the same cause.
  std::filesystem::create_directories(path.parent_path(), ignored);
  std::ofstream file(path, std::ios::binary);
  file << contents;
  file.close();
  if (!file) {
    fail(error_code::unavailable, "cannot write ", path, ": ", std::generic_category().message(errno));
  }
}

temporary_folder::temporary_folder() {
  // The loader takes a path that it has seen for the library that it has loaded, so none may recur.
  static std::atomic<std::uint64_t> serial{0};
  const auto parent = std::filesystem::absolute(environment_variable("TMPDIR").value_or("/tmp"));
  std::string pattern = parent / ("lanefold-" + std::to_string(serial++) + "-XXXXXX");
  if (mkdtemp(pattern.data()) == nullptr) {
    fail(error_code::unavailable, "cannot make a temporary folder in ", parent, ": ",
         std::generic_category().message(errno), " (TMPDIR chooses another place)");
  }
  path_ = pattern;
}

temporary_folder::~temporary_folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace lanefold::runtime
