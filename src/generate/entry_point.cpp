#include "generate/entry_point.hpp"

#include <string>
#include <vector>

#include "compile/program.hpp"
#include "generate/op_definition.hpp"

namespace lanefold::runtime {
namespace {

constexpr std::size_t max_parameter_alignment = 16;

std::string launch_bounds(int resident_blocks) {
  return concatenate("__launch_bounds__(lanefold::detail::max_block_threads, ",
                     "lanefold::detail::possible_resident_blocks(", resident_blocks, ")) ");
}

void open_cuda_entry(source_writer& out, std::string_view attributes,
                     const std::vector<parameter>& parameters, int phase = 0) {
  std::vector<std::string> declarations{"const lanefold::detail::tiling tiles"};
  std::vector<const parameter*> over_aligned;
  for (const parameter& each : parameters) {
    if (each.alignment > max_parameter_alignment) {
      declarations.push_back(
          concatenate("lanefold::detail::parameter_bytes<", each.bytes, "> raw_", each.name));
      over_aligned.push_back(&each);
    } else if (each.bytes > largest_copied_state) {
      // With this qualifier, an op can point to its state without a copy for every thread.
      declarations.push_back(concatenate("const __grid_constant__ ", each.type, " ", each.name));
    } else {
      declarations.push_back(concatenate(each.type, " ", each.name));
    }
  }
  out.line("extern \"C\" __global__ ", attributes, "void ", entry_of_phase(phase), "(");
  out.line("    ", join(declarations, ",\n    "), ") {");
  out.line("  if (tiles.has_checks) lanefold::detail::verdict() = tiles.verdict;");
  for (const parameter* each : over_aligned) {
    out.line("  const auto ", each->name, " = lanefold::detail::read_bytes_as<", each->type, ">(&raw_",
             each->name, ");");
  }
}

void open_cpu_entry(source_writer& out, std::string_view first_parameters,
                    const std::vector<parameter>& parameters) {
  out.line("extern \"C\" __attribute__((visibility(\"default\"))) void ", entry_name, "(");
  out.line("    ", first_parameters, ",");
  out.line("    const void* const* parameters) {");
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    out.line("  const auto ", parameters[i].name, " = lanefold::detail::read_bytes_as<", parameters[i].type,
             ">(parameters[", i, "]);");
  }
}

void open_simulator_entry(source_writer& out, std::string_view second_parameter,
                          const std::vector<parameter>& parameters) {
  open_cpu_entry(out, concatenate("lanefold::detail::simulated_machine& machine, ", second_parameter),
                 parameters);
  out.line("  lanefold::detail::current_machine = &machine;");
}

void write_statements(source_writer& out, const entry_body& body) {
  for (const std::string& statement : body.statements()) out.line("  ", statement);
}

void write_host_entry(source_writer& out, const entry_body& body, const entry_work& work) {
  open_cpu_entry(out, "const lanefold::detail::host_call& call", body.parameters());
  out.line("  const lanefold::detail::heap_scope heap(call.heap);");
  write_statements(out, body);
  if (!work.checks.empty()) {
    out.line("  if (call.found != nullptr) return void(*call.found = lanefold::detail::inspect_on_host(",
             work.checks, ", call));");
  }
  for (const repeat_check& check : work.repeat_checks)
    out.line("  lanefold::detail::run_on_host(", check.job, ", call.with_count(", check.count, "));");
  out.line("  lanefold::detail::run_on_host(", work.job, ", call);");
  out.line("}");
}

void write_checks(source_writer& out, const entry_work& work) {
  if (!work.checks.empty())
    out.line("  if (tiles.is_check) return lanefold::detail::run_kernel(", work.checks, ", tiles);");
  int number = 0;
  for (const repeat_check& check : work.repeat_checks)
    out.line("  if (tiles.repeat_check == ", ++number, ") return lanefold::detail::run_kernel(", check.job,
             ", tiles);");
}

// `tiles` is an expression. The first phase runs the checks.
void finish_kernel(source_writer& out, const entry_body& body, const entry_work& work, int phase,
                   std::string_view tiles) {
  write_statements(out, body);
  if (phase == 0) write_checks(out, work);
  out.line("  lanefold::detail::run_kernel(", work.job, ", ", tiles, ");");
  out.line("}");
}

}  // namespace

void write_algorithm_entry(source_writer& out, backend_kind backend, const entry_body& body,
                           const entry_work& work) {
  out.line();
  switch (backend) {
    case backend_kind::cuda:
      for (int phase = 0; phase < std::ssize(work.resident_blocks); ++phase) {
        open_cuda_entry(out, launch_bounds(work.resident_blocks[phase]), body.parameters(), phase);
        const std::string in_phase = concatenate("lanefold::detail::tiling_in_phase<", phase, ">{tiles}");
        finish_kernel(out, body, work, phase, work.resident_blocks.size() > 1 ? in_phase : "tiles");
      }
      break;
    case backend_kind::host:
      write_host_entry(out, body, work);
      break;
    case backend_kind::simulator:
      open_simulator_entry(out, "const lanefold::detail::tiling& tiles", body.parameters());
      out.line("  lanefold::detail::verdict() = tiles.verdict;");
      finish_kernel(out, body, work, 0, "tiles");
      break;
  }
}

void write_kernel_entry(source_writer& out, backend_kind backend, const entry_body& body) {
  out.line();
  if (backend == backend_kind::cuda) {
    open_cuda_entry(out, "", body.parameters());
    out.line("  const int64_t count = tiles.item_count;");
  } else {
    open_simulator_entry(out, "const int64_t count, const unsigned* grid, const unsigned* block",
                         body.parameters());
    out.line("  lanefold::detail::set_launch_shape(grid, block);");
  }
  write_statements(out, body);
  out.line("}");
}

}  // namespace lanefold::runtime
