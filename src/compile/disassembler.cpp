#include "compile/disassembler.hpp"

#include "compile/log.hpp"
#include "compile/toolkit.hpp"
#include "refuse.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace lanefold::runtime {
namespace {

std::vector<std::string> candidate_programs() {
  if (const auto chosen = environment_variable("LANEFOLD_NVDISASM")) return {*chosen};
  std::vector<std::string> programs{"nvdisasm"};
  for (const std::filesystem::path& toolkit : toolkit_folders()) programs.push_back(toolkit / "bin/nvdisasm");
  return programs;
}

}  // namespace

std::filesystem::path find_nvdisasm() {
  for (const std::string& candidate : candidate_programs()) {
    if (auto path = find_program(candidate)) return std::move(*path);
  }
  fail(error_code::unavailable,
       "nvdisasm, which shows SASS, was not found: install it, or set LANEFOLD_NVDISASM to its path");
}

std::string disassemble(std::string_view cubin) {
  const std::filesystem::path program = find_nvdisasm();
  const temporary_folder folder;
  const std::filesystem::path input = folder.path() / "plan.cubin";
  const std::filesystem::path output = folder.path() / "plan.sass";
  write_file(input, cubin);

  const bool succeeded = run_program({program, "--print-code", "--print-line-info", input}, output);
  std::string text = read_file(output).value_or("");
  if (!succeeded || text.empty()) {
    fail(error_code::unavailable, "nvdisasm, at ", program, ", cannot read this machine code:\n",
         readable_log(text));
  }
  return text;
}

}  // namespace lanefold::runtime
