#include "cache/included_files.hpp"

#include <filesystem>
#include <initializer_list>
#include <set>
#include <sstream>
#include <string_view>
#include <vector>

#include "describe/source_text.hpp"
#include "system/files.hpp"

namespace lanefold::runtime {
namespace {

namespace fs = std::filesystem;

// The values of an option in any of its spellings: -Ifolder, -I=folder, or -I and then folder.
std::vector<fs::path> values_of(const std::vector<std::string>& options,
                                std::initializer_list<std::string_view> names) {
  std::vector<fs::path> values;
  for (std::size_t i = 0; i < options.size(); ++i) {
    for (const std::string_view name : names) {
      if (!options[i].starts_with(name)) continue;
      std::string_view value = std::string_view(options[i]).substr(name.size());
      if (value.starts_with('=') || value.starts_with(' ')) value.remove_prefix(1);
      if (value.empty() && i + 1 < options.size()) value = options[i + 1];
      values.emplace_back(value);
    }
  }
  return values;
}

class include_walk {
 public:
  explicit include_walk(std::vector<fs::path> folders) : folders_(std::move(folders)) {}

  void follow_text(const std::string& text, const fs::path& own_folder) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      if (directive_of(line) != "include") continue;
      const std::size_t opening = line.find_first_of("\"<");
      if (opening == std::string::npos) {
        is_complete_ = false;
        continue;
      }
      const std::size_t closing = line.find_first_of("\">", opening + 1);
      follow_name(line.substr(opening + 1, closing - opening - 1), own_folder);
    }
  }

  // Takes every match, not just the first, and so needs none of a compiler's search rules.
  void follow_name(const fs::path& name, const fs::path& own_folder) {
    if (name.is_absolute() || !own_folder.empty()) visit(own_folder / name);
    for (const fs::path& folder : folders_) visit(folder / name);
  }

  [[nodiscard]] std::optional<std::string> result() const {
    if (!is_complete_) return std::nullopt;
    return found_;
  }

 private:
  void visit(const fs::path& path) {
    std::error_code missing;
    const fs::path file = fs::canonical(path, missing);
    if (missing || !visited_.insert(file).second) return;
    const std::optional<std::string> text = read_file(file);
    if (!text) return;
    found_.append(file.native()).append(1, '\0').append(*text).append(1, '\0');
    follow_text(*text, path.parent_path());
  }

  std::vector<fs::path> folders_;
  std::set<fs::path> visited_;
  std::string found_;
  bool is_complete_ = true;
};

}  // namespace

std::optional<std::string> included_files(const program& input) {
  include_walk walk(values_of(input.options, {"-I", "--include-path", "-iquote", "-isystem"}));
  for (const fs::path& forced : values_of(input.options, {"-include", "--pre-include"})) {
    walk.follow_name(forced, ".");
  }
  walk.follow_text(input.user_includes, {});
  return walk.result();
}

}  // namespace lanefold::runtime
