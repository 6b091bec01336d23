// The lengths of a call's ranges. Jobs hold plain pointers, so a range and a pointer share their kernels.
#pragma once

#include <initializer_list>

#include <lanefold/algorithms/framework/bounded_output.hpp>
#include <lanefold/calls/arguments.hpp>
#include <lanefold/calls/operand.hpp>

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

// In the run that checks lengths, each range has a made-up address. So every use shows which argument it
// comes from, even where several begin at one real address. That run touches no memory.
inline constexpr int mock_range_bits = 52;

// No program's memory lies in the upper half of the addresses.
inline uint64 mock_address(int argument) {
  return (uint64{1} << 63) + (static_cast<uint64>(argument) << mock_range_bits);
}

// Its items have no size if the argument is no range.
struct range_size {
  int64 length = 0;
  int item_bytes = 0;
};

// As the back end of a scratch query, it refuses a call that would go beyond one of its ranges.
struct length_check {
  std::initializer_list<range_size> arguments;

  void operator()(const buffer_use& use) const {
    const uint64 argument = (address_of(use.memory.origin) - mock_address(0)) >> mock_range_bits;
    if (argument >= arguments.size()) return;
    const range_size& range = arguments.begin()[argument];
    const footprint used = use.bytes();
    if (range.item_bytes == 0 || used.run_bytes == 0) return;
    const uint64 bytes = used.end() - mock_address(static_cast<int>(argument));
    const auto needed = divide_up<int64>(static_cast<int64>(bytes), range.item_bytes);
    if (range.length < needed) {
      refuse({use.memory.holds_indices ? "the range of indices of " : "", role_name(use.role),
              " is too short: it holds ", range.length, " items, but the call needs ", needed});
    }
  }
};

}  // namespace lanefold::detail
