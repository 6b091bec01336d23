// Kinds of count and init, and the options that may follow init in any order.
#pragma once

#include <cstddef>
#include <cstdint>

#include <lanefold/algorithms/fold/init.hpp>
#include <lanefold/core/integer_argument.hpp>

namespace lanefold {

// A count that is read from `*source` when the work runs, and cut to the range from zero to `bound`.
template <class Iterator>
struct future_count {
  Iterator source;
  std::int64_t bound;

  future_count(Iterator count, detail::integer_argument most) : source(count), bound(most) {}
};

// An init that is read from `*source` when the work runs.
template <class Iterator>
struct future {
  Iterator source;

  explicit future(Iterator init) : source(init) {}
};

// A scan also writes the fold of init and all items to `*destination`, or that of segment s to
// `destination[s]`.
template <class Iterator>
struct total {
  Iterator destination;

  explicit total(Iterator out) : destination(out) {}
};

struct reverse_t {
  explicit reverse_t() = default;
};

// A scan goes from the last item to the first.
inline constexpr reverse_t reversed{};

// Neighbouring keys belong to one run if `equal(left, right)` holds.
template <class Equal>
struct key_equal {
  Equal equal;

  explicit key_equal(Equal test) : equal(test) {}
};

enum class sort_order { ascending, descending };

struct overwrite_input_t {
  explicit overwrite_input_t() = default;
};

// A sort may use its input as its second buffer, and then needs no copy of it in scratch.
inline constexpr overwrite_input_t overwrite_input{};

// A radix sort looks only at its keys' bits from `begin` up to `end`, counted from the least significant.
struct bit_range {
  std::int64_t begin;
  std::int64_t end;

  bit_range(detail::integer_argument first_bit, detail::integer_argument past_last_bit)
      : begin(first_bit), end(past_last_bit) {}
};

// The call uses this memory instead of the library's. It may have any alignment and contents.
struct scratch {
  void* data;
  std::size_t bytes;

  scratch(void* memory, std::size_t size) : data(memory), bytes(size) {}
};

template <class T>
struct accumulator_t {};

// Partial results have type T.
template <class T>
inline constexpr accumulator_t<T> accumulator{};

}  // namespace lanefold
