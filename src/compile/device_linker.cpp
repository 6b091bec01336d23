#include "compile/device_linker.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "compile/log.hpp"
#include "compile/nvjitlink_library.hpp"
#include "compile/nvrtc_compiler.hpp"
#include "compile/nvrtc_library.hpp"
#include "compile/resource_report.hpp"
#include "compile/signature_check.hpp"
#include "compile/symbols.hpp"
#include "describe/binary_formats.hpp"
#include "refuse.hpp"
#include "text.hpp"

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
  link_run(const nvjitlink_library& api, const std::vector<std::string>& options, const input_list& inputs)
      : api_(api), link_(api) {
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

  // Some errors show in the log alone. `given` is the code as the user gave it.
  void require_success(const std::vector<link_input>& given) const {
    const std::string log = errors();
    if (is_complete_ && !contains(log, "error ")) return;
    const std::optional<std::string> faults = symbol_faults_in(log);

    // LTO-IR states no length, and what its reader says of a cut depends on where the cut falls.
    std::vector<std::string> suspects;
    for (const link_input& input : given) {
      if (input.kind == code_kind::lto_ir) suspects.push_back('"' + input.name + '"');
    }
    if (!faults && !suspects.empty() && (contains(log, "NVVM_ERROR") || contains(log, ": parse "))) {
      refuse("the LTO-IR of ", join(suspects, " or "), " is truncated, damaged or unsuitable:\n",
             readable_log(log));
    }
    fail_to_link(faults.value_or(readable_log(log)));
  }

  [[nodiscard]] std::string errors() const { return text(api_.error_log_size, api_.error_log); }
  [[nodiscard]] std::string report() const { return text(api_.info_log_size, api_.info_log); }
  [[nodiscard]] std::string ptx() const { return text(api_.ptx_size, api_.ptx); }
  [[nodiscard]] std::string cubin() const { return bytes(api_.cubin_size, api_.cubin); }

 private:
  struct owned_handle {
    explicit owned_handle(const nvjitlink_library& linker) : api(linker) {}
    owned_handle(const owned_handle&) = delete;
    owned_handle& operator=(const owned_handle&) = delete;
    ~owned_handle() {
      if (handle != nullptr) api.destroy(&handle);
    }

    const nvjitlink_library& api;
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

  const nvjitlink_library& api_;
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

bool may_hold_lto_ir(const link_input& input) {
  return input.kind != code_kind::source && input.kind != code_kind::ptx && input.kind != code_kind::cubin;
}

class device_linker {
 public:
  explicit device_linker(const program& input) : input_(input) {}

  binary run() && {
    check_inputs();
    output_.ptx = add_source("generated", input_.source);
    require_entry(output_.ptx, output_.log);
    for (const link_input& each : input_.links) add(each);
    check_signatures(input_, [&](const std::string& source) { return diagnose_unit(input_, source); });

    // Even a plan that will be PTX is linked to machine code, since only that finds undefined symbols.
    link_to_cubin(optimised_);
    if (std::ranges::any_of(input_.links, may_hold_lto_ir)) check_lto_ir_symbols();
    if (is_debug()) link_to_cubin(separate_);
    if (can_inline_all()) link_to_ptx();
    if (input_.arch.is_virtual) output_.cubin.clear();
    return std::move(output_);
  }

 private:
  [[nodiscard]] bool is_debug() const { return input_.debug == debug_level::full; }

  [[nodiscard]] bool can_inline_all() const {
    return std::ranges::all_of(input_.links,
                               [&](const link_input& each) { return can_inline(each.kind, input_.debug); });
  }

  void check_inputs() const {
    for (const link_input& each : input_.links) {
      if (each.kind != code_kind::source) check_architecture(each, input_.arch);
    }
    if (input_.arch.is_virtual && !can_inline_all()) {
      fail(error_code::unsupported, "a plan for ", input_.arch.name(),
           " can link only source and LTO-IR, and not in a debug build: name an sm_ architecture");
    }
    nvjitlink(compiler_);  // Its absence is better found before the compiles than after.
  }

  const link_input& keep(code_kind kind, const std::string& name, std::string bytes) {
    return compiled_.emplace_back(link_input{.kind = kind, .name = name, .bytes = std::move(bytes)});
  }

  void add(const link_input& code) {
    if (code.kind == code_kind::source) {
      add_source(code.name, code.bytes);
      return;
    }
    if (code.kind == code_kind::ptx) {
      symbols_.add_ptx(code.name, code.bytes);
    } else if (code.kind != code_kind::lto_ir) {
      symbols_.add_cubin(code.name, unpacked(code));
    }
    separate_.push_back(&code);
    optimised_.push_back(&code);
  }

  // A relocatable link of machine code alone unpacks it, and keeps all its symbols. CUDA 12 has no such link,
  // and a symbol that is defined twice can crash its nvJitLink, so there only a bare cubin will do.
  std::string unpacked(const link_input& code) {
    if (compiler_.version >= 1300) return link({&code}, {"-r"}).cubin();
    if (code.kind == code_kind::cubin) return code.bytes;
    fail(error_code::unsupported, "the linked code \"", code.name, "\" is ", describe_kind(code.kind),
         ", which needs CUDA 13. With CUDA 12, link source, LTO-IR, PTX or a cubin");
  }

  // Returns the source's PTX.
  std::string add_source(const std::string& name, const std::string& source) {
    compiled_unit plain = compile_unit(input_, source, unit_form::relocatable_ptx);
    output_.log += plain.log;
    symbols_.add_ptx(name, plain.code);
    separate_.push_back(&keep(code_kind::ptx, name, plain.code));
    optimised_.push_back(
        &keep(code_kind::lto_ir, name, compile_unit(input_, source, unit_form::lto_ir).code));
    return std::move(plain.code);
  }

  // Any input may hide LTO-IR, which needs -lto, which in turn needs some LTO-IR.
  link_run link(input_list inputs, std::vector<std::string> options, bool is_virtual = false) {
    if (std::ranges::count(inputs, code_kind::lto_ir, &link_input::kind) == 0)
      inputs.push_back(&empty_unit());
    architecture arch = input_.arch;
    arch.is_virtual = is_virtual;
    options.insert(options.end(), {"-arch=" + arch.name(), "-lto"});
    if (compiler_.version >= 1209) options.emplace_back("-no-cache");  // Its cache would start the driver.
    if (input_.debug == debug_level::lines) options.emplace_back("-lineinfo");
    if (is_debug()) options.emplace_back("-g");
    // Registers are allotted here, not by NVRTC.
    for (const std::string& option : input_.options) {
      if (option.starts_with("-maxrregcount=")) options.push_back(option);
      if (option.starts_with("--maxrregcount=")) options.push_back(option.substr(1));
    }
    return {nvjitlink(compiler_), options, inputs};
  }

  const link_input& empty_unit() {
    if (empty_unit_ == nullptr) {
      empty_unit_ = &keep(code_kind::lto_ir, "empty", compile_unit(input_, "", unit_form::lto_ir).code);
    }
    return *empty_unit_;
  }

  // LTO-IR does not show its symbols, and LTO inlines a call with the wrong signature without a word. A trial
  // link that keeps the source out of LTO finds that.
  void check_lto_ir_symbols() {
    if (const auto faults = symbol_faults_in(link(separate_, {"-Xptxas=-O0"}).errors())) {
      fail_to_link(*faults);
    }
  }

  void link_to_ptx() {
    const link_run linked = link(optimised_, {"-ptx"}, input_.arch.is_virtual);
    linked.require_success(input_.links);
    output_.linked_ptx = linked.ptx();
  }

  void link_to_cubin(const input_list& inputs) {
    const link_run linked = link(inputs, {"-Xptxas=-v", "-verbose"});
    linked.require_success(input_.links);
    output_.cubin = linked.cubin();
    output_.resources = read_resource_report(linked.report()).resources;
  }

  const program& input_;
  const nvrtc_library& compiler_ = nvrtc(input_.arch);
  symbol_table symbols_;
  const link_input* empty_unit_ = nullptr;
  std::deque<link_input> compiled_;
  input_list separate_;   // Source as PTX.
  input_list optimised_;  // Source as LTO-IR.
  binary output_;
};

}  // namespace

binary compile_and_link(const program& input) { return device_linker(input).run(); }

}  // namespace lanefold::runtime
