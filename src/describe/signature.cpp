#include "describe/signature.hpp"

#include <algorithm>

#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

std::map<std::string_view, signature>& known_signatures() {
  // It is never destroyed, since other threads may still build while the process exits.
  static auto* const known = new std::map<std::string_view, signature>;
  return *known;
}

}  // namespace

namespace declare {

member input(std::string_view name, operand_role role, item_use uses) {
  return {.name = name, .kind = member_kind::input, .subject = role_name(role), .role = role, .uses = uses};
}

member inputs(std::string_view name) {
  return {.name = name,
          .kind = member_kind::inputs,
          .subject = role_name(operand_role::input),
          .is_required = false};
}

member output(std::string_view name, operand_role role, item_use uses) {
  return {.name = name, .kind = member_kind::output, .subject = role_name(role), .role = role, .uses = uses};
}

member count_output(std::string_view name, operand_role role, item_use uses) {
  member made = output(name, role, uses);
  made.holds_counts = true;
  return made;
}

member future_count() {
  return input("future_count", operand_role::count, item_use::one).of(item_domain::integers).optional();
}

member function(std::string_view name) {
  return {.name = name, .kind = member_kind::op, .subject = "the op"};
}

member predicate(std::string_view name, const char* subject, std::string_view first,
                 std::string_view second) {
  return {.name = name, .kind = member_kind::op, .subject = subject, .arguments = {first, second}};
}

member order(const char* subject, std::string_view first, std::string_view second) {
  member less = predicate("less", subject, first, second).or_else("less");
  less.is_order = true;
  return less;
}

member item_type(std::string_view name, const char* subject) {
  return {.name = name, .kind = member_kind::type, .subject = subject, .is_required = false};
}

member slot(std::string_view name, const char* subject, schedule_size size) {
  return {.name = name, .kind = member_kind::slot, .subject = subject, .size = size};
}

member flag(std::string_view name, const char* subject) {
  return {.name = name, .kind = member_kind::flag, .subject = subject, .is_required = false};
}

}  // namespace declare

algorithm_definition::algorithm_definition(const char* name, job_writer writer,
                                           std::initializer_list<declare::members> groups) {
  signature made{.name = name, .write_job = writer, .members = {}};
  for (const declare::members& group : groups)
    made.members.insert(made.members.end(), group.begin(), group.end());
  known_signatures().emplace(name, std::move(made));
}

const member& signature::member_named(std::string_view wanted) const {
  const auto found = std::ranges::find(members, wanted, &member::name);
  if (found == members.end()) fail(error_code::unsupported, name, " has no member `", wanted, "`");
  return *found;
}

const std::map<std::string_view, signature>& all_signatures() { return known_signatures(); }

const signature& signature_named(std::string_view name) {
  const auto found = all_signatures().find(name);
  if (found == all_signatures().end()) fail(error_code::unsupported, "there is no algorithm `", name, "`");
  return found->second;
}

}  // namespace lanefold::runtime
