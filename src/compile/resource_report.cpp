#include "compile/resource_report.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "text.hpp"

namespace lanefold::runtime {
namespace {

// 12 from "Used 12 registers" and " registers". Zero if the line has no such unit.
std::uint32_t number_before(std::string_view line, std::string_view unit) {
  const std::size_t end = line.find(unit);
  if (end == std::string_view::npos) return 0;
  const std::string_view head = line.substr(0, end);
  const std::string_view digits = head.substr(head.find_last_not_of("0123456789") + 1);
  std::uint32_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

void add_line(kernel_resources& total, std::string_view line) {
  total.registers = std::max(total.registers, number_before(line, " registers"));
  for (const char* unit : {" bytes stack frame", " bytes cumulative stack", " stack,"}) {
    total.local_bytes = std::max(total.local_bytes, number_before(line, unit));
  }
  total.spill_store_bytes += number_before(line, " bytes spill stores");
  total.spill_load_bytes += number_before(line, " bytes spill loads");
  // The linker's figure would include what the driver reserves.
  if (line.starts_with("ptxas")) total.shared_bytes += number_before(line, " bytes smem");
}

}  // namespace

resource_report read_resource_report(std::string_view log) {
  resource_report report;
  bool is_about_entry = true;
  std::istringstream lines{std::string(log)};
  for (std::string line; std::getline(lines, line);) {
    const bool is_report =
        line.starts_with("ptxas info") || line.starts_with("info ") || line.ends_with(" bytes spill loads");
    if (!is_report) {
      report.other_lines.append(line).append("\n");
      continue;
    }
    if (contains(line, "entry function '") || contains(line, "properties for '")) {
      is_about_entry = contains(line, concatenate("'", entry_name));
    }
    if (is_about_entry) add_line(report.resources, line);
  }
  return report;
}

}  // namespace lanefold::runtime
