// Whether the pieces of a description fit together. The compiler would find these faults too, but later,
// and in the words of our templates instead of the user's. Each refusal begins with its `subject`.
#pragma once

#include <set>
#include <span>
#include <string_view>

#include "describe/iterator.hpp"
#include "describe/signature.hpp"
#include "describe/type.hpp"

namespace lanefold::runtime {

void check_readable(const iterator& input, std::string_view subject);
void check_writable(const iterator& output, std::string_view subject);

void check_domain(const type& item, item_domain domain, std::string_view subject);
void check_predicate(const op& function, std::span<const type* const> arguments, std::string_view subject);
void check_order(const op& function, std::span<const type* const> arguments, std::string_view subject);

// The conversions of one plan, as items/convert.hpp makes them. They depend on the plan, because a struct
// converts by position only where it, or the other side, is the item of a zip, or a tuple
// that an op makes.
class conversions {
 public:
  // Null operands are passed over. Checks the conversions inside the others.
  explicit conversions(std::span<const iterator* const> operands);

  // Lets an accumulator that was made from zips' items convert as they do.
  void add_accumulator(const type& accumulator);

  void check(const type& from, const type& to, std::string_view subject) const;
  void check_store(const type& value, const iterator& output, std::string_view subject) const;

  [[nodiscard]] const std::set<const type*>& zip_items() const { return zip_items_; }

 private:
  void add_if_tuple(const type& item);
  void collect_zip_items(const iterator& node);
  void check_inside(const iterator& node) const;
  void check_zip_store(const type& value, const iterator& zip, std::string_view subject) const;
  [[nodiscard]] bool converts(const type& from, const type& to) const;

  std::set<const type*> zip_items_;
};

}  // namespace lanefold::runtime
