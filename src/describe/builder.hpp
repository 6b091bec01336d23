// Owns the pieces of descriptions, at addresses that never change.
#pragma once

#include <deque>
#include <utility>

#include "describe/iterator.hpp"
#include "describe/op.hpp"
#include "describe/target.hpp"
#include "describe/type.hpp"

namespace lanefold::runtime {

class builder {
 public:
  explicit builder(runtime::target where) : target_(std::move(where)) {}

  [[nodiscard]] const runtime::target& target() const { return target_; }
  void aim_at(const architecture& arch) { target_.arch = arch; }

  [[nodiscard]] type_table& types() { return types_; }
  [[nodiscard]] const type_table& types() const { return types_; }

  const linked_code& keep(linked_code made) { return code_.emplace_back(std::move(made)); }
  const op& keep(op made) { return ops_.emplace_back(std::move(made)); }
  const iterator& keep(iterator made) { return iterators_.emplace_back(std::move(made)); }

  [[nodiscard]] const std::deque<linked_code>& code() const { return code_; }
  [[nodiscard]] const std::deque<op>& ops() const { return ops_; }

 private:
  runtime::target target_;
  type_table types_;
  std::deque<linked_code> code_;
  std::deque<op> ops_;
  std::deque<iterator> iterators_;
};

}  // namespace lanefold::runtime
