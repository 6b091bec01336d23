// The inside of a program's entry point: one variable for each slot, op and iterator node, and beside them
// the contract that tells a call how to fill the slots.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "describe/iterator.hpp"
#include "generate/call_contract.hpp"
#include "generate/type_definitions.hpp"

namespace lanefold::runtime {

struct parameter {
  std::string name;
  std::string type;
  std::size_t bytes = 0;
  std::size_t alignment = 0;
};

// One route of an output, whose indices may repeat.
struct output_route {
  std::string output;  // Its variable.
  int number;          // Among that output's routes.
  std::string count;   // The parameter that says how many of its items the call uses.
  operand_role role;
  item_use uses;
};

class entry_body {
 public:
  explicit entry_body(bool is_checked = false) : is_checked_(is_checked) {}

  // Each of these returns the name of a variable that holds the thing.
  std::string add_operand(const iterator& tree, operand_role role, item_use uses = item_use::count);
  // A zip of any number of inputs, even none.
  std::string add_inputs(std::span<const iterator* const> trees);
  // A bounded_output, which holds as many results as its iterator is long.
  std::string add_bounded_output(const iterator& tree, operand_role role, std::string_view adaptor = {});
  std::string add_op(const op& function);
  std::string add_value(slot_index slot, const type& held, std::string_view meaning);
  std::string add_size(slot_index slot, std::string_view meaning, schedule_size size);
  // The matrix_shape that each call finds in its transposed layouts.
  std::string add_matrices();
  std::string add_variable(std::string_view value);
  // For the iterators whose template arguments are the types of their constructor's.
  std::string add_iterator(std::string_view kind, const std::vector<std::string>& arguments);
  // A struct of lanefold::detail, whose template arguments are `leading` ones and then its members' types.
  std::string add_aggregate(std::string_view name, const std::vector<std::string>& members,
                            std::string_view leading = {});

  // `check` makes a struct of lanefold::detail that algorithms/check/`header`.hpp defines.
  void add_check(std::string_view header, std::string_view check, operand_role role = operand_role::input);
  void require_range(const range_slots& range) { contract_.range = range; }

  void add_statement(std::string statement) { statements_.push_back(std::move(statement)); }

  [[nodiscard]] bool is_checked() const { return is_checked_; }
  [[nodiscard]] const std::vector<std::string>& checks() const { return checks_; }
  [[nodiscard]] const std::vector<output_route>& routes() const { return routes_; }
  [[nodiscard]] type_definitions& types() { return types_; }
  [[nodiscard]] const std::vector<const op*>& source_ops() const { return source_ops_; }
  [[nodiscard]] const std::vector<parameter>& parameters() const { return parameters_; }
  [[nodiscard]] const std::vector<std::string>& statements() const { return statements_; }
  [[nodiscard]] const std::vector<std::string>& headers() const { return headers_; }
  [[nodiscard]] const call_contract& contract() const { return contract_; }

  // `path` is relative to lanefold/.
  void include(std::string path);

 private:
  std::string add_node(const iterator& node, bool is_written, extent& shape);
  std::string add_buffer(const iterator& node, bool is_written);
  std::string add_reverse(const std::string& base, extent& shape);
  std::string add_layout(const iterator& node, bool is_written, const std::string& memory, extent& shape);
  std::string add_shifted(const iterator& node, const std::string& base, extent& shape);
  std::string add_shuffle(const iterator& node);
  std::string add_combine_output(const std::vector<std::string>& members);
  std::string add_zip(const iterator& node, bool is_written, const std::vector<std::string>& parts);

  // One that bound_call works out. `number` gets its place among the parameters.
  std::string add_measure(std::optional<std::size_t>& number);
  std::string add_parameter(std::string type, std::size_t bytes, std::size_t alignment);
  void use_slot(slot_use use);

  bool is_checked_;
  std::vector<std::string> checks_;
  std::vector<output_route> routes_;
  type_definitions types_;
  std::vector<const op*> source_ops_;
  std::vector<parameter> parameters_;
  std::size_t parameter_bytes_ = 0;
  std::vector<std::string> statements_;
  std::vector<std::string> headers_;
  call_contract contract_;
};

// "decltype(a), decltype(b)"
std::string types_of(const std::vector<std::string>& variables);

}  // namespace lanefold::runtime
