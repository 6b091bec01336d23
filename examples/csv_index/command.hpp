// The command line: its options, its report and its messages.
#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <map>
#include <sstream>
#include <system_error>
#include <vector>

#include "generate.hpp"
#include "indexer.hpp"
#include "memory.hpp"

namespace csv {

inline constexpr std::string_view usage = R"(usage: csv_index [--backend=NAME] [--delimiter=CHARACTER] [FILE]

Counts the records of a CSV file and finds the longest. With no FILE, generates one and checks the answer.
  --backend    cuda, host or simulator. By default cuda if there is a GPU, else host.
  --delimiter  One character, or `tab`. By default it is detected among , ; | and tab.
)";

inline const std::map<std::string, jit::backend> backends{
    {"cuda", jit::backend::cuda}, {"host", jit::backend::host}, {"simulator", jit::backend::simulator}};

struct options {
  std::optional<std::string> path;
  std::optional<std::string> backend;
  std::optional<char> delimiter;

  // Gives false for an argument that is wrong.
  bool take(std::string_view argument) {
    const std::string value(argument.substr(argument.find('=') + 1));
    if (argument.starts_with("--backend=") && backends.contains(value)) {
      backend = value;
    } else if (argument == "--delimiter=tab" || argument == "--delimiter=\\t") {
      delimiter = '\t';
    } else if (argument.starts_with("--delimiter=") && value.size() == 1) {
      delimiter = value.front();
    } else if (!argument.starts_with('-') && !path) {
      path = argument;
    } else {
      return false;
    }
    return delimiter != '"' && delimiter != '\r' && delimiter != '\n';
  }
};

// "line 3 (byte 41)", found by reading again; or just the byte, for a pipe.
inline std::string locate(std::istream& text, std::int64_t offset) {
  std::string byte = "byte " + std::to_string(offset);
  text.clear();
  if (!text.seekg(0)) return byte;

  std::int64_t line = 1;
  for (int previous = 0; offset > 0; --offset) {
    const int next = text.rdbuf()->sbumpc();
    if (next == '\r' || (next == '\n' && previous != '\r')) ++line;
    previous = next;
  }
  return "line " + std::to_string(line) + " (" + byte + ")";
}

inline file_index index_and_report(std::istream& text, const options& chosen, std::ostream& out,
                                   std::ostream& errors) {
  std::string backend = chosen.backend.value_or("cuda");
  std::string remark;
  try {
    start_backend(backends.at(backend));
  } catch (const std::runtime_error& missing) {
    if (chosen.backend) throw;
    const std::string reason = missing.what();
    backend = "host";
    remark = " (" + reason.substr(0, reason.find('\n')) + ")";
  }

  const file_index found = index_file(text, backends.at(backend), chosen.delimiter);
  const std::string delimiter = found.delimiter == '\t' ? "tab" : std::string{'\'', found.delimiter, '\''};
  if (found.stray_quote) {
    errors
        << "csv_index: note: " << locate(text, *found.stray_quote)
        << " has the first quote that does not enclose a whole field. Such quotes were read as Python's csv"
        << " module reads them. If the delimiter is not " << delimiter << ", pass --delimiter.\n";
  }
  if (found.unclosed_record) {
    throw std::runtime_error("a quote in the record at " + locate(text, *found.unclosed_record) +
                             " is never closed; inside a quoted field, write a quote as \"\"");
  }

  out << "records: " << found.records << '\n';
  out << "longest record: " << found.longest_bytes << " bytes, from byte " << found.longest_offset << '\n';
  out << "delimiter: " << delimiter << '\n';
  out << "back end: " << backend << remark << '\n';
  out << std::fixed << std::setprecision(3) << "build time: " << found.build_seconds << " s\n";
  out << "reading and copying: " << found.read_seconds << " s for " << found.bytes << " bytes\n";
  out << "work: " << found.compute_seconds * 1e3 << " ms, at " << std::setprecision(1)
      << static_cast<double>(found.bytes) / 1e9 / found.compute_seconds << " GB/s\n";
  return found;
}

inline void run(const options& chosen, std::ostream& out, std::ostream& errors) {
  if (chosen.path) {
    std::ifstream file(*chosen.path, std::ios::binary);
    if (!file) throw std::runtime_error(std::generic_category().message(errno));
    if (std::filesystem::is_directory(*chosen.path)) throw std::runtime_error("it is a folder, not a file");
    index_and_report(file, chosen, out, errors);
    return;
  }
  auto [made, answer] = generate_file(256 << 20);
  std::istringstream text(std::move(made));
  const file_index found = index_and_report(text, chosen, out, errors);
  if (found.records != answer.records || found.longest_bytes != answer.longest_bytes ||
      found.longest_offset != answer.longest_offset) {
    throw std::runtime_error("this is the wrong answer for the generated file");
  }
  out << "check: this is the right answer for the generated file\n";
}

// Returns the exit status: 0, 1 if the file has no trustworthy answer, or 2 if the arguments are wrong.
inline int run_command(const std::vector<std::string_view>& arguments, std::ostream& out,
                       std::ostream& errors) {
  options chosen;
  for (const std::string_view argument : arguments) {
    if (argument == "--help" || argument == "-h") {
      out << usage;
      return 0;
    }
    if (!chosen.take(argument)) {
      errors << "csv_index: cannot use the argument '" << argument << "'\n\n" << usage;
      return 2;
    }
  }
  try {
    run(chosen, out, errors);
    return 0;
  } catch (const std::exception& failure) {
    errors << "csv_index: " << (chosen.path ? "cannot index " + *chosen.path + ": " : "") << failure.what()
           << '\n';
    return 1;
  }
}

}  // namespace csv
