// Files for the tests: those that the build made, and those that a test writes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lanefold::test {

std::filesystem::path this_program();

// In the folder LANEFOLD_TEST_FIXTURES, else in "fixtures" beside this program.
std::filesystem::path fixture_path(const std::string& name);

std::vector<std::byte> fixture_bytes(const std::string& name);

// A fresh folder, which is removed at the end of the scope.
class scratch_folder {
 public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // Returns the file's path.
  std::filesystem::path write(const std::string& name, std::string_view text);

 private:
  std::filesystem::path path_;
};

}  // namespace lanefold::test
