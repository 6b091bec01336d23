#include "command.hpp"

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iterator>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include "generate.hpp"
#include "indexer.hpp"

namespace csv {
namespace {

constexpr std::size_t generated_bytes = std::size_t{256} << 20;

constexpr std::string_view usage = R"(usage: csv_index [--backend=NAME] [--delimiter=CHARACTER] [FILE]

Counts the records of a CSV file and finds the longest. With no FILE, generates one and checks the answer.
  --backend    cuda, host or simulator. By default cuda if there is a GPU, else host.
  --delimiter  One character, or `tab`. By default it is detected among , ; | and tab.
)";

struct options {
  std::optional<std::string> path;
  std::optional<jit::backend> backend;
  std::optional<char> delimiter;
  bool wants_help = false;
};

struct usage_error : std::runtime_error {
  using runtime_error::runtime_error;
};

std::string_view name_of(jit::backend backend) {
  if (backend == jit::backend::cuda) return "cuda";
  return backend == jit::backend::host ? "host" : "simulator";
}

std::string name_of(char delimiter) { return delimiter == '\t' ? "tab" : std::string{'\'', delimiter, '\''}; }

jit::backend parse_backend(std::string_view name) {
  for (const jit::backend backend : {jit::backend::cuda, jit::backend::host, jit::backend::simulator}) {
    if (name == name_of(backend)) return backend;
  }
  throw usage_error("there is no back end called '" + std::string(name) + "'");
}

char parse_delimiter(std::string_view name) {
  if (name == "tab" || name == "\\t") return '\t';
  if (name.size() == 1 && name.find_first_of("\"\r\n") == std::string_view::npos) return name.front();
  throw usage_error("'" + std::string(name) + "' cannot be a delimiter");
}

options parse(const std::vector<std::string_view>& arguments) {
  options parsed;
  for (const std::string_view argument : arguments) {
    const std::string_view value = argument.substr(argument.find('=') + 1);
    if (argument == "--help" || argument == "-h") {
      parsed.wants_help = true;
    } else if (argument.starts_with("--backend=")) {
      parsed.backend = parse_backend(value);
    } else if (argument.starts_with("--delimiter=")) {
      parsed.delimiter = parse_delimiter(value);
    } else if (argument.starts_with('-') || parsed.path) {
      throw usage_error("unexpected argument '" + std::string(argument) + "'");
    } else {
      parsed.path = argument;
    }
  }
  return parsed;
}

std::ifstream open_file(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw std::runtime_error("it is a folder, not a file");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(std::generic_category().message(errno));
  return file;
}

// "line 3 (byte 41)", found by reading again; or just the byte, for a pipe.
std::string locate(std::istream& text, std::int64_t offset) {
  std::string byte = "byte " + std::to_string(offset);
  text.clear();
  if (!text.seekg(0)) return byte;

  std::int64_t line = 1;
  char previous = 0;
  std::istreambuf_iterator<char> next(text);
  for (std::int64_t position = 0; position < offset; ++position, ++next) {
    if (*next == '\r' || (*next == '\n' && previous != '\r')) ++line;
    previous = *next;
  }
  return "line " + std::to_string(line) + " (" + byte + ")";
}

template <class Work>
double seconds_taken(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

struct backend_choice {
  jit::backend backend;
  std::string remark{};
};

backend_choice choose_backend(const options& chosen) {
  try {
    const jit::backend wanted = chosen.backend.value_or(jit::backend::cuda);
    start_backend(wanted);
    return {wanted};
  } catch (const std::runtime_error& missing) {
    if (chosen.backend) throw;
    const std::string reason = missing.what();
    return {jit::backend::host, " (" + reason.substr(0, reason.find('\n')) + ")"};
  }
}

file_index index_and_report(std::istream& text, const options& chosen, std::ostream& out,
                            std::ostream& errors) {
  const backend_choice choice = choose_backend(chosen);
  std::optional<indexer> built;
  file_index found;
  const double build_seconds = seconds_taken([&] { built.emplace(choice.backend); });
  const double total_seconds = seconds_taken([&] { found = built->index(text, chosen.delimiter); });

  if (found.stray_quote) {
    errors
        << "csv_index: note: " << locate(text, *found.stray_quote)
        << " has the first quote that does not enclose a whole field. Such quotes were read as Python's csv"
        << " module reads them. If the delimiter is not " << name_of(found.delimiter)
        << ", pass --delimiter.\n";
  }
  if (found.unclosed_record) {
    throw std::runtime_error("a quote in the record at " + locate(text, *found.unclosed_record) +
                             " is never closed; inside a quoted field, write a quote as \"\"");
  }

  const double gigabytes = static_cast<double>(found.bytes) / 1e9;
  out << "records: " << found.records << '\n';
  out << "longest record: " << found.longest_bytes << " bytes, from byte " << found.longest_offset << '\n';
  out << "delimiter: " << name_of(found.delimiter) << '\n';
  out << "back end: " << name_of(choice.backend) << choice.remark << '\n';
  out << std::fixed << std::setprecision(2) << "build time: " << build_seconds << " s\n";
  out << "speed: " << gigabytes / found.compute_seconds << " GB/s over " << found.bytes << " bytes ("
      << gigabytes / total_seconds << " GB/s with reading and copying)\n";
  return found;
}

void index_generated_file(const options& chosen, std::ostream& out, std::ostream& errors) {
  generated_file made = generate_file(generated_bytes);
  std::istringstream text(std::move(made.text));
  const file_index found = index_and_report(text, chosen, out, errors);
  if (found.records != made.records || found.longest_bytes != made.longest_bytes ||
      found.longest_offset != made.longest_offset) {
    throw std::runtime_error("wrong answer: the generated file has " + std::to_string(made.records) +
                             " records, the longest of " + std::to_string(made.longest_bytes) +
                             " bytes from byte " + std::to_string(made.longest_offset));
  }
  out << "check: this is the right answer for the generated file\n";
}

}  // namespace

int run_command(const std::vector<std::string_view>& arguments, std::ostream& out, std::ostream& errors) {
  options chosen;
  try {
    chosen = parse(arguments);
    if (chosen.wants_help) {
      out << usage;
    } else if (chosen.path) {
      std::ifstream file = open_file(*chosen.path);
      index_and_report(file, chosen, out, errors);
    } else {
      index_generated_file(chosen, out, errors);
    }
    return 0;
  } catch (const usage_error& failure) {
    errors << "csv_index: " << failure.what() << "\n\n" << usage;
    return 2;
  } catch (const std::exception& failure) {
    errors << "csv_index: " << (chosen.path ? "cannot index " + *chosen.path + ": " : "") << failure.what()
           << '\n';
    return 1;
  }
}

}  // namespace csv
