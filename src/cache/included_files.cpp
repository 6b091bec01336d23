#include "cache/included_files.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "cache/include_syntax.hpp"
#include "compile/embedded_headers.hpp"
#include "compile/toolkit.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"

namespace lanefold::runtime {
namespace {

namespace fs = std::filesystem;

std::string normal_path(const fs::path& path) {
  std::error_code ignored;  // With no working directory, no relative path names a file.
  return fs::absolute(path, ignored).lexically_normal();
}

void add_folders_of_variable(std::vector<std::string>& folders, const char* variable) {
  for (const std::string& folder : folders_in_variable(variable))
    folders.push_back(folder.empty() ? "." : folder);
}

std::vector<std::string> search_path(backend_kind backend, const sorted_options& options) {
  const bool is_for_host_compiler = backend != backend_kind::cuda;
  std::vector<std::string> folders = options.folders;
  if (is_for_host_compiler) add_folders_of_variable(folders, "CPATH");
  folders.insert(folders.end(), options.system_folders.begin(), options.system_folders.end());
  if (is_for_host_compiler) {
    add_folders_of_variable(folders, "CPLUS_INCLUDE_PATH");
    folders.emplace_back("/usr/local/include");
  }
  if (folders.empty()) return folders;

  // The toolkit's headers are too many to read, and the key already holds a stamp of their folders.
  for (const fs::path& toolkit : toolkit_include_folders({})) {
    std::error_code missing;
    std::erase_if(folders,
                  [&](const std::string& folder) { return fs::equivalent(folder, toolkit, missing); });
  }
  return folders;
}

bool is_embedded(std::string_view name) {
  return std::ranges::any_of(embedded_headers(),
                             [&](const embedded_header& ours) { return ours.name == name; });
}

class include_walk {
 public:
  explicit include_walk(std::vector<std::string> folders) : folders_(std::move(folders)) {}

  void follow_text(std::string_view text, const fs::path& own_folder = {}) {
    const named_headers named = headers_named_in(text);
    if (named.uses_macro) found_.is_complete = false;
    for (const std::string& name : named.names) {
      if (!is_embedded(name)) follow_name(name, own_folder);
    }
  }

  void follow_forced(const std::string& name) {
    follow_name(name, ".");
    std::error_code ignored;
    found_.forced.push_back(fs::is_regular_file(name, ignored) ? normal_path(name) : name);
  }

  header_search finish() {
    for (const std::string& folder : folders_) {
      if (fruitful_folders_.contains(folder)) found_.folders.push_back(normal_path(folder));
    }
    return {.found = std::move(found_), .tried = std::move(tried_)};
  }

 private:
  // Takes every match, not just the first, and so needs none of a compiler's search rules.
  void follow_name(const fs::path& name, const fs::path& own_folder) {
    if (name.is_absolute() || !own_folder.empty()) visit(own_folder / name);
    if (name.is_absolute()) return;
    for (const std::string& folder : folders_) {
      if (visit(folder / name)) fruitful_folders_.insert(folder);
    }
  }

  // Whether there is such a file.
  bool visit(const fs::path& path) {
    tried_.insert(path);
    std::error_code missing;
    const fs::path real_path = fs::canonical(path, missing);
    if (missing) return false;
    const std::string name = normal_path(path);
    if (const auto seen = real_paths_.find(name); seen != real_paths_.end()) {
      // A ".." after a symbolic link can give two files one name.
      if (seen->second != real_path) found_.is_complete = false;
      return true;
    }
    std::optional<std::string> text = read_file(real_path);
    if (!text) return false;
    real_paths_.emplace(name, real_path);

    // A file that links reach by many names is kept once, or `#pragma once` would not know its copies.
    const auto [first, is_new] =
        first_names_.try_emplace({real_path, fs::canonical(fs::path(name).parent_path(), missing)}, name);
    if (!is_new) {
      found_.files[name] = "#include \"" + first->second + "\"\n";
      return true;
    }
    follow_text(found_.files[name] = std::move(*text), path.parent_path());
    return true;
  }

  std::vector<std::string> folders_;
  std::set<std::string> fruitful_folders_;
  std::map<std::string, fs::path> real_paths_;
  std::map<std::pair<fs::path, fs::path>, std::string> first_names_;  // By real file and real folder.
  std::set<std::string> tried_;
  header_set found_;
};

// A stored path is later put under a folder of ours, which it must not be able to leave.
void check_stored_path(const decoder& in, const std::string& text) {
  const fs::path path = text;
  const bool has_nul = text.find('\0') != std::string::npos;
  if (has_nul || !path.is_absolute() || std::ranges::find(path, "..") != path.end()) {
    in.damaged("the path of a header is not a plain absolute one");
  }
}

}  // namespace

header_set included_files(const program& input) { return search_headers(input).found; }

header_search search_headers(const program& input) {
  const sorted_options options = sort_options(input.options);
  include_walk walk(search_path(input.backend, options));
  for (const std::string& name : options.forced) walk.follow_forced(name);
  walk.follow_text(input.source);
  for (const link_input& link : input.links) {
    if (link.kind == code_kind::source) walk.follow_text(link.bytes);
  }
  return walk.finish();
}

void encode_headers(encoder& out, const header_set& headers) {
  out.count(headers.files.size());
  for (const auto& [path, text] : headers.files) {
    out.string(path);
    out.string(text);
  }
  out.strings(headers.folders);
  out.strings(headers.forced);
  out.flag(headers.is_complete);
}

header_set decode_headers(decoder& in) {
  header_set headers;
  for (std::size_t left = in.count(); left > 0; --left) {
    const std::string path(in.string());
    check_stored_path(in, path);
    headers.files[path] = in.string();
  }
  headers.folders = in.strings();
  for (const std::string& folder : headers.folders) check_stored_path(in, folder);
  headers.forced = in.strings();
  headers.is_complete = in.flag();
  return headers;
}

}  // namespace lanefold::runtime
