#include "generate/op_definition.hpp"

#include <algorithm>
#include <set>
#include <sstream>
#include <string_view>

#include "describe/identifier.hpp"
#include "describe/source_text.hpp"

namespace lanefold::runtime {
namespace {

std::string namespace_name(std::size_t number) { return concatenate("lanefold_op_", number); }

std::set<std::string> macros_defined_in(const std::string& source) {
  constexpr std::string_view define = "define";
  std::set<std::string> names;
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    if (directive_of(line) != define) continue;
    const std::string_view rest = std::string_view(line).substr(line.find(define) + define.size());
    const auto start = std::ranges::find_if(rest, is_identifier_character);
    const auto end = std::find_if_not(start, rest.end(), is_identifier_character);
    if (start != end) names.emplace(start, end);
  }
  return names;
}

std::string file_name(const op& body, std::size_t number, std::string_view part) {
  return body.is_kernel_body ? concatenate("kernel_", part) : concatenate("op_", number, "_", part);
}

void write_callee(source_writer& out, const callee& called, const used_code& used, type_definitions& types) {
  const op& function = *called.function;
  std::string state_parameter;
  std::string functor;
  if (function.built_in != nullptr) {
    functor = concatenate("lanefold::", function.built_in->name, "{}");
  } else if (function.state == nullptr) {
    functor = functor_name(used.number_of(function)) + "{}";
  } else {
    state_parameter = types.spell(*function.state) + " const& lanefold_state, ";
    functor = concatenate(functor_name(used.number_of(function)), "{",
                          holds_state_by_address(function) ? "&" : "", "lanefold_state}");
  }
  out.line("template <class... lanefold_types>");
  out.line("LANEFOLD_DEVICE auto ", called.name, "(", state_parameter,
           "lanefold_types... lanefold_arguments) {");
  out.line("  return ", functor, "(lanefold_arguments...);");
  out.line("}");
}

// The call shares the entry's line, so that wrong arguments are reported there.
void write_functor(source_writer& out, const op& function, std::size_t number, type_definitions& types) {
  const std::string result = function.result != nullptr ? types.spell(*function.result) : "void";
  std::string arguments = "lanefold_arguments...";
  out.line("struct lanefold_functor {");
  if (function.state != nullptr) {
    const bool by_address = holds_state_by_address(function);
    out.line("  ", types.spell(*function.state), by_address ? " const*" : "", " lanefold_state;");
    arguments = concatenate(by_address ? "*" : "", "lanefold_state, ", arguments);
  }
  out.line("  template <class... lanefold_types>");
  out.line("  LANEFOLD_DEVICE ", result, " operator()(lanefold_types... lanefold_arguments) const {");
  std::string call = concatenate("(", function.entry, ")(", arguments, ")");
  if (function.result != nullptr) {
    call = concatenate("return lanefold::detail::to_declared_result<", result, ">(", call, ")");
  }
  out.user_text(call + ";", file_name(function, number, "entry"));
  out.line("  }");
  out.line("};");
}

}  // namespace

std::string functor_name(std::size_t number) { return namespace_name(number) + "::lanefold_functor"; }

bool holds_state_by_address(const op& function) {
  return function.state != nullptr && function.state->bytes > largest_copied_state;
}

void write_op(source_writer& out, const op& function, const used_code& used, type_definitions& types) {
  const op& body = used.body_of(function);
  const std::size_t number = used.number_of(function);
  const std::string file = body.name.empty() ? file_name(body, number, "source") : body.name;
  const std::string_view source = body.source;
  const std::string_view includes = source.substr(0, include_section_length(source));
  const auto include_lines = static_cast<std::size_t>(std::ranges::count(includes, '\n'));

  // Headers must be read outside the namespace, and macros, which it does not contain, end with the op.
  const std::set<std::string> macros = macros_defined_in(body.source);
  out.line();
  const std::string owns = concatenate("LANEFOLD_OP_", number, "_OWNS_");
  for (const std::string& macro : macros) out.line("#ifndef ", macro, "\n#define ", owns, macro, "\n#endif");
  out.user_text(includes, file);

  out.line("inline namespace ", user_namespace, " { namespace ", namespace_name(number), " {");
  for (const callee& called : body.callees) write_callee(out, called, used, types);
  out.user_text(source.substr(includes.size()), file, include_lines + 1);
  write_functor(out, body, number, types);
  out.line("} }");
  for (const std::string& macro : macros) out.line("#ifdef ", owns, macro, "\n#undef ", macro, "\n#endif");
}

}  // namespace lanefold::runtime
