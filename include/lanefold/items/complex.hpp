// A complex item that needs no standard header. It is laid out and aligned like std::complex.
#pragma once

#include <lanefold/core/config.hpp>

namespace lanefold {

template <class T>
class complex {
 public:
  using value_type = T;

  complex() = default;
  LANEFOLD_HOST_DEVICE constexpr complex(T real, T imag = 0) : real_(real), imag_(imag) {}

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr T real() const { return real_; }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr T imag() const { return imag_; }

  friend LANEFOLD_HOST_DEVICE constexpr bool operator==(complex a, complex b) {
    return a.real_ == b.real_ && a.imag_ == b.imag_;
  }

  friend LANEFOLD_HOST_DEVICE constexpr complex operator-(complex a) { return {-a.real_, -a.imag_}; }

  friend LANEFOLD_HOST_DEVICE constexpr complex operator+(complex a, complex b) {
    return {a.real_ + b.real_, a.imag_ + b.imag_};
  }

  friend LANEFOLD_HOST_DEVICE constexpr complex operator-(complex a, complex b) {
    return {a.real_ - b.real_, a.imag_ - b.imag_};
  }

  friend LANEFOLD_HOST_DEVICE constexpr complex operator*(complex a, complex b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }

  friend LANEFOLD_HOST_DEVICE constexpr complex operator/(complex a, complex b) {
    // Scaling by the divisor's larger part keeps its squared norm from overflowing.
    const T scale = magnitude(b.real_) > magnitude(b.imag_) ? magnitude(b.real_) : magnitude(b.imag_);
    if (scale == 0) return {a.real_ / scale, a.imag_ / scale};
    const complex conjugate{b.real_ / scale, -b.imag_ / scale};
    const complex numerator = a * conjugate;
    const T denominator = (b * conjugate).real_;
    return {numerator.real_ / denominator, numerator.imag_ / denominator};
  }

  LANEFOLD_HOST_DEVICE constexpr complex& operator+=(complex other) { return *this = *this + other; }
  LANEFOLD_HOST_DEVICE constexpr complex& operator-=(complex other) { return *this = *this - other; }
  LANEFOLD_HOST_DEVICE constexpr complex& operator*=(complex other) { return *this = *this * other; }
  LANEFOLD_HOST_DEVICE constexpr complex& operator/=(complex other) { return *this = *this / other; }

 private:
  static LANEFOLD_HOST_DEVICE constexpr T magnitude(T part) { return part < 0 ? -part : part; }

  T real_;
  T imag_;
};

}  // namespace lanefold
