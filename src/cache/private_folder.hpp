// A folder whose files only this user can have written. The cache holds code, so no other will do.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanefold::runtime {

// Files are reached through the descriptor that was checked, so swapping a folder above it gains nothing.
class private_folder {
 public:
  struct file {
    std::string name;
    std::uint64_t bytes = 0;
    std::chrono::system_clock::time_point last_used;
  };

  // Throws `unavailable`, with the reason, if the folder is missing or is not this user's alone.
  explicit private_folder(const std::filesystem::path& path);
  private_folder(const private_folder&) = delete;
  private_folder& operator=(const private_folder&) = delete;
  ~private_folder();

  // Makes the folder and those above it, for this user alone. A failure shows when it is opened.
  static void create(const std::filesystem::path& path);

  // None unless it is a private regular file of at most `max_bytes`. Counts as a use of the file.
  [[nodiscard]] std::optional<std::string> read(const std::string& name, std::uint64_t max_bytes) const;

  // Readers see the whole file or none of it. It is written under a longer name that starts with `name`,
  // which only a killed process leaves behind. A failure changes nothing.
  void publish(const std::string& name, std::string_view contents) const;

  // True if the file is gone, whoever removed it.
  bool remove(const std::string& name) const;

  [[nodiscard]] std::vector<file> list() const;

 private:
  int descriptor_;
};

}  // namespace lanefold::runtime
