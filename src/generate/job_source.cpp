#include "generate/job_source.hpp"

#include <utility>
#include <vector>

namespace lanefold::runtime {
namespace {

iterator_list checked_iterators(const algorithm_description& given) {
  iterator_list all;
  for (const member& each : given.declared().members) {
    for (const iterator* operand : given.iterators(each.name)) {
      const auto check_direction = each.kind == member_kind::output ? check_writable : check_readable;
      check_direction(*operand, each.subject);
      check_domain(*operand->item, each.domain, each.subject);
      all.push_back(operand);
    }
  }
  return all;
}

void check_member_types(const job_source& job, const member& checked) {
  if (checked.holds_counts || !checked.source.empty()) {
    const type& stored =
        checked.holds_counts ? job.pieces.types().scalar(scalar_kind::i64) : job.item(checked.source);
    job.rules.check_store(stored, job.given.items(checked.name), checked.subject);
  }
  std::vector<const type*> arguments;
  for (const std::string_view input : checked.arguments) {
    if (input.empty()) continue;
    // A sort's items are their own keys unless it is given others.
    arguments.push_back(&job.item(job.given.has(input) ? input : "in"));
  }
  if (arguments.empty()) return;
  const auto check = checked.is_order ? check_order : check_predicate;
  check(job.given.function(checked.name), arguments, checked.subject);
}

}  // namespace

job_source::job_source(builder& owner, algorithm_description described)
    : pieces(owner),
      given(std::move(described)),
      rules(checked_iterators(given)),
      body(owner.target().is_checked) {
  for (const member& each : given.declared().members) {
    if (!each.default_op.empty() && !given.has(each.name)) {
      given.set(each.name, &pieces.keep(builtin_op(each.default_op)));
    }
    if (given.has(each.name)) check_member_types(*this, each);
  }
}

std::string job_source::add(std::string_view name) {
  const member& added = given.declared().member_named(name);
  if (added.kind == member_kind::op) return body.add_op(given.function(name));
  if (added.kind == member_kind::slot) return body.add_size(given.slot(name), added.subject, added.size);
  if (added.uses == item_use::up_to_count) return body.add_bounded_output(given.items(name), added.role);
  return body.add_operand(given.items(name), added.role, added.uses);
}

void job_source::wrap(std::string_view wrapper_folder, std::string_view wrapper,
                      const std::vector<std::string>& others) {
  body.include(code_header(wrapper_folder));
  std::vector<std::string> members{variable};
  members.insert(members.end(), others.begin(), others.end());
  variable = body.add_aggregate(wrapper, members);
}

std::string job_source::code_header(std::string_view code_folder) const {
  return concatenate("algorithms/", code_folder,
                     pieces.target().backend == backend_kind::host ? "/host.hpp" : "/kernel.hpp");
}

std::string job_source::add_exact(std::string_view name) {
  const std::string output = add(name);
  body.include("algorithms/framework/exact_output.hpp");
  return body.add_variable(concatenate("lanefold::detail::exact_output(", output, ")"));
}

}  // namespace lanefold::runtime
