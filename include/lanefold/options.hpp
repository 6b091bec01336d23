// Kinds of init, and the options that may follow init in any order.
#pragma once

#include <cstddef>

#include <lanefold/algorithms/init.hpp>

namespace lanefold {

// An init that is read from `*source` when the work runs.
template <class Iterator>
struct future {
  Iterator source;

  explicit future(Iterator init) : source(init) {}
};

// A scan also writes the fold of init and all items to `*destination`.
template <class Iterator>
struct total {
  Iterator destination;

  explicit total(Iterator out) : destination(out) {}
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
