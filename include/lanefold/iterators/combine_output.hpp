#pragma once

#include <lanefold/iterators/adaptor.hpp>

namespace lanefold::detail {

template <class Base, class Operand, class Function>
struct combining_reference {
  Base base;
  int64 index;
  Operand operand;
  Function function;

  template <class Value>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): a proxy is written through even when it is const
  LANEFOLD_HOST_DEVICE const combining_reference& operator=(const Value& value) const {
    access::write(base, index, detail::call(function, value, operand));
    return *this;
  }
};

// An output: writing x to item i writes function(x, operands[i]) to its base.
template <class Base, class Operands, class Function>
class combine_output_iterator
    : public iterator_adaptor<combine_output_iterator<Base, Operands, Function>, Base, void,
                              combining_reference<Base, value_of<Operands>, Function>> {
 public:
  combine_output_iterator() = default;

  LANEFOLD_HOST_DEVICE combine_output_iterator(const Base& base, const Operands& operands,
                                               const Function& function)
      : combine_output_iterator::iterator_adaptor(base), operands_(operands), function_(function) {}

  LANEFOLD_HOST_DEVICE combining_reference<Base, value_of<Operands>, Function> operator[](int64 index) const {
    return {this->base_, index, access::read(operands_, index), function_};
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE const Operands& operands() const { return operands_; }

  // For a kernel that has read the operands itself.
  template <class Value, int Length>
  LANEFOLD_DEVICE void store_combined(int64 first, const packet<Value, Length>& values,
                                      const packet<value_of<Operands>, Length>& operands) const {
    const auto result_at = [&](int item) { return call_in_kernel(function_, values[item], operands[item]); };
    access::store(this->base_, first, make_packet<decltype(result_at(0)), Length>(result_at));
  }

 private:
  friend access;

  LANEFOLD_HOST_DEVICE void advance(int64 steps) {
    access::advance(this->base_, steps);
    access::advance(operands_, steps);
  }

  static LANEFOLD_HOST_DEVICE constexpr packet_facts packets() {
    const packet_facts written = access::packets<Base>();
    const packet_facts read = access::packets<Operands>();
    return {smaller(written.length, read.length), written.leaf_bytes + read.leaf_bytes};
  }

  template <class Value>
  static LANEFOLD_HOST_DEVICE constexpr bool accepts() {
    return accepts_result<Base, Function, Value, value_of<Operands>>();
  }

  template <class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor& visit) const {
    access::for_each_leaf(operands_, seen_as(leaf_change::indices{}, visit));
    access::for_each_leaf(this->base_, seen_as(leaf_change::transformed{}, visit));
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE bad_index find_bad_index(int64 index) const {
    const bad_index among_operands = access::find_bad_index(operands_, index);
    return among_operands.exists ? among_operands : access::find_bad_index(this->base_, index);
  }

  template <class Value, int Length>
  LANEFOLD_DEVICE void store(int64 first, const packet<Value, Length>& values) const {
    store_combined(first, values, access::load(operands_, packet_rows<Length, 1>{first, {0}, false})[0]);
  }

  Operands operands_{};
  Function function_{};
};

}  // namespace lanefold::detail
