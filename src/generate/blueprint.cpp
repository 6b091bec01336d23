#include "generate/blueprint.hpp"

#include <algorithm>
#include <vector>

#include "compile/program.hpp"
#include "describe/source_text.hpp"
#include "generate/op_definition.hpp"

namespace lanefold::runtime {
namespace {

constexpr std::size_t max_parameter_alignment = 16;

std::vector<std::string_view> user_texts(const target& where, const entry_body& body) {
  std::vector<std::string_view> texts{where.prelude};
  for (const op* function : body.source_ops()) texts.insert(texts.end(), {function->source, function->entry});
  return texts;
}

// Source may name a struct that no operand holds. The builder's other structs stay out, so that they
// cannot make equal plans differ.
void define_mentioned_structs(const type_table& table, const std::vector<std::string_view>& texts,
                              type_definitions& definitions) {
  for (const type& candidate : table.all()) {
    const auto mentions_it = [&](std::string_view text) { return mentions(text, candidate.name); };
    if (candidate.kind == type_kind::named_struct && std::ranges::any_of(texts, mentions_it)) {
      definitions.spell(candidate);
    }
  }
}

void write_includes(source_writer& out, backend_kind backend, const entry_body& body,
                    std::string_view algorithm) {
  out.line("#define LANEFOLD_JIT");
  out.line("#include <lanefold/algorithms/", algorithm,
           backend == backend_kind::host ? "/host.hpp>" : "/kernel.hpp>");
  for (const std::string& header : body.headers()) out.line("#include <lanefold/", header, ">");
  out.line("#include <generate/entry_support.hpp>");
  out.line("#include <generate/op_vocabulary.hpp>");
}

void open_cuda_entry(source_writer& out, const std::vector<parameter>& parameters) {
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
  out.line("extern \"C\" __global__ __launch_bounds__(lanefold::detail::max_block_threads) void ", entry_name,
           "(");
  out.line("    ", join(declarations, ",\n    "), ") {");
  for (const parameter* each : over_aligned) {
    out.line("  const auto ", each->name, " = lanefold::detail::read_parameter<", each->type, ">(&raw_",
             each->name, ");");
  }
}

// The launchers declare these two signatures too.
void open_cpu_entry(source_writer& out, backend_kind backend, const std::vector<parameter>& parameters) {
  out.line("extern \"C\" __attribute__((visibility(\"default\"))) void ", entry_name, "(");
  if (backend == backend_kind::host) {
    out.line("    const lanefold::detail::host_call& call, const void* const* parameters) {");
  } else {
    out.line("    lanefold::detail::simulated_machine& machine, const lanefold::detail::tiling& tiles,");
    out.line("    const void* const* parameters) {");
    out.line("  lanefold::detail::current_machine = &machine;");
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    out.line("  const auto ", parameters[i].name, " = lanefold::detail::read_parameter<", parameters[i].type,
             ">(parameters[", i, "]);");
  }
}

void write_entry(source_writer& out, backend_kind backend, const entry_body& body, const std::string& job) {
  out.line();
  if (backend == backend_kind::cuda) {
    open_cuda_entry(out, body.parameters());
  } else {
    open_cpu_entry(out, backend, body.parameters());
  }
  for (const std::string& statement : body.statements()) out.line("  ", statement);
  if (backend == backend_kind::host) {
    out.line("  lanefold::detail::run_on_host(", job, ", call);");
  } else {
    out.line("  lanefold::detail::run_kernel(", job, ", tiles);");
  }
  out.line("}");
}

}  // namespace

blueprint write_blueprint(builder& pieces, entry_body& body, const conversions& rules,
                          const job_recipe& recipe) {
  const target& where = pieces.target();
  const std::vector<std::string_view> texts = user_texts(where, body);
  define_mentioned_structs(pieces.types(), texts, body.types());

  source_writer out;
  write_includes(out, where.backend, body, recipe.algorithm);
  body.types().write(out, rules.zip_items());
  out.user_text(where.prelude, "prelude");
  std::size_t op_number = 0;
  for (const op* function : body.source_ops()) write_op(out, *function, ++op_number, body.types());
  write_entry(out, where.backend, body, recipe.job);

  std::string user_includes;
  for (const std::string_view text : texts) {
    if (const std::size_t length = include_section_length(text); length > 0) {
      user_includes.append(text.substr(0, length)).append("\n");
    }
  }
  return {.source = out.text(),
          .user_includes = std::move(user_includes),
          .signature = body.signature(),
          .scheduler = recipe.scheduler};
}

}  // namespace lanefold::runtime
