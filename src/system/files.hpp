// Whole files, and a private folder to put them in.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace lanefold::runtime {

// None unless the path names a regular file that can be read.
std::optional<std::string> read_file(const std::filesystem::path& path);

// Creates the folders above the file too.
void write_file(const std::filesystem::path& path, std::string_view contents);

// A new folder under TMPDIR that only this user can enter, removed with all it holds.
class temporary_folder {
 public:
  temporary_folder();
  temporary_folder(const temporary_folder&) = delete;
  temporary_folder& operator=(const temporary_folder&) = delete;
  ~temporary_folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace lanefold::runtime
