// Which of some bins of equal width a sample falls in.
#pragma once

#include <lanefold/core/bins.hpp>
#include <lanefold/core/search.hpp>
#include <lanefold/operators/order.hpp>

namespace lanefold::detail {

inline constexpr int no_bin = -1;

template <class Sample, class Lower, class Upper>
LANEFOLD_HOST_DEVICE bool is_within(const Sample& sample, const Lower& lower, const Upper& upper,
                                    upper_edge edge) {
  const bool is_low_enough =
      edge == upper_edge::included ? is_at_most(sample, upper) : !is_at_most(upper, sample);
  return is_at_most(lower, sample) && is_low_enough;
}

LANEFOLD_HOST_DEVICE uint64 high_product(uint64 a, uint64 b) {
#if defined(__CUDA_ARCH__)
  return __umul64hi(a, b);
#else
  return static_cast<uint64>(static_cast<__uint128_t>(a) * b >> 64);
#endif
}

// Bins integer samples in an integer range, exactly over all 64 bits.
template <class Lower, class Upper>
class integer_binning {
 public:
  LANEFOLD_HOST_DEVICE explicit integer_binning(const even_bins<Lower, Upper>& bins)
      : bins_(bins),
        span_(static_cast<uint64>(bins.upper) - static_cast<uint64>(bins.lower)),
        scale_(static_cast<double>(bins.count) / static_cast<double>(span_)) {}

  template <class Sample>
  LANEFOLD_HOST_DEVICE int operator()(const Sample& sample) const {
    if (!is_within(sample, bins_.lower, bins_.upper, bins_.last_edge)) return no_bin;
    const auto count = static_cast<int>(bins_.count);
    const uint64 distance = static_cast<uint64>(sample) - static_cast<uint64>(bins_.lower);
    const double estimate = static_cast<double>(distance) * scale_;
    const int guess = estimate < count ? static_cast<int>(estimate) : count - 1;

    // Rounding can put the guess on the wrong side of an edge.
    if (reaches(distance, guess) && (guess == count - 1 || !reaches(distance, guess + 1))) return guess;
    return partition_point(1, count, [&](int bin) { return reaches(distance, bin); }) - 1;
  }

 private:
  // Whether distance / span >= bin / count, worked out in 128 bits.
  [[nodiscard]] LANEFOLD_HOST_DEVICE bool reaches(uint64 distance, int bin) const {
    const auto count = static_cast<uint64>(bins_.count);
    const auto edge = static_cast<uint32>(bin);
    const uint64 left = high_product(distance, count);
    const uint64 right = high_product(span_, edge);
    return left != right ? left > right : distance * count >= span_ * edge;
  }

  even_bins<Lower, Upper> bins_;
  uint64 span_;
  double scale_;
};

LANEFOLD_HOST_DEVICE double magnitude_of(double value) { return value < 0 ? -value : value; }

// The most that rounding to Real changes a value of at most this magnitude.
template <class Real>
LANEFOLD_HOST_DEVICE double rounding_error(double magnitude) {
  constexpr number_kind kind = number_of<Real>().kind;
  if constexpr (kind == number_kind::float16) {
    return magnitude * 0x1p-11 + 0x1p-25;
  } else if constexpr (kind == number_kind::bfloat16) {
    return magnitude * 0x1p-8 + 0x1p-126;
  } else {
    return magnitude * (is_same<Real, float> ? 0x1p-24 : 0x1p-53) + 0x1p-126;
  }
}

// As in NumPy, edge b is `lower + b * width` in double, rounded once to the samples' type. Doubles are slow
// on most GPUs, so a sample is first placed roughly, and compared only with the edges that are then in doubt.
template <class Sample>
class real_binning {
  static constexpr bool is_narrow = !is_integer<Sample> && sizeof(Sample) <= 4;
  using edge_type = conditional<is_narrow, own_number_type<Sample>, double>;
  using real = conditional<is_narrow, float, double>;

 public:
  template <class Lower, class Upper>
  LANEFOLD_HOST_DEVICE explicit real_binning(const even_bins<Lower, Upper>& bins)
      : count_(static_cast<uint32>(bins.count)),
        last_edge_(bins.last_edge),
        lower_(detail::convert<double>(bins.lower)),
        upper_(detail::convert<double>(bins.upper)),
        width_((upper_ - lower_) / count_) {
    // Bins too fine for the samples' type, which NumPy refuses, keep their edges in double.
    if (is_narrow) rounds_ = has_finite_width(0) && has_finite_width(count_ - 1);
    low_ = static_cast<real>(edge(0));
    high_ = static_cast<real>(edge(count_));

    // Beyond these bounds the rough place could overflow or underflow, so every edge stays in doubt.
    const double magnitude = larger(magnitude_of(lower_), magnitude_of(upper_));
    if (magnitude > 0x1p100 || width_ < 0x1p-100) return;
    const double scale = 1 / width_;
    const double edge_error =
        2 * rounding_error<edge_type>(magnitude) + 8 * rounding_error<double>(magnitude);
    const double doubt = edge_error * scale + 5 * rounding_error<real>(count_ + 1.0);
    scale_ = static_cast<real>(scale);
    least_offset_ = static_cast<real>(1 - doubt);
    most_offset_ = static_cast<real>(1 + doubt);
  }

  LANEFOLD_HOST_DEVICE int operator()(const Sample& sample) const {
    const auto value = detail::convert<real>(sample);
    const bool may_be_inside = low_ <= value && value <= high_;
    if (!may_be_inside) return no_bin;

    // The number of edges that the sample reaches lies between these two.
    const real least = (value - low_) * scale_ + least_offset_;
    const real most = (value - low_) * scale_ + most_offset_;
    const uint32 surely = least > 0 ? static_cast<uint32>(least) : 0;
    const uint32 possibly = most < static_cast<real>(count_) ? static_cast<uint32>(most) : count_ + 1;
    if (surely == possibly && surely <= count_) return static_cast<int>(surely) - 1;

    const uint32 reached = partition_point(surely, possibly, [&](uint32 bin) { return reaches(value, bin); });
    return reached > count_ ? no_bin : static_cast<int>(reached) - 1;
  }

 private:
  [[nodiscard]] LANEFOLD_HOST_DEVICE double edge(uint32 bin) const {
#if defined(__CUDA_ARCH__)
    const double distance = bin * width_;  // `plus` never fuses with it.
#else
    const volatile double stored = bin * width_;  // Otherwise the compiler may fuse it with the addition.
    const double distance = stored;
#endif
    const double exact = bin == count_ ? upper_ : plus{}(lower_, distance);
    return rounds_ ? static_cast<double>(static_cast<edge_type>(exact)) : exact;
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE bool has_finite_width(uint32 bin) const {
    const double width = edge(bin + 1) - edge(bin);
    return width > 0 && width < 0x1p130;
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE bool reaches(double value, uint32 bin) const {
    const bool holds_edge = bin == count_ && last_edge_ == upper_edge::included;
    return holds_edge ? edge(bin) < value : edge(bin) <= value;
  }

  uint32 count_;
  upper_edge last_edge_;
  double lower_;
  double upper_;
  double width_;
  bool rounds_ = is_narrow;
  real low_ = 0;
  real high_ = 0;
  real scale_ = 0;
  real least_offset_ = 0;
  real most_offset_ = static_cast<real>(count_);
};

}  // namespace lanefold::detail
