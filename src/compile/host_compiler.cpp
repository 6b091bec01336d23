#include "compile/host_compiler.hpp"

#include <algorithm>
#include <iterator>

#include "compile/embedded_headers.hpp"
#include "compile/log.hpp"
#include "compile/signature_check.hpp"
#include "compile/toolkit.hpp"
#include "refuse.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/process.hpp"
#include "text.hpp"

namespace lanefold::runtime {
namespace {

// Its name says nothing: `c++` may be a copy of any compiler, or a wrapper. Others define __GNUC__ as well.
bool is_gcc(const std::filesystem::path& compiler) {
  const temporary_folder folder;
  const std::filesystem::path listing = folder.path() / "macros";
  run_program({compiler, "-dM", "-E", "-x", "c++", "/dev/null"}, listing);
  const std::string macros = read_file(listing).value_or("");
  const auto defines = [&](const std::string& name) { return contains(macros, "#define " + name + " "); };
  return defines("__GNUC__") && !defines("__clang__") && !defines("__EDG__");
}

std::vector<std::string> optimisation_options(const program& input) {
  if (input.debug == debug_level::full) return {"-O0", "-g"};
  if (input.backend == backend_kind::simulator) return {"-O1", "-g"};
  std::vector<std::string> options{"-O3"};
  if (input.debug == debug_level::lines) options.emplace_back("-g1");
#if defined(__x86_64__)
  options.emplace_back("-march=native");
#endif
  return options;
}

std::vector<std::string> options_for(const program& input, bool is_for_gcc) {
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
      "-Wl,-Bsymbolic",  // A plan's own definitions win over the program's.
  };
  std::ranges::copy(optimisation_options(input), std::back_inserter(options));
  if (is_for_gcc) {
    // The loader would merge the static variables of like-named inline functions across plans.
    options.emplace_back("-fno-gnu-unique");
    if (!input.links.empty()) options.insert(options.end(), {"-flto", "-Werror=lto-type-mismatch"});
  }
  if (input.user_includes.empty()) {
    // libstdc++'s <cmath> ends in the special functions, which a GPU lacks and which take a third of a build.
    options.emplace_back("-D_GLIBCXX_BITS_SPECFUN_H");
  } else {
    for (const auto& folder : toolkit_include_folders({}))
      options.insert(options.end(), {"-idirafter", folder});
  }
  return options;
}

// `command` is the compiler, with the options that come before the user's.
std::string diagnose(std::vector<std::string> command, const program& input, const std::string& text) {
  const temporary_folder folder;
  const std::filesystem::path source = folder.path() / "probe.cpp";
  const std::filesystem::path log = folder.path() / "log";
  write_file(source, text);
  command.insert(command.end(), {"-fsyntax-only", "-ferror-limit=0", source});
  command.insert(command.end(), input.options.begin(), input.options.end());
  run_program(std::move(command), log);
  return read_file(log).value_or("");
}

[[noreturn]] void fail_to_load(const std::string& reason) {
  constexpr std::string_view undefined = "undefined symbol: ";
  if (const std::size_t found = reason.find(undefined); found != std::string::npos) {
    fail_to_link(demangled(reason.substr(found + undefined.size())), undefined_symbol_advice);
  }
  fail(error_code::link_failed, "the compiled code does not load:", reason);
}

[[noreturn]] void fail_to_compile(const std::string& log) {
  if (contains(log, "multiple definition")) {
    fail(error_code::link_failed, "the code does not link: a symbol", duplicate_symbol_advice, "\n", log);
  }
  if (contains(log, "lto-type-mismatch")) {
    fail(error_code::link_failed, "the code does not link: a symbol", wrong_signature_advice, "\n", log);
  }
  fail(error_code::compile_failed, "the source does not compile:\n", log);
}

shared_library load(const std::filesystem::path& path) {
  std::string failure;
  std::optional<shared_library> library = shared_library::open(path, failure);
  if (!library) fail_to_load(without_folder(failure, path.parent_path()));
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

  const std::filesystem::path compiler = find_host_compiler();
  const bool is_for_gcc = is_gcc(compiler);
  std::vector<std::string> start = options_for(input, is_for_gcc);
  start.insert(start.begin(), compiler);
  start.insert(start.end(), {"-I", headers});

  std::vector<std::string> command = start;
  command.insert(command.end(), {source, "-o", library});
  for (std::size_t i = 0; i < input.links.size(); ++i) {
    command.push_back(folder.path() / ("linked_" + std::to_string(i + 1) + ".cpp"));
    write_file(command.back(), input.links[i].bytes);
  }
  command.insert(command.end(), input.options.begin(), input.options.end());  // Last, so that they win.
  const bool succeeded = run_program(command, log);

  binary output;
  output.log = readable_log(without_folder(read_file(log).value_or(""), folder.path()));
  if (!succeeded || !std::filesystem::exists(library)) {
    if (output.log.empty()) {
      fail(error_code::unavailable, "the host C++ compiler ", command.front(),
           " made nothing and said nothing");
    }
    fail_to_compile(output.log);
  }
  // GCC has compared them as it linked.
  if (!is_for_gcc) {
    check_signatures(input, [&](const std::string& text) { return diagnose(start, input, text); });
  }
  output.library = load(library);
  output.library_image = read_file(library).value_or("");
  return output;
}

shared_library load_host_library(std::string_view image) {
  const temporary_folder folder;
  const std::filesystem::path library = folder.path() / "plan.so";
  write_file(library, image);
  return load(library);
}

}  // namespace lanefold::runtime
