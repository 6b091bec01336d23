#include "cache/input_watch.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <filesystem>
#include <set>

#include "cache/encoding.hpp"
#include "cache/include_syntax.hpp"
#include "cache/included_files.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"

namespace lanefold::runtime {
namespace {

namespace fs = std::filesystem;

// The coarsest clock that a file system has.
constexpr std::time_t seconds_of_a_tick = 2;

struct file_state {
  std::string stamp;
  std::time_t changed = 0;
};

// The time is that of the inode's change, which no program can set back.
file_state state_of(const std::string& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return {};
  encoder stamp;
  stamp.u64(facts.st_ino);
  stamp.u64(static_cast<std::uint64_t>(facts.st_size));
  stamp.u64(static_cast<std::uint64_t>(facts.st_ctim.tv_sec));
  stamp.u64(static_cast<std::uint64_t>(facts.st_ctim.tv_nsec));
  return {.stamp = stamp.take(), .changed = facts.st_ctim.tv_sec};
}

std::string search_variables() {
  encoder values;
  for (const char* name : {"LANEFOLD_INCLUDE_PATH", "CPATH", "CPLUS_INCLUDE_PATH"}) {
    values.string(environment_variable(name).value_or(""));
  }
  return values.take();
}

// A macro could name any of these. The limit is for a folder that holds far more than headers.
void add_headers_under(const std::string& folder, std::set<std::string>& paths) {
  constexpr std::array extensions{".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".def"};
  constexpr int most_entries = 10'000;
  std::error_code failure;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, failure);
  for (int seen = 0; !failure && entry != fs::end(entry) && seen < most_entries; ++seen) {
    if (std::ranges::count(extensions, entry->path().extension()) > 0) paths.insert(entry->path());
    entry.increment(failure);
  }
}

std::set<std::string> paths_behind(const program& input) {
  header_search search = search_headers(input);
  const sorted_options options = sort_options(input.options);
  if (!search.found.is_complete) {
    for (const std::string& folder : options.folders) add_headers_under(folder, search.tried);
    for (const std::string& folder : options.system_folders) add_headers_under(folder, search.tried);
  }
  for (const std::string& option : options.others) {
    if (option.starts_with('-')) continue;
    search.tried.insert(option.starts_with('@') ? option.substr(1) : option);
  }
  return std::move(search.tried);
}

}  // namespace

input_watch::input_watch(const program& input) : search_variables_(search_variables()) {
  if (input.user_includes.empty() && input.options.empty()) return;
  const std::time_t now = std::time(nullptr);
  for (const std::string& path : paths_behind(input)) {
    file_state state = state_of(path);
    const bool is_new = state.changed + seconds_of_a_tick >= now;
    files_.push_back(
        {.path = path, .stamp = std::move(state.stamp), .contents = is_new ? read_file(path) : std::nullopt});
  }
}

bool input_watch::sees_change() const {
  if (files_.empty()) return false;
  if (search_variables() != search_variables_) return true;
  return std::ranges::any_of(files_, [](const watched_file& file) {
    return state_of(file.path).stamp != file.stamp ||
           (file.contents && read_file(file.path) != file.contents);
  });
}

}  // namespace lanefold::runtime
