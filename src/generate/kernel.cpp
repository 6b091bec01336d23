#include "generate/generate.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

conversions check_kernel(const kernel_description& kernel) {
  std::vector<const iterator*> operands;
  for (const kernel_parameter& each : kernel.parameters) {
    if (each.kind == parameter_kind::input) check_readable(*each.items, "an input of the kernel");
    if (each.kind == parameter_kind::output) check_writable(*each.items, "an output of the kernel");
    operands.push_back(each.items);
  }
  return conversions(operands);
}

std::string add_argument(entry_body& body, const kernel_parameter& given) {
  if (given.kind == parameter_kind::op) return body.add_op(*given.function);
  if (given.kind == parameter_kind::value)
    return body.add_value(given.slot, *given.value, "a kernel's value");

  const bool is_input = given.kind == parameter_kind::input;
  const std::string items =
      body.add_operand(*given.items, is_input ? operand_role::input : operand_role::output,
                       given.has_any_length ? item_use::any : item_use::count);
  return concatenate("lanefold::detail::as_kernel_", is_input ? "input<" : "output<",
                     body.types().spell(*given.items->item), ">(", items, ")");
}

}  // namespace

generated_code generate_kernel(builder& pieces, const kernel_description& kernel) {
  const backend_kind backend = pieces.target().backend;
  if (backend == backend_kind::host) {
    fail(error_code::unsupported, "the host back end cannot run a custom kernel: use CUDA or the simulator");
  }
  const conversions rules = check_kernel(kernel);

  entry_body body;
  std::vector<std::string> arguments{"count"};
  for (const kernel_parameter& each : kernel.parameters) arguments.push_back(add_argument(body, each));
  const std::string function = body.add_op(kernel.body);
  body.add_statement(concatenate(function, "(", join(arguments), ");"));

  generated_code generated = generate_kernel_code(pieces, body, rules);
  generated.contract.may_overlap = true;
  generated.is_cooperative = generated.is_cooperative || kernel.is_cooperative;
  if (generated.is_cooperative && backend == backend_kind::simulator) {
    fail(error_code::unsupported, "the simulator back end cannot run a cooperative kernel");
  }
  return generated;
}

}  // namespace lanefold::runtime
