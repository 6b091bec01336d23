// The lengths of a call's ranges. Jobs hold plain pointers, so a range and a pointer share their kernels.
#pragma once

#include <initializer_list>

#include <lanefold/algorithms/framework/bounded_output.hpp>
#include <lanefold/calls/arguments.hpp>

namespace lanefold::detail {

// An argument whose length is known. `native_iterator` leaves only the iterator.
template <class Iterator>
struct with_length {
  Iterator items;
  int64 length;
};

template <class Iterator>
struct lowering<with_length<Iterator>> {
  static Iterator lower(const with_length<Iterator>& given) { return given.items; }
};

// For an output, or for the values of a gather. A null pointer has no items.
template <class Iterator>
int64 known_length(const Iterator& iterator) {
  if constexpr (is_pointer<output_type<Iterator>>) {
    if (native_iterator(iterator) == nullptr) return 0;
  }
  return unknown_value_count;
}

template <class Iterator>
int64 known_length(const with_length<Iterator>& given) {
  return given.length;
}

// An output for as many results as the data gives.
template <class Out>
bounded_output<output_type<Out>> bounded(const Out& out) {
  return {native_iterator(out), known_length(out)};
}

// The memory that one argument begins. Its size is zero if the argument is no range or pointer.
struct argument_memory {
  const void* begin = nullptr;
  int64 length = 0;
  int item_bytes = 0;
};

// As the back end of a scratch query, it refuses a call that would go beyond one of its ranges. A range is
// known by its address, and of several that begin there the longest counts.
struct length_check {
  std::initializer_list<argument_memory> arguments;

  void operator()(const buffer_use& use) const {
    const footprint used = use.bytes();
    if (used.run_bytes == 0 || use.memory.item_bytes == 0) return;
    const int64 needed = divide_up<int64>(static_cast<int64>(used.end() - address_of(use.memory.origin)),
                                          use.memory.item_bytes);
    int64 length = -1;
    for (const argument_memory& each : arguments) {
      if (each.begin == use.memory.origin && each.item_bytes == use.memory.item_bytes)
        length = larger(length, each.length);
    }
    if (length >= 0 && length < needed)
      refuse(
          {role_name(use.role), " is too short: it holds ", length, " items, but the call needs ", needed});
  }
};

}  // namespace lanefold::detail
