// Builds any algorithm from its members, by the names that lf_build knows.
#pragma once

#include <optional>
#include <vector>

#include <lanefold.h>
#include <lanefold/jit/builder.hpp>
#include <lanefold/jit/iterators.hpp>
#include <lanefold/jit/ops.hpp>
#include <lanefold/jit/plan.hpp>
#include <lanefold/jit/types.hpp>

namespace lanefold::jit::detail {

// Slots are numbered in the order in which members are added, which must be that of the user's arguments.
// An empty optional leaves a member out.
class members {
 public:
  explicit members(const target& where) : builder_(where) {}

  members& input(const char* name, const std::optional<iterator>& in) {
    add(name).iter = builder_.make(in);
    return *this;
  }

  members& inputs(const char* name, const std::vector<iterator>& list) {
    for (const iterator& in : list) input(name, in);
    return *this;
  }

  members& output(const char* name, const std::optional<iterator>& out) {
    add(name).iter = make_output(builder_, out);
    return *this;
  }

  members& function(const char* name, const std::optional<op>& given) {
    add(name).op = builder_.make(given);
    return *this;
  }

  members& item_type(const char* name, const std::optional<type>& given) {
    add(name).type = builder_.make(given);
    return *this;
  }

  members& slot(const char* name, const bindable& owner) {
    add(name).slot = builder_.number(owner);
    return *this;
  }

  members& flag(const char* name, bool is_on) {
    if (is_on) add(name);
    return *this;
  }

  // Segments, or bins.
  members& group(const struct_description<members>& described) {
    builder_.fill(described, *this);
    return *this;
  }

  [[nodiscard]] plan build(const char* algorithm) const {
    const auto build_into = [&](lf_plan** built) {
      return lf_build(builder_.get(), algorithm, given_.data(), given_.size(), built);
    };
    return {builder_, build_into};
  }

 private:
  lf_member& add(const char* name) {
    lf_member& added = given_.emplace_back();
    added.name = name;
    return added;
  }

  builder builder_;
  std::vector<lf_member> given_;
};

}  // namespace lanefold::jit::detail
