#include "generate/used_code.hpp"

#include <algorithm>

#include "limits.hpp"

namespace lanefold::runtime {
namespace {

std::size_t position_of(const op& function, const std::vector<const op*>& ops) {
  const auto found = std::ranges::find_if(ops, [&](const op* other) { return *other == function; });
  return static_cast<std::size_t>(found - ops.begin());
}

}  // namespace

used_code::used_code(const target& where, std::span<const op* const> roots)
    : backend_(where.backend),
      arch_(where.arch.value_or(architecture{})),
      numbered_(roots.begin(), roots.end()) {
  for (const op* root : roots) add(*root);
}

std::size_t used_code::number_of(const op& function) const { return position_of(function, numbered_) + 1; }

const op& used_code::body_of(const op& function) const { return choose_overload(function, backend_, arch_); }

void used_code::add(const op& function) {
  if (function.built_in != nullptr) {
    calls_built_in_ = true;
    return;
  }
  if (position_of(function, ops_) < ops_.size()) return;
  if (position_of(function, numbered_) == numbered_.size()) numbered_.push_back(&function);
  limits::op_count.check(numbered_.size());

  const op& body = body_of(function);
  for (const callee& called : body.callees) add(*called.function);
  for (const linked_code* code : body.code) add(*code);
  ops_.push_back(&function);
}

void used_code::add(const linked_code& code) {
  if (std::ranges::find(linked_, &code) != linked_.end()) return;
  for (const linked_code* needed : code.needs) add(*needed);
  linked_.push_back(&code);
  limits::linked_count.check(linked_.size());
}

}  // namespace lanefold::runtime
