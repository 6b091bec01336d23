// The mean and the variance as a fold. A sum of squares would lose the variance of values far from zero.
#pragma once

#include <lanefold/operators/built_in.hpp>

namespace lanefold {
namespace detail {

// A float could not count beyond 2^24, and a narrower integer would soon wrap.
template <class T>
concept moments_record =
    field_count<T> == 3 && is_integer<record_field<0, T>> && sizeof(record_field<0, T>) >= 4 &&
    real_float<record_field<1, T>> && real_float<record_field<2, T>>;

template <class Record>
using real_of_moments = promoted<typename common<record_field<1, Record>, record_field<2, Record>>::type>;

template <class Real>
struct running_moments {
  int64 count;
  Real mean;
  Real squares;  // The sum of the squared deviations from the mean.
};

template <class Real, class Record>
LANEFOLD_HOST_DEVICE running_moments<Real> moments_in(const Record& record) {
  return detail::convert<running_moments<Real>>(fields_of(record));
}

// A GPU's exact division of floats takes four times the instructions, to gain two units in the last place.
template <class Real>
LANEFOLD_HOST_DEVICE Real share_of(Real part, Real whole) {
#if defined(__CUDA_ARCH__)
  if constexpr (is_same<Real, float>) {
    float reciprocal;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(whole));
    return part * reciprocal;
  }
#endif
  return part / whole;
}

// Chan's formula. Where the compiler knows that `right` is one item, it becomes Welford's update.
template <class Real>
LANEFOLD_HOST_DEVICE running_moments<Real> merged(const running_moments<Real>& left,
                                                  const running_moments<Real>& right) {
  const auto left_count = static_cast<Real>(left.count);
  const auto right_count = static_cast<Real>(right.count);
  if (right_count == 0) return left;

  const Real gap = right.mean - left.mean;
  const Real step = gap * share_of(right_count, left_count + right_count);
  const Real squares = left.squares + right.squares + gap * (step * left_count);
  // A step from an infinite mean would give NaN. The means also weigh in directly where their gap overflows.
  const bool is_finite = gap - gap == 0;
  const Real weighted = left.mean * share_of(left_count, left_count + right_count) +
                        right.mean * share_of(right_count, left_count + right_count);
  const Real mean = is_finite ? left.mean + step : weighted;

  const bool is_first = left_count == 0;
  return {left.count + right.count, is_first ? right.mean : mean, is_first ? right.squares : squares};
}

}  // namespace detail

// Merges two records (count, mean, sum of squared deviations). The count is an integer of 32 or 64 bits.
struct merge_moments {
  template <detail::moments_record Left, detail::moments_record Right>
  LANEFOLD_HOST_DEVICE auto operator()(const Left& left, const Right& right) const {
    using real = typename detail::common<detail::real_of_moments<Left>, detail::real_of_moments<Right>>::type;
    const auto both = detail::merged(detail::moments_in<real>(left), detail::moments_in<real>(right));
    return detail::as_operands<Left, Right>(detail::fields_of(both));
  }

  template <detail::moments_record T>
  static LANEFOLD_HOST_DEVICE T identity() {
    return detail::convert<T>(detail::tuple_of(0, 0, 0));
  }
};

// The moments of one number. Those of an integer are doubles, and those of a 16-bit float are floats.
struct to_moments {
  template <class T>
    requires detail::real_float<T> || detail::is_integer<T>
  LANEFOLD_HOST_DEVICE auto operator()(const T& item) const {
    const auto value =
        detail::convert<detail::conditional<detail::is_integer<T>, double, detail::promoted<T>>>(item);
    // The difference is NaN for an infinity, which has no variance.
    return detail::tuple_of(detail::int64{1}, value, value - value);
  }
};

// Gives the tuple (mean, variance) of moments. The variance's divisor is the count less `correction`, but at
// least zero. No items have NaN as their mean.
struct mean_and_variance {
  double correction = 0;

  template <detail::moments_record Record>
  LANEFOLD_HOST_DEVICE auto operator()(const Record& record) const {
    using real = detail::real_of_moments<Record>;
    const auto found = detail::moments_in<real>(record);
    const double freedom = static_cast<double>(found.count) - correction;
    const real variance = found.squares / static_cast<real>(freedom < 0 ? 0 : freedom);
    const real not_a_number = detail::bit_cast<float>(detail::float_infinity | 1U << 22);
    return found.count == 0 ? detail::tuple_of(not_a_number, not_a_number)
                            : detail::tuple_of(found.mean, variance);
  }
};

}  // namespace lanefold
