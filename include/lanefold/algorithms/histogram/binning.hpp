// Which bin a sample falls in. Each binning is a function from a sample to a bin's number, or to no_bin.
#pragma once

#include <lanefold/algorithms/sides.hpp>
#include <lanefold/bins.hpp>
#include <lanefold/core/search.hpp>
#include <lanefold/operators.hpp>

namespace lanefold::detail {

inline constexpr int no_bin = -1;

// What a sample and a level are compared in, unless both are integers.
template <class A, class B>
using real_for =
    conditional<!is_integer<A> && !is_integer<B> && sizeof(A) <= 4 && sizeof(B) <= 4, float, double>;

// a <= b, by value even between signed and unsigned integers. False for NaN.
template <class A, class B>
LANEFOLD_HOST_DEVICE bool is_at_most(const A& a, const B& b) {
  if constexpr (!is_integer<A> || !is_integer<B>) {
    return detail::convert<real_for<A, B>>(a) <= detail::convert<real_for<A, B>>(b);
  } else {
    const bool a_is_negative = is_signed_integer<A> && static_cast<int64>(a) < 0;
    const bool b_is_negative = is_signed_integer<B> && static_cast<int64>(b) < 0;
    return a_is_negative != b_is_negative ? a_is_negative : static_cast<uint64>(a) <= static_cast<uint64>(b);
  }
}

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

// A sample's distance from the lower end, measured against the edges: exactly, for integers.
class integer_ruler {
 public:
  template <class Lower, class Upper>
  LANEFOLD_HOST_DEVICE explicit integer_ruler(const even_bins<Lower, Upper>& bins)
      : lower_(static_cast<uint64>(bins.lower)),
        span_(static_cast<uint64>(bins.upper) - lower_),
        count_(static_cast<uint64>(bins.count)),
        scale_(static_cast<double>(count_) / static_cast<double>(span_)) {}

  template <class Sample>
  [[nodiscard]] LANEFOLD_HOST_DEVICE uint64 measure(const Sample& sample) const {
    return static_cast<uint64>(sample) - lower_;
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE double estimate(uint64 distance) const {
    return static_cast<double>(distance) * scale_;
  }

  // distance / span >= bin / count, in 128 bits.
  [[nodiscard]] LANEFOLD_HOST_DEVICE bool reaches(uint64 distance, int bin) const {
    const auto edge = static_cast<uint32>(bin);
    const uint64 left = high_product(distance, count_);
    const uint64 right = high_product(span_, edge);
    return left != right ? left > right : distance * count_ >= span_ * edge;
  }

 private:
  uint64 lower_;
  uint64 span_;
  uint64 count_;
  double scale_;
};

// The same for floating point, where edge b is `lower + b * width`, rounded twice as in NumPy.
template <class Real>
class real_ruler {
 public:
  template <class Lower, class Upper>
  LANEFOLD_HOST_DEVICE explicit real_ruler(const even_bins<Lower, Upper>& bins)
      : lower_(detail::convert<Real>(bins.lower)),
        width_((detail::convert<Real>(bins.upper) - lower_) / static_cast<Real>(bins.count)),
        scale_(1 / width_) {}

  template <class Sample>
  [[nodiscard]] LANEFOLD_HOST_DEVICE Real measure(const Sample& sample) const {
    return detail::convert<Real>(sample);
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE Real estimate(Real sample) const { return (sample - lower_) * scale_; }

  [[nodiscard]] LANEFOLD_HOST_DEVICE bool reaches(Real sample, int bin) const {
#if defined(__CUDA_ARCH__)
    const Real distance = static_cast<Real>(bin) * width_;  // `plus` never fuses with it.
#else
    const volatile Real stored = static_cast<Real>(bin) * width_;  // Or the compiler may fuse it.
    const Real distance = stored;
#endif
    return plus{}(lower_, distance) <= sample;
  }

 private:
  Real lower_;
  Real width_;
  Real scale_;
};

template <class Sample, class Lower, class Upper>
struct even_binning {
  even_bins<Lower, Upper> bins;
  conditional<is_integer<Sample> && is_integer<Lower>, integer_ruler, real_ruler<real_for<Sample, Lower>>>
      ruler{bins};

  LANEFOLD_HOST_DEVICE int operator()(const Sample& sample) const {
    if (!is_within(sample, bins.lower, bins.upper, bins.last_edge)) return no_bin;
    const auto count = static_cast<int>(bins.count);
    const auto measured = ruler.measure(sample);
    const auto estimate = ruler.estimate(measured);
    const int guess =
        estimate < static_cast<decltype(estimate)>(count) ? static_cast<int>(estimate) : count - 1;

    // Rounding can put the guess on the wrong side of an edge.
    if (ruler.reaches(measured, guess) && (guess == count - 1 || !ruler.reaches(measured, guess + 1)))
      return guess;
    return partition_point(1, count, [&](int bin) { return ruler.reaches(measured, bin); }) - 1;
  }
};

template <class Side, class Edges>
struct edge_binning {
  const bin_edges<Edges>& bins;
  value_of<Edges> lower = edge(0);
  value_of<Edges> upper = edge(bins.count);

  LANEFOLD_CALLS_USER_CODE
  [[nodiscard]] LANEFOLD_HOST_DEVICE value_of<Edges> edge(int64 index) const {
    return Side::read(bins.edges, index);
  }

  template <class Sample>
  LANEFOLD_HOST_DEVICE int operator()(const Sample& sample) const {
    if (!is_within(sample, lower, upper, bins.last_edge)) return no_bin;
    return partition_point(1, static_cast<int>(bins.count),
                           [&](int bin) { return is_at_most(edge(bin), sample); }) -
           1;
  }
};

template <class Side, class Sample, class Lower, class Upper>
LANEFOLD_HOST_DEVICE even_binning<Sample, Lower, Upper> binning_of(const even_bins<Lower, Upper>& bins) {
  return {bins};
}

template <class Side, class Sample, class Edges>
LANEFOLD_HOST_DEVICE edge_binning<Side, Edges> binning_of(const bin_edges<Edges>& bins) {
  return {bins};
}

}  // namespace lanefold::detail
