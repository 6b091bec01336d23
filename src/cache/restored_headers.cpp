#include "cache/restored_headers.hpp"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "cache/include_syntax.hpp"
#include "compile/compile.hpp"
#include "system/files.hpp"

namespace lanefold::runtime {
namespace {

// A copy of some headers, each at its old path under a new root.
class header_mirror {
 public:
  explicit header_mirror(const header_set& headers) : headers_(headers) {
    for (const auto& [path, text] : headers.files) write_file(copy_of(path), redirect_text(text));
    std::error_code ignored;  // The compiler then says which header it misses.
    for (const std::string& folder : headers.folders)
      std::filesystem::create_directories(copy_of(folder), ignored);
  }

  // An absolute name is sought in no folder, so it has to be changed where it stands.
  [[nodiscard]] std::string redirect_text(const std::string& text) const {
    std::istringstream lines(text);
    std::string result;
    for (std::string line; std::getline(lines, line);) {
      for (const std::string& name : headers_named_in(line).names) {
        const std::size_t position = line.find(name);
        if (holds(name) && position != std::string::npos) line.replace(position, name.size(), copy_of(name));
      }
      result.append(line).append("\n");
    }
    return result;
  }

  [[nodiscard]] std::vector<std::string> redirect_options(const std::vector<std::string>& options,
                                                          backend_kind backend) const {
    const sorted_options given = sort_options(options);
    std::vector<std::string> result = given.others;
    for (const std::string& folder : headers_.folders) result.push_back("-I" + copy_of(folder));
    if (!headers_.is_complete) {
      // What only a macro names was not kept, and can only be where it was.
      for (const std::string& folder : given.folders) result.push_back("-I" + folder);
      for (const std::string& folder : given.system_folders) result.push_back("-I" + folder);
    }
    const std::string force = backend == backend_kind::cuda ? "--pre-include=" : "-include";
    for (const std::string& name : headers_.forced)
      result.push_back(force + (holds(name) ? copy_of(name) : name));
    return result;
  }

 private:
  static std::string plain(const std::string& path) { return std::filesystem::path(path).lexically_normal(); }

  [[nodiscard]] bool holds(const std::string& path) const { return headers_.files.contains(plain(path)); }
  [[nodiscard]] std::string copy_of(const std::string& path) const {
    return root_.path().native() + plain(path);
  }

  const header_set& headers_;
  temporary_folder root_;
};

}  // namespace

binary compile_with_headers(program input, const header_set& headers) {
  // A header that a macro names is read where it lies, and would meet both copies of what it includes.
  const auto is_unchanged = [](const auto& file) { return read_file(file.first) == file.second; };
  if (!headers.is_complete && std::ranges::all_of(headers.files, is_unchanged)) return compile(input);

  const header_mirror mirror(headers);
  input.options = mirror.redirect_options(input.options, input.backend);
  input.source = mirror.redirect_text(input.source);
  for (link_input& link : input.links) {
    if (link.kind == code_kind::source) link.bytes = mirror.redirect_text(link.bytes);
  }
  return compile(input);
}

}  // namespace lanefold::runtime
