// The numbers of close keys or those of far keys. One copy of the sums serves both, as it is slow to compile.
#pragma once

#include <lanefold/iterators/adaptor.hpp>

namespace lanefold::detail {

template <class Close, class Far>
class key_numbers : public iterator_adaptor<key_numbers<Close, Far>, Close, uint32, uint32> {
 public:
  LANEFOLD_DEVICE key_numbers(bool are_close, const Close& of_close, const Far& of_far)
      : key_numbers::iterator_adaptor(of_close), of_far_(of_far), are_close_(are_close) {}

  LANEFOLD_HOST_DEVICE uint32 operator[](int64 index) const {
    return are_close_ ? this->base_[index] : of_far_[index];
  }

 private:
  friend access;

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(const packet_rows<Length, Rows>& rows) const {
    if (are_close_) return access::load(this->base_, rows);
    return access::load(of_far_, rows);
  }

  template <class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor& visit) const {
    if (are_close_) return access::for_each_leaf(this->base_, visit);
    access::for_each_leaf(of_far_, visit);
  }

  Far of_far_;
  bool are_close_;
};

}  // namespace lanefold::detail
