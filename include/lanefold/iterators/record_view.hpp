#pragma once

#include <lanefold/iterators/adaptor.hpp>

namespace lanefold::detail {

// A zip whose items are read as Record: a struct described at run time, or another library's tuple.
// It serves our algorithms only.
template <class Record, class Zip>
class record_view : public iterator_adaptor<record_view<Record, Zip>, Zip, Record> {
 public:
  record_view() = default;
  LANEFOLD_HOST_DEVICE explicit record_view(const Zip& zip) : record_view::iterator_adaptor(zip) {}

  LANEFOLD_HOST_DEVICE reference_of<Zip> operator[](int64 index) const { return this->base_[index]; }

 private:
  friend access;

  template <class Value>
  static LANEFOLD_HOST_DEVICE constexpr bool accepts() {
    return is_convertible<Record, Value> && access::accepts<Zip, Record>();
  }

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(const packet_rows<Length, Rows>& rows) const {
    const auto items = access::load(this->base_, rows);
    return make_batch<Record, Length, Rows>(
        [&](int row, int item) { return detail::convert<Record>(items[row][item]); });
  }

  template <class Value, int Length>
  LANEFOLD_DEVICE void store(int64 first, const packet<Value, Length>& values) const {
    access::store(this->base_, first, convert_packet<Record>(values));
  }
};

}  // namespace lanefold::detail
