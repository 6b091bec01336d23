// A call that has been checked against a plan's signature. Binding one allocates nothing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <lanefold/backends/buffer_checks.hpp>

#include "launch/signature.hpp"
#include "limits.hpp"

namespace lanefold::runtime {

struct argument {
  const void* data;
  std::size_t bytes;
};

struct call {
  std::int64_t count = 0;
  const std::byte* arguments = nullptr;  // The bytes of an array of `argument`, which C has its own type for.
  std::size_t argument_count = 0;
  void* stream = nullptr;
  detail::caller_scratch scratch;
};

class bound_call {
 public:
  // Refuses missing or wrong-sized slots, short operands, and null, misaligned or overlapping buffers.
  bound_call(const signature& expected, const call& given);
  bound_call(const bound_call&) = delete;
  bound_call& operator=(const bound_call&) = delete;

  [[nodiscard]] std::int64_t count() const { return given_.count; }
  [[nodiscard]] void* stream() const { return given_.stream; }

  // The address of each of the entry point's parameters.
  [[nodiscard]] const void* const* parameters() const { return addresses_.data() + 1; }

  // The same after that of `tiles`, as a kernel launch takes them.
  void** kernel_parameters(const detail::tiling& tiles) {
    addresses_[0] = &tiles;
    return const_cast<void**>(addresses_.data());
  }

  // Calls visit(detail::buffer_use) for each buffer of each operand.
  template <class Visitor>
  void for_each_buffer(const Visitor& visit) const {
    for (const operand& used : expected_.operands) {
      visit_buffers(used.shape, 0, {.memory = {}, .count = items_used(used), .role = used.role}, visit);
    }
  }

 private:
  // `start` is where, in the node's own items, the call starts to read forwards or backwards.
  template <class Visitor>
  void visit_buffers(const extent& node, std::int64_t start, detail::buffer_use use,
                     const Visitor& visit) const {
    if (node.kind == iterator_kind::buffer) return visit(use_of_buffer(node, start, use));
    if (node.kind == iterator_kind::reverse && !use.memory.is_scattered) {
      start = lengths_[node.length_parameter] - start;
      use.memory.is_backward = !use.memory.is_backward;
    }
    for (const extent& part : node.parts) {
      const bool is_first = &part == &node.parts.front();
      const bool is_permutation = node.kind == iterator_kind::permutation;
      detail::buffer_use seen = use;
      if (is_permutation && !is_first) seen.memory.holds_indices = true;
      if (node.kind == iterator_kind::strided || (is_permutation && is_first)) {
        seen.memory.is_scattered = true;
        seen.memory.is_backward = false;
      }
      visit_buffers(part, seen.memory.is_scattered ? 0 : start, seen, visit);
    }
  }

  [[nodiscard]] argument argument_in(slot_index slot) const {
    argument found;
    std::memcpy(&found, address_of_argument(slot), sizeof found);
    return found;
  }

  [[nodiscard]] const std::byte* address_of_argument(slot_index slot) const {
    return given_.arguments + slot * sizeof(argument);
  }

  [[nodiscard]] std::int64_t items_used(const operand& used) const {
    return used.is_single ? 1 : given_.count;
  }
  [[nodiscard]] std::int64_t integer_in(slot_index slot) const;
  [[nodiscard]] detail::buffer_use use_of_buffer(const extent& buffer, std::int64_t start,
                                                 detail::buffer_use use) const;
  void bind_slot(const slot_use& use);
  std::int64_t measure(const extent& node);

  const signature& expected_;
  const call& given_;
  // By parameter. Clearing these would cost more than all the checks; whatever is read has been set.
  std::array<const void*, limits::parameter_count.most + 1> addresses_;
  std::array<std::int64_t, limits::parameter_count.most> lengths_;
};

}  // namespace lanefold::runtime
