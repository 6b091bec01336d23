// How ops are made of other ops: those that they call, and those that stand in for them on some targets.

#include <algorithm>
#include <optional>

#include "describe/identifier.hpp"
#include "describe/op.hpp"
#include "limits.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

void check_overload_target(std::string_view target) {
  if (target == "host" || target == "cuda") return;
  if (target.starts_with("sm_") && parse_architecture(target).suffix.empty()) return;
  refuse("an overload's target is \"host\", \"cuda\" or of the form \"sm_90\", not \"", printable(target),
         "\"");
}

// Higher for a narrower target, and none for one that does not apply.
std::optional<int> specificity(std::string_view target, backend_kind backend, const architecture& arch) {
  if ((target == "host") == (backend == backend_kind::cuda)) return std::nullopt;
  if (!target.starts_with("sm_")) return 0;
  const int oldest = parse_architecture(target).number;
  if (arch.number < oldest) return std::nullopt;
  return oldest;
}

void deepen(op& outer, const op& inner) {
  outer.depth = std::max(outer.depth, inner.depth + 1);
  limits::op_depth.check(outer.depth);
}

}  // namespace

void add_callee(op& caller, const char* name, const op& function) {
  callee added{.name = checked_callee_name(name), .function = &function};
  if (std::ranges::count(caller.callees, added.name, &callee::name) > 0) {
    refuse("two callees are named ", added.name);
  }
  limits::op_count.check(caller.callees.size() + 1);
  deepen(caller, function);
  caller.callees.push_back(std::move(added));
}

void add_overload(op& generic, std::string_view target, const op& function) {
  limits::name_length.check(target.size());
  check_overload_target(target);
  if (generic.built_in != nullptr || function.built_in != nullptr) {
    refuse("a built-in op can neither have nor be an overload");
  }
  if (!function.overloads.empty()) refuse("an overload cannot have overloads of its own");
  if (std::ranges::count(generic.overloads, target, &overload::target) > 0) {
    refuse("the op already has an overload for ", target);
  }
  const auto check_same = [&](bool is_same, std::string_view what) {
    if (!is_same) refuse("the overload for ", target, " and its op differ in their ", what);
  };
  check_same(function.result == generic.result, "result type");
  check_same(function.state == generic.state, "state type");
  check_same(function.state_slot == generic.state_slot, "state slot");
  check_same(function.commutative == generic.commutative, "flags");

  limits::op_count.check(generic.overloads.size() + 1);
  deepen(generic, function);
  generic.overloads.push_back({.target = std::string(target), .function = &function});
}

const op& choose_overload(const op& function, backend_kind backend, const architecture& arch) {
  const op* chosen = &function;
  std::optional<int> best;
  for (const overload& candidate : function.overloads) {
    if (const std::optional<int> rank = specificity(candidate.target, backend, arch); rank > best) {
      best = rank;
      chosen = candidate.function;
    }
  }
  return *chosen;
}

}  // namespace lanefold::runtime
