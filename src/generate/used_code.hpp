// All the user's code that one program needs, once overloads have been chosen.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "describe/op.hpp"
#include "describe/target.hpp"

namespace lanefold::runtime {

class used_code {
 public:
  // `roots` are the ops that the entry point calls. They are numbered from one, and their callees after them.
  used_code(const target& where, std::span<const op* const> roots);

  // Each op from source comes after those that it calls, as does each piece of linked code.
  [[nodiscard]] const std::vector<const op*>& ops() const { return ops_; }
  [[nodiscard]] const std::vector<const linked_code*>& linked() const { return linked_; }
  [[nodiscard]] bool calls_built_in() const { return calls_built_in_; }

  [[nodiscard]] std::size_t number_of(const op& function) const;
  [[nodiscard]] const op& body_of(const op& function) const;

 private:
  void add(const op& function);
  void add(const linked_code& code);

  backend_kind backend_;
  architecture arch_;
  std::vector<const op*> numbered_;
  std::vector<const op*> ops_;
  std::vector<const linked_code*> linked_;
  bool calls_built_in_ = false;
};

}  // namespace lanefold::runtime
