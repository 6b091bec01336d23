// The numbers of an affine map h -> a * h + b. The run-time compiler applies these rules too.
#pragma once

#include <lanefold/items/numbers.hpp>

namespace lanefold::detail {

struct affine_numbers {
  number factor;
  number offset;

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr bool exist() const {
    return factor.exists() && offset.exists();
  }

  // Whether the offset's kind of number can hold its product with the factor.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr bool compose() const {
    if (!exist()) return false;
    if (factor.kind == number_kind::complex) return offset.kind == number_kind::complex;
    return factor.is_integer() || !offset.is_integer();
  }

  // Products of factors end up in the offset, so both need the same precision. A real factor stays real.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr affine_numbers accumulated() const {
    const number both = common_number(factor, offset);
    const bool stays_real = both.kind == number_kind::complex && factor.kind != number_kind::complex;
    return {stays_real ? number{number_kind::real, both.bytes / 2} : both, both};
  }
};

}  // namespace lanefold::detail
