#include "compile/device_linker.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <set>
#include <sstream>

#include "compile/log.hpp"
#include "compile/nvjitlink_library.hpp"
#include "compile/nvrtc_compiler.hpp"
#include "compile/nvrtc_library.hpp"
#include "compile/resource_report.hpp"
#include "describe/binary_formats.hpp"
#include "describe/source_text.hpp"
#include "generate/source_writer.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using input_list = std::vector<const link_input*>;

nvjitlink_library::input_type input_type_of(code_kind kind) {
  switch (kind) {
    case code_kind::ptx:
      return nvjitlink_library::ptx_input;
    case code_kind::cubin:
      return nvjitlink_library::cubin_input;
    case code_kind::fatbin:
      return nvjitlink_library::fatbin_input;
    case code_kind::object:
      return nvjitlink_library::object_input;
    case code_kind::archive:
      return nvjitlink_library::archive_input;
    case code_kind::lto_ir:
      return nvjitlink_library::lto_ir_input;
    case code_kind::source:
      break;
  }
  fail(error_code::internal, "source reached the linker uncompiled");
}

// One run of the linker.
class link_run {
 public:
  link_run(const std::vector<std::string>& options, const input_list& inputs) {
    std::vector<const char*> arguments;
    arguments.reserve(options.size());
    for (const std::string& option : options) arguments.push_back(option.c_str());
    const auto outcome =
        api_.create(&link_.handle, static_cast<std::uint32_t>(arguments.size()), arguments.data());
    if (outcome != nvjitlink_library::success) {
      fail(error_code::link_failed, "nvJitLink refuses the options ", join(options, " "));
    }
    for (const link_input* input : inputs) add(*input);
    is_complete_ = api_.complete(link_.handle) == nvjitlink_library::success;
  }

  // Some errors show in the log alone.
  void require_success() const {
    const std::string log = errors();
    if (is_complete_ && !contains(log, "error ")) return;
    if (contains(log, ": parse ")) refuse("linked LTO-IR is truncated or damaged:\n", readable_log(log));
    fail(error_code::link_failed, "the code does not link:\n", readable_log(log));
  }

  [[nodiscard]] std::string errors() const { return text(api_.error_log_size, api_.error_log); }
  [[nodiscard]] std::string report() const { return text(api_.info_log_size, api_.info_log); }
  [[nodiscard]] std::string ptx() const { return text(api_.ptx_size, api_.ptx); }
  [[nodiscard]] std::string cubin() const { return bytes(api_.cubin_size, api_.cubin); }

 private:
  struct owned_handle {
    owned_handle() = default;
    owned_handle(const owned_handle&) = delete;
    owned_handle& operator=(const owned_handle&) = delete;
    ~owned_handle() {
      if (handle != nullptr) nvjitlink().destroy(&handle);
    }

    nvjitlink_library::handle handle = nullptr;
  };

  // A string ends in the NUL that PTX needs.
  void add(const link_input& input) const {
    const auto outcome = api_.add_data(link_.handle, input_type_of(input.kind), input.bytes.c_str(),
                                       input.bytes.size(), input.name.c_str());
    if (outcome == nvjitlink_library::success) return;
    const std::string log = readable_log(errors());
    const bool is_too_new = contains(log, "Unsupported .version") || contains(log, "newer");
    fail(is_too_new ? error_code::incompatible : error_code::invalid,
         "nvJitLink cannot read the linked code \"", input.name, "\" as ", describe_kind(input.kind), ":\n",
         log);
  }

  std::string bytes(nvjitlink_library::size_getter* get_size,
                    nvjitlink_library::bytes_getter* get_bytes) const {
    std::size_t size = 0;
    if (get_size(link_.handle, &size) != nvjitlink_library::success || size == 0) return {};
    std::string result(size, '\0');
    if (get_bytes(link_.handle, result.data()) != nvjitlink_library::success) return {};
    return result;
  }

  std::string text(nvjitlink_library::size_getter* get_size,
                   nvjitlink_library::bytes_getter* get_bytes) const {
    std::string result = bytes(get_size, get_bytes);
    result.erase(result.find_last_not_of('\0') + 1);
    return result;
  }

  const nvjitlink_library& api_ = nvjitlink();
  owned_handle link_;
  bool is_complete_ = false;
};

// nvJitLink would say only "bad input".
void check_architecture(const link_input& input, const architecture& wanted) {
  const std::vector<architecture> held = check_format(input.kind, input.name, input.bytes);
  const auto suits = [&](const architecture& arch) { return arch.runs_on(wanted.number); };
  if (held.empty() || std::ranges::any_of(held, suits)) return;
  std::set<std::string> names;
  for (const architecture& arch : held) names.insert(arch.name());
  fail(error_code::incompatible, "the linked code \"", input.name, "\" is for the architecture ", join(names),
       ", but the plan is for ", wanted.name());
}

// The linker's complaints about symbols, in plain words. The files that it names for them are not reliable.
std::string symbol_faults(const std::string& log) {
  std::set<std::string> faults;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t quote = line.find(" '");
    if (quote == std::string::npos) continue;
    const std::size_t start = quote + 2;
    const std::string symbol = demangled(line.substr(start, line.find('\'', start) - start));
    if (contains(line, "Undefined reference")) {
      faults.insert(symbol + undefined_symbol_advice);
    } else if (contains(line, "Multiple definition") || contains(line, "multiply defined")) {
      faults.insert(symbol + duplicate_symbol_advice);
    } else if (contains(line, "doesn't match")) {
      faults.insert(symbol + wrong_signature_advice);
    }
  }
  return join(faults, "\n");
}

class device_linker {
 public:
  explicit device_linker(const program& input) : input_(input) {}

  binary run() && {
    check_inputs();
    output_.ptx = add_source("generated", input_.source);
    require_entry(output_.ptx, output_.log);
    for (const link_input& each : input_.links) {
      if (each.kind == code_kind::source) {
        add_source(each.name, each.bytes);
      } else {
        separate_.push_back(&each);
        optimised_.push_back(&each);
      }
    }
    // Unless it is doing LTO, nvJitLink prints some of its errors instead of logging them.
    separate_.push_back(&keep(code_kind::lto_ir, "empty", compile_unit(input_, "", unit_form::lto_ir).code));

    // One at a time: a link that fails can leave state behind that another thread's link would trip over.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    check_symbols();
    if (can_inline_all()) link_to_ptx();
    if (!input_.arch.is_virtual) link_to_cubin();
    return std::move(output_);
  }

 private:
  [[nodiscard]] bool is_debug() const { return input_.debug == debug_level::full; }

  [[nodiscard]] bool can_inline_all() const {
    const auto can_inline = [](const link_input& each) {
      return each.kind == code_kind::source || each.kind == code_kind::lto_ir;
    };
    return !is_debug() && std::ranges::all_of(input_.links, can_inline);
  }

  void check_inputs() const {
    for (const link_input& each : input_.links) {
      if (each.kind != code_kind::source) check_architecture(each, input_.arch);
    }
    if (input_.arch.is_virtual && !can_inline_all()) {
      fail(error_code::unsupported, "a plan for ", input_.arch.name(),
           " can link only source and LTO-IR, and not in a debug build: name an sm_ architecture");
    }
    nvjitlink();  // Its absence is better found before the compiles than after.
  }

  const link_input& keep(code_kind kind, const std::string& name, std::string bytes) {
    return compiled_.emplace_back(link_input{.kind = kind, .name = name, .bytes = std::move(bytes)});
  }

  // Returns the source's PTX.
  std::string add_source(const std::string& name, const std::string& source) {
    compiled_unit plain = compile_unit(input_, source, unit_form::relocatable_ptx);
    output_.log += plain.log;
    separate_.push_back(&keep(code_kind::ptx, name, plain.code));
    if (!is_debug()) {
      optimised_.push_back(
          &keep(code_kind::lto_ir, name, compile_unit(input_, source, unit_form::lto_ir).code));
    }
    return std::move(plain.code);
  }

  [[nodiscard]] std::vector<std::string> options_with(std::vector<std::string> options,
                                                      bool is_virtual) const {
    architecture arch = input_.arch;
    arch.is_virtual = is_virtual;
    options.insert(options.end(), {"-arch=" + arch.name(), "-lto"});
    if (nvrtc().version >= 1209) options.emplace_back("-no-cache");  // Its cache would start the driver.
    if (input_.debug == debug_level::lines) options.emplace_back("-lineinfo");
    if (is_debug()) options.emplace_back("-g");
    return options;
  }

  // LTO inlines a call with the wrong signature, and lets one definition hide another, without a word. A
  // trial link that keeps the units apart finds both.
  void check_symbols() const {
    const link_run trial(options_with({"-Xptxas=-O0"}, false), separate_);
    const std::string faults = symbol_faults(trial.errors());
    if (faults.empty()) return;
    if (contains(trial.errors(), ": parse ")) trial.require_success();
    fail(error_code::link_failed, "the code does not link:\n", readable_log(faults));
  }

  void link_to_ptx() {
    const link_run linked(options_with({"-ptx"}, input_.arch.is_virtual), optimised_);
    linked.require_success();
    output_.linked_ptx = linked.ptx();
  }

  void link_to_cubin() {
    const link_run linked(options_with({"-Xptxas=-v", "-verbose"}, false),
                          is_debug() ? separate_ : optimised_);
    linked.require_success();
    output_.cubin = linked.cubin();
    output_.resources = read_resource_report(linked.report()).resources;
  }

  const program& input_;
  std::deque<link_input> compiled_;
  input_list separate_;   // Source as PTX.
  input_list optimised_;  // Source as LTO-IR.
  binary output_;
};

}  // namespace

binary compile_and_link(const program& input) { return device_linker(input).run(); }

}  // namespace lanefold::runtime
