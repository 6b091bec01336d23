// A call that has been checked against a plan's contract. Binding one allocates nothing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include <lanefold/algorithms/map/transposing/schedule.hpp>
#include <lanefold/backends/allocator.hpp>
#include <lanefold/backends/buffer_checks.hpp>
#include <lanefold/core/bytes.hpp>
#include <lanefold/iterators/layout_setup.hpp>
#include <lanefold/iterators/shifted.hpp>

#include "generate/call_contract.hpp"
#include "launch/launch_shape.hpp"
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
  allocator memory{};
  const launch_shape* shape = nullptr;
  bool waits_for_faults = false;
  bool vouches_for_layouts = false;

  [[nodiscard]] const std::byte* address_of_argument(slot_index slot) const {
    return arguments + slot * sizeof(argument);
  }

  [[nodiscard]] argument argument_in(slot_index slot) const {
    argument found;
    std::memcpy(&found, address_of_argument(slot), sizeof found);
    return found;
  }

  [[nodiscard]] std::int64_t integer_in(slot_index slot, int place = 0) const {
    std::int64_t value = 0;
    std::memcpy(&value, static_cast<const std::byte*>(argument_in(slot).data) + place * sizeof value,
                sizeof value);
    return value;
  }
};

// Written memory that begins where an op's state points. The op may read it, or its table may only end there.
struct bordered_memory {
  const detail::buffer_use* output = nullptr;  // One of them, if there are several.
  bool scratch = false;

  [[nodiscard]] bool exists() const { return output != nullptr || scratch; }
};

// Refuses slots that are missing or of the wrong size, and reads no others.
detail::call_sizes sizes_of(const call_contract& expected, const call& given);

class bound_call {
 public:
  // Refuses missing or wrong-sized slots, short operands, and null, misaligned or overlapping buffers.
  bound_call(const call_contract& expected, const call& given, const detail::call_sizes& sizes);
  bound_call(const bound_call&) = delete;
  bound_call& operator=(const bound_call&) = delete;

  [[nodiscard]] const call& given() const { return given_; }
  [[nodiscard]] const bordered_memory& bordered() const { return bordered_; }
  [[nodiscard]] std::int64_t count() const { return given_.count; }
  [[nodiscard]] bool waits_for_faults() const { return given_.waits_for_faults; }
  [[nodiscard]] void* stream() const { return given_.stream; }
  [[nodiscard]] const allocator& memory() const { return given_.memory; }

  // The call's sizes as its schedule takes them, with those that follow from its layouts.
  [[nodiscard]] detail::call_sizes scheduled(const detail::call_sizes& stated) const {
    return matrices_.height == 0 ? stated
                                 : detail::call_sizes(stated.count, matrices_.height, matrices_.width);
  }

  // The address of each of the entry point's parameters.
  [[nodiscard]] const void* const* parameters() const { return addresses_.data() + 1; }

  // Points those at copies of the values, for a launcher that reads them while results are being written.
  void copy_values();

  // The addresses after `first`, as a kernel launch takes them.
  void** kernel_parameters(const void* first) {
    addresses_[0] = first;
    return const_cast<void**>(addresses_.data());
  }

  // Each buffer of each operand.
  [[nodiscard]] std::span<const detail::buffer_use> buffers() const {
    return {buffers_.items, buffer_count_};
  }

  [[nodiscard]] slot_index slot_of(const detail::buffer_use& one_of_buffers) const {
    return buffer_slots_[static_cast<std::size_t>(&one_of_buffers - buffers_.items)];
  }

 private:
  [[nodiscard]] argument argument_in(slot_index slot) const { return given_.argument_in(slot); }

  void set_measure(std::size_t parameter, std::int64_t value);
  void bind_slot(const slot_use& use);
  void bind_operand(const operand& used, const detail::call_sizes& sizes);
  std::int64_t measure(const extent& node);
  std::int64_t measure_permutation(const extent& node);
  std::int64_t measure_layout(const extent& node);
  std::int64_t measure_shifted(const extent& node);
  std::int64_t measure_transform(const extent& node);
  std::byte* add_derived(const extent& node, std::size_t bytes);
  detail::layout_view add_index_map(const extent& layout);
  std::int64_t add_buffer(const extent& node);
  template <class Change>
  void change_buffers(std::size_t first, const Change& change);

  const call_contract& expected_;
  const call& given_;
  std::size_t buffer_count_ = 0;
  std::size_t derived_bytes_ = 0;
  detail::matrix_shape matrices_;
  bordered_memory bordered_;
  std::vector<std::vector<std::byte>> value_copies_;
  // Clearing these would cost more than all the checks, and whatever is read has been set.
  std::array<const void*, limits::parameter_count.most + 1> addresses_;
  std::array<std::int64_t, limits::parameter_count.most> lengths_;  // By parameter.
  detail::packet<detail::buffer_use, limits::parameter_count.most> buffers_;
  std::array<slot_index, limits::parameter_count.most> buffer_slots_;
  alignas(detail::dimension) std::array<std::byte, limits::parameter_bytes.most> derived_;
};

}  // namespace lanefold::runtime
