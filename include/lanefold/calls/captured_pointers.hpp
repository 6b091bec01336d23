// Lists the pointers that a call's functions hold, and on the CPU those that they refer to.
#pragma once

#include <lanefold/backends/peek.hpp>
#include <lanefold/calls/operand.hpp>
#include <lanefold/iterators/captures.hpp>

namespace lanefold::detail {

// An op, as one of the operands of `dispatch`.
template <class Function>
operand<const Function&> captures_of(const Function& function) {
  return {function};
}

struct captured_pointer {
  uint64 address;
  evidence is_pointer;
  uint64 span_items = 0;  // Its length, if it begins a span. Other numbers can look just the same.
  uint64 vector_end = 0;  // Likewise for a vector.

  // Whether that span or vector holds all of some items.
  [[nodiscard]] bool spans(const footprint& items, int item_bytes) const {
    return address <= items.begin && larger(vector_end, address + span_items * item_bytes) >= items.end();
  }
};

using pointer_visitor = callback<captured_pointer>;

// Pointers, spans and vectors all begin with the address of their items. Later members are out of sight,
// since nothing tells them from the variables that lie behind the object.
inline void visit_first_member(const peeked_words& object, evidence is_pointer, pointer_visitor visit) {
  const uint64 address = object.words[0];
  const uint64 next = object.words[1];
  if (address < least_captured_address) return;
  const bool is_like_vector = address <= next && next <= object.words[2];
  visit({address, is_pointer, as_span_length(next), is_like_vector ? next : 0});
}

// Most arrays' items fail this, which saves a system call.
inline bool may_be_a_reference(uint64 word) {
  return word % alignof(void*) == 0 && word >= uint64{1} << 44 && word < uint64{1} << 48;
}

inline bool lie_on_one_stack(uint64 a, uint64 b) { return larger(a, b) - smaller(a, b) < 64 << 10; }

// The object may itself refer to something by its first member. If it is a lambda, references to other local
// variables follow.
inline void follow_reference(uint64 address, evidence is_pointer, pointer_visitor visit) {
  if (address % alignof(void*) != 0) return;
  const peeked_words object = peek(address);
  visit_first_member(object, smaller(is_pointer, evidence::likely), visit);
  for (const uint64& word : object.words) {
    const bool is_member = &word == object.words || lie_on_one_stack(word, address);
    if (!is_member || !may_be_a_reference(word)) return;
    visit_first_member(peek(word), evidence::doubtful, visit);
  }
}

struct capture_visitor {
  bool follows_references;
  pointer_visitor visit;

  // The adaptors above a function do not move what it points to, so only the origin counts.
  void operator()(const leaf& found) const {
    if (found.is_captured == evidence::none) return;
    visit({address_of(found.origin), found.is_captured, found.span_items});
    if (follows_references) follow_reference(address_of(found.origin), found.is_captured, visit);
  }
};

template <>
inline constexpr bool takes_states<capture_visitor> = true;

template <class Iterator>
void for_each_capture(const operand<Iterator>& used, const capture_visitor& visit) {
  access::for_each_leaf(used.iterator, visit);
}

template <class Function>
void for_each_capture(const operand<const Function&>& used, const capture_visitor& visit) {
  visit_captures(used.function, visit);
}

}  // namespace lanefold::detail
