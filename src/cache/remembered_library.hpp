// What an earlier process learnt by loading a library, kept in the disk cache so that this one need not.
#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace lanefold::runtime {

// The real path, size and time of a file or folder, which an upgrade changes. Empty if there is none.
std::string file_stamp(const std::filesystem::path& path);

struct library_facts {
  std::filesystem::path file;
  int version = 0;
  std::vector<int> architectures{};
  std::string stamp{};  // Of the file. remembered_library fills it in.
};

// A record holds while its file is unchanged, and so is every other file that the loader might take instead.
class remembered_library {
 public:
  using candidate_lister = std::function<std::vector<std::string>()>;  // What the loader would be asked for.
  using loader = std::function<library_facts()>;

  // `purpose` tells apart the records of libraries that are chosen from the same candidates.
  remembered_library(std::string purpose, candidate_lister list_candidates, loader load)
      : purpose_(std::move(purpose)), list_candidates_(std::move(list_candidates)), load_(std::move(load)) {}

  // Loads the library only if no record holds.
  library_facts facts();

  // Asks the library itself, and records its answer. Only after facts().
  void confirm();

 private:
  [[nodiscard]] library_facts load_and_record() const;

  std::string purpose_;
  candidate_lister list_candidates_;
  loader load_;
  std::mutex mutex_;
  std::string key_;  // From before the load, which changes what the loader would do.
  std::optional<library_facts> known_;
};

}  // namespace lanefold::runtime
