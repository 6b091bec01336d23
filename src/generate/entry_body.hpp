// The inside of a program's entry point: one variable for each slot, op and iterator node, and beside them
// the signature that tells a call how to fill the slots.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "describe/iterator.hpp"
#include "generate/type_definitions.hpp"
#include "launch/signature.hpp"

namespace lanefold::runtime {

struct parameter {
  std::string name;
  std::string type;
  std::size_t bytes = 0;
  std::size_t alignment = 0;
};

class entry_body {
 public:
  // Each of these returns the name of a variable that holds the thing.
  std::string add_operand(const iterator& tree, operand_role role, item_use uses = item_use::count);
  std::string add_op(const op& function);
  std::string add_value(slot_index slot, const type& held, std::string_view meaning);
  std::string add_variable(std::string_view value);
  // For the iterators whose template arguments are the types of their constructor's.
  std::string add_iterator(std::string_view kind, const std::vector<std::string>& arguments);

  void add_statement(std::string statement) { statements_.push_back(std::move(statement)); }

  [[nodiscard]] type_definitions& types() { return types_; }
  [[nodiscard]] const std::vector<const op*>& source_ops() const { return source_ops_; }
  [[nodiscard]] const std::vector<parameter>& parameters() const { return parameters_; }
  [[nodiscard]] const std::vector<std::string>& statements() const { return statements_; }
  [[nodiscard]] const std::vector<std::string>& headers() const { return headers_; }
  [[nodiscard]] const runtime::signature& signature() const { return signature_; }

  // `path` is relative to lanefold/.
  void include(std::string path);

 private:
  std::string add_node(const iterator& node, bool is_written, extent& shape);
  std::string add_buffer(const iterator& node, bool is_written);
  std::string add_reverse(const std::string& base, extent& shape);
  std::string add_zip(const iterator& node, bool is_written, const std::vector<std::string>& parts);

  std::string add_parameter(std::string type, std::size_t bytes, std::size_t alignment);
  void use_slot(slot_use use);

  type_definitions types_;
  std::vector<const op*> source_ops_;
  std::vector<parameter> parameters_;
  std::size_t parameter_bytes_ = 0;
  std::vector<std::string> statements_;
  std::vector<std::string> headers_;
  runtime::signature signature_;
};

// "decltype(a), decltype(b)"
std::string types_of(const std::vector<std::string>& variables);

}  // namespace lanefold::runtime
