#include "describe/algorithm.hpp"

#include "limits.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

const char* absence_of(const member& lacking) {
  const bool is_pointer = lacking.kind != member_kind::slot && lacking.kind != member_kind::flag;
  return is_pointer ? " is null" : " is missing";
}

}  // namespace

void algorithm_description::set(std::string_view name, member_value value) {
  const member& wanted = declared_->member_named(name);
  if (wanted.kind == member_kind::inputs) {
    auto& list = std::get<iterator_list>(values_.try_emplace(&wanted, iterator_list{}).first->second);
    const auto& more = std::get<iterator_list>(value);
    list.insert(list.end(), more.begin(), more.end());
    limits::transform_inputs.check(list.size());
  } else if (!values_.try_emplace(&wanted, std::move(value)).second) {
    refuse("the member `", name, "` is given twice");
  }
}

void algorithm_description::check_complete() const {
  for (const member& each : declared_->members) {
    if (each.is_required && !has(each.name)) {
      refuse(each.subject, absence_of(each), ": ", declared_->name, " needs `", each.name, "`");
    }
    if (!each.partner.empty() && has(each.name) != has(each.partner)) {
      const member& lacking = has(each.name) ? declared_->member_named(each.partner) : each;
      refuse(lacking.subject, absence_of(lacking), ": `", each.name, "` goes with `", each.partner, "`");
    }
  }
}

const member_value* algorithm_description::find(std::string_view name) const {
  for (const auto& [given, value] : values_) {
    if (given->name == name) return &value;
  }
  return nullptr;
}

const member_value& algorithm_description::at(std::string_view name) const {
  return values_.at(&declared_->member_named(name));
}

const iterator& algorithm_description::items(std::string_view name) const {
  return *std::get<const iterator*>(at(name));
}

const op& algorithm_description::function(std::string_view name) const {
  return *std::get<const op*>(at(name));
}

slot_index algorithm_description::slot(std::string_view name) const { return std::get<slot_index>(at(name)); }

std::span<const iterator* const> algorithm_description::iterators(std::string_view name) const {
  const member_value* value = find(name);
  if (const auto* one = std::get_if<const iterator*>(value)) return {one, 1};
  if (const auto* list = std::get_if<iterator_list>(value)) return *list;
  return {};
}

}  // namespace lanefold::runtime
