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

enum class run_border { first, last };

// Kernels read head or tail flags from this: 1 for the first or last item of a run, and 0 elsewhere.
template <run_border Border, class Keys, class Equal>
class run_border_flags : public iterator_facade<run_border_flags<Border, Keys, Equal>, uint8, uint8> {
 public:
  LANEFOLD_DEVICE run_border_flags(const key_runs<Keys, Equal>& runs, int64 count)
      : runs_(runs), outermost_(Border == run_border::first ? 0 : count - 1) {}

 private:
  friend access;

  static LANEFOLD_HOST_DEVICE constexpr packet_facts packets() { return access::packets<Keys>(); }

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(const packet_rows<Length, Rows>& rows) const {
    constexpr int step = Border == run_border::first ? -1 : 1;
    constexpr int outer_item = Border == run_border::first ? 0 : Length - 1;
    const auto keys = access::load(runs_.keys, rows);
    const auto outside = make_packet<value_of<Keys>, Rows>([&](int row) {
      const int64 index = rows.index(row, outer_item);
      return access::load_item(runs_.keys, index == outermost_ ? index : index + step);
    });
    return make_batch<uint8, Length, Rows>([&](int row, int item) -> uint8 {
      if (item == outer_item && rows.index(row, item) == outermost_) return 1;
      const auto& key = keys[row][item];
      const auto& neighbour = item == outer_item ? outside[row] : keys[row][item + step];
      return (step < 0 ? are_equal(neighbour, key) : are_equal(key, neighbour)) ? 0 : 1;
    });
  }

  [[nodiscard]] LANEFOLD_DEVICE bool are_equal(const value_of<Keys>& left,
                                               const value_of<Keys>& right) const {
    return detail::convert<bool>(detail::call_in_kernel(runs_.equal, left, right));
  }

  const key_runs<Keys, Equal>& runs_;
  int64 outermost_;
};

}  // namespace lanefold::detail
