#include "compile/host_compiler.hpp"

#include "compile/embedded_headers.hpp"
#include "compile/log.hpp"
#include "refuse.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace lanefold::runtime {
namespace {

std::vector<std::string> options_for(backend_kind backend) {
  std::vector<std::string> options{
      "-std=c++20",
      "-shared",
      "-fPIC",
      "-fvisibility=hidden",  // Two plans may define one name differently.
      "-fno-math-errno",
      "-ffp-contract=off",  // Or the bits of a result would depend on which loop, vector or tail, made it.
      "-Werror=return-type",
      "-fdiagnostics-color=never",
      "-pipe",
  };
  if (backend == backend_kind::simulator) {
    options.insert(options.end(), {"-O1", "-g"});
    return options;
  }
  options.emplace_back("-O3");
#if defined(__x86_64__)
  options.emplace_back("-march=native");
#endif
  return options;
}

// The folder is gone by the time anyone reads the log.
std::string without_folder(const std::string& log, const std::filesystem::path& folder) {
  const std::string prefix = folder / "";
  std::string result;
  std::size_t start = 0;
  for (std::size_t found = log.find(prefix); found != std::string::npos; found = log.find(prefix, start)) {
    result.append(log, start, found - start);
    start = found + prefix.size();
  }
  return result.append(log, start);
}

shared_library load(const std::filesystem::path& path) {
  std::string failure;
  std::optional<shared_library> library = shared_library::open(path, failure);
  if (!library) fail(error_code::link_failed, "the compiled code does not load:", failure);
  if (library->find<void()>(entry_name) == nullptr) {
    fail(error_code::compile_failed, "the host compiler made no entry point: check the options and macros");
  }
  return std::move(*library);
}

}  // namespace

std::filesystem::path find_host_compiler() {
  const std::string name = environment_variable("LANEFOLD_CXX").value_or("c++");
  if (auto path = find_program(name)) return std::move(*path);
  fail(error_code::unavailable, "the host C++ compiler \"", name,
       "\" was not found: install g++ or clang++, or set LANEFOLD_CXX to one");
}

binary compile_for_host(const program& input) {
  const temporary_folder folder;
  const std::filesystem::path headers = folder.path() / "include";
  const std::filesystem::path source = folder.path() / "generated.cpp";
  const std::filesystem::path library = folder.path() / "plan.so";
  const std::filesystem::path log = folder.path() / "log";
  for (const embedded_header& header : embedded_headers()) write_file(headers / header.name, header.text);
  write_file(source, input.source);

  std::vector<std::string> command = options_for(input.backend);
  command.insert(command.begin(), find_host_compiler());
  command.insert(command.end(), {"-I", headers, source, "-o", library});
  command.insert(command.end(), input.options.begin(), input.options.end());  // Last, so that they win.
  const bool succeeded = run_program(command, log);

  binary output;
  output.log = readable_log(without_folder(read_file(log).value_or(""), folder.path()));
  if (!succeeded || !std::filesystem::exists(library)) {
    if (output.log.empty()) {
      fail(error_code::unavailable, "the host C++ compiler ", command.front(),
           " made nothing and said nothing");
    }
    fail(error_code::compile_failed, "the source does not compile:\n", output.log);
  }
  output.library = load(library);
  return output;
}

}  // namespace lanefold::runtime
