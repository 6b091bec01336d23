// Runs of equal keys.
#pragma once

#include <lanefold/iterators/facade.hpp>

namespace lanefold::detail {

template <class Keys, class Equal>
struct key_runs {
  Keys keys;
  Equal equal;

  // Whether one run ends at `index` and another begins after it.
  [[nodiscard]] bool changes_after(int64 index) const {
    return !detail::convert<bool>(
        detail::call_on_host(equal, access::read(keys, index), access::read(keys, index + 1)));
  }
};

// Kernels read tail flags from this: 1 for the last item of a run, and 0 elsewhere.
template <class Keys, class Equal>
class run_end_flags : public iterator_facade<run_end_flags<Keys, Equal>, uint8, uint8> {
 public:
  LANEFOLD_DEVICE run_end_flags(const key_runs<Keys, Equal>& runs, int64 count)
      : runs_(runs), last_(count - 1) {}

 private:
  friend access;

  static LANEFOLD_HOST_DEVICE constexpr packet_facts packets() { return access::packets<Keys>(); }

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(const packet_rows<Length, Rows>& rows) const {
    const auto keys = access::load(runs_.keys, rows);
    const auto following = make_packet<value_of<Keys>, Rows>([&](int row) {
      const int64 index = rows.index(row, Length - 1);
      return access::load_item(runs_.keys, index == last_ ? index : index + 1);
    });
    return make_batch<uint8, Length, Rows>([&](int row, int item) -> uint8 {
      if (item == Length - 1 && rows.index(row, item) == last_) return 1;
      return are_equal(keys[row][item], item == Length - 1 ? following[row] : keys[row][item + 1]) ? 0 : 1;
    });
  }

  [[nodiscard]] LANEFOLD_DEVICE bool are_equal(const value_of<Keys>& left,
                                               const value_of<Keys>& right) const {
    return detail::convert<bool>(detail::call_in_kernel(runs_.equal, left, right));
  }

  const key_runs<Keys, Equal>& runs_;
  int64 last_;
};

}  // namespace lanefold::detail
