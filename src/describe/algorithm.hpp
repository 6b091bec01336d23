// What the user says about one algorithm: a value for some of the members of its signature.
#pragma once

#include <map>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "describe/iterator.hpp"
#include "describe/signature.hpp"

namespace lanefold::runtime {

using iterator_list = std::vector<const iterator*>;

// A flag has no value but its presence.
using member_value =
    std::variant<std::monostate, const iterator*, iterator_list, const op*, const type*, slot_index>;

class algorithm_description {
 public:
  explicit algorithm_description(std::string_view algorithm) : declared_(&signature_named(algorithm)) {}

  [[nodiscard]] const signature& declared() const { return *declared_; }
  [[nodiscard]] const std::map<const member*, member_value>& values() const { return values_; }

  // Refuses a member that has been set, unless it is a list, which then grows.
  void set(std::string_view name, member_value value);

  // Refuses a description that lacks a member which it needs.
  void check_complete() const;

  // These three take names that the signature lacks, so that algorithms can share their glue.
  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }
  [[nodiscard]] const iterator* find_iterator(std::string_view name) const {
    return find_piece<iterator>(name);
  }
  [[nodiscard]] const type* find_type(std::string_view name) const { return find_piece<type>(name); }

  // These need the member to be there.
  [[nodiscard]] const iterator& items(std::string_view name) const;
  [[nodiscard]] const op& function(std::string_view name) const;
  [[nodiscard]] slot_index slot(std::string_view name) const;

  // The iterators of any member, of which there may be none.
  [[nodiscard]] std::span<const iterator* const> iterators(std::string_view name) const;

 private:
  [[nodiscard]] const member_value* find(std::string_view name) const;
  [[nodiscard]] const member_value& at(std::string_view name) const;

  template <class Piece>
  [[nodiscard]] const Piece* find_piece(std::string_view name) const {
    const member_value* value = find(name);
    return value != nullptr ? std::get<const Piece*>(*value) : nullptr;
  }

  const signature* declared_;
  std::map<const member*, member_value> values_;  // In the order of the signature.
};

// What a fold starts from, whether that is one value or one for each segment. Null if there is none.
inline const iterator* init_of(const algorithm_description& fold) {
  return fold.find_iterator(fold.has("inits") ? "inits" : "init");
}

}  // namespace lanefold::runtime
