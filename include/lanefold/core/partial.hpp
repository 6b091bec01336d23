#pragma once

#include <lanefold/core/bytes.hpp>

namespace lanefold::detail {

// The fold of some consecutive items, of which there may be none.
template <class T>
struct partial {
  T value = placeholder<T>();
  bool exists = false;
};

}  // namespace lanefold::detail
