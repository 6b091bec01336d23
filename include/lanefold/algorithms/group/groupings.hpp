// The ways in which items fall into groups.
#pragma once

#include <lanefold/algorithms/histogram/binning.hpp>
#include <lanefold/iterators/adaptor.hpp>

namespace lanefold::detail {

// There is a group for each distinct key.
template <class Keys>
struct keyed_groups {
  Keys source;
};

// The other groups are numbered from zero up to their `size()`, and may be empty.
inline constexpr int64 max_groups = 0x7fff'ffff;

struct index_binning {
  int64 count;

  template <class Index>
  LANEFOLD_HOST_DEVICE int operator()(Index index) const {
    // A negative index becomes a larger word than any count.
    using word = conditional<(sizeof(Index) > 4), uint64, uint32>;
    const auto place = static_cast<word>(index);  // NOLINT(bugprone-signed-char-misuse): an int8 is a number
    return place < static_cast<word>(count) ? static_cast<int>(place) : no_bin;
  }
};

// Each item has its group's number. One that is out of range is bad data.
template <class Indices>
struct indexed_groups {
  Indices source;
  int64 count;

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 size() const { return count; }

  [[nodiscard]] LANEFOLD_HOST_DEVICE fault fault_of(int64 position, value_of<Indices> index) const {
    const bool is_bad = index_binning{count}(index) == no_bin;
    return {is_bad ? fault_kind::index_out_of_range : fault_kind::none, position,
            detail::convert<int64>(index), count};
  }
};

// Each item has a sample, and goes to that sample's bin or to none. Where the samples of several channels
// take turns, each channel has its own bins.
template <bool HasChannels, class Bins, class Samples>
struct binned_groups {
  Bins bins;
  Samples source;
  int64 channels = 1;

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 size() const { return bins.count * channels; }
};

template <class Groups>
inline constexpr bool are_keyed = false;
template <class Keys>
inline constexpr bool are_keyed<keyed_groups<Keys>> = true;

// The number of each item's group. An item in no group gets the number after the last.
template <bool HasChannels, class Source, class Binning>
class group_numbers
    : public iterator_adaptor<group_numbers<HasChannels, Source, Binning>, Source, uint32, uint32> {
 public:
  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE group_numbers(const Source& source, const Binning& binning, int64 bins, int64 channels)
      : group_numbers::iterator_adaptor(source),
        binning_(binning),
        bins_(static_cast<uint32>(bins)),
        channels_(static_cast<uint32>(channels)) {}

  LANEFOLD_HOST_DEVICE uint32 operator[](int64 index) const {
    return number_of(access::read(this->base_, index), channel_of(index));
  }

 private:
  friend access;

  [[nodiscard]] LANEFOLD_HOST_DEVICE uint32 channel_of(int64 index) const {
    return HasChannels ? static_cast<uint32>(static_cast<uint64>(index) % channels_) : 0;
  }

  LANEFOLD_CALLS_USER_CODE
  [[nodiscard]] LANEFOLD_HOST_DEVICE uint32 number_of(const value_of<Source>& item, uint32 channel) const {
    const int bin = binning_(item);
    return bin == no_bin ? channels_ * bins_ : channel * bins_ + static_cast<uint32>(bin);
  }

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(const packet_rows<Length, Rows>& rows) const {
    const auto items = access::load(this->base_, rows);
    uint32 channel = 0;
    return make_batch<uint32, Length, Rows>([&](int row, int item) {
      // Only a packet's first item pays for a division.
      const uint32 next = channel + 1 == channels_ ? 0 : channel + 1;
      if constexpr (HasChannels) channel = item == 0 ? channel_of(rows.index(row, 0)) : next;
      return number_of(items[row][item], channel);
    });
  }

  Binning binning_;
  uint32 bins_;
  uint32 channels_;
};

LANEFOLD_CALLS_USER_CODE
template <class Side, class Indices>
LANEFOLD_HOST_DEVICE auto numbers_of(const indexed_groups<Indices>& groups) {
  return group_numbers<false, Indices, index_binning>(groups.source, {groups.count}, groups.count, 1);
}

LANEFOLD_CALLS_USER_CODE
template <class Side, bool HasChannels, class Bins, class Samples>
LANEFOLD_HOST_DEVICE auto numbers_of(const binned_groups<HasChannels, Bins, Samples>& groups) {
  using binning = decltype(binning_of<Side, value_of<Samples>>(groups.bins));
  return group_numbers<HasChannels, Samples, binning>(
      groups.source, binning_of<Side, value_of<Samples>>(groups.bins), groups.bins.count, groups.channels);
}

// Once an item has turned out to be in no group, this looks for it at every `stride`-th position, and reports
// it if it is bad data. So the loops over all items need no code for reports.
LANEFOLD_CALLS_USER_CODE
template <class Side, class Indices>
LANEFOLD_HOST_DEVICE void report_stray(const indexed_groups<Indices>& groups, int64 first, int64 end,
                                       int64 stride = 1) {
  LANEFOLD_KEEP_ROLLED
  for (int64 position = first; position < end; position += stride) {
    const fault found = groups.fault_of(position, Side::read(groups.source, position));
    if (found.exists()) return report(found);
  }
}

template <class Side, bool HasChannels, class Bins, class Samples>
LANEFOLD_HOST_DEVICE void report_stray(const binned_groups<HasChannels, Bins, Samples>& /*groups*/,
                                       int64 /*first*/, int64 /*end*/, int64 /*stride*/ = 1) {}

// A kernel calls it once for each group.
template <class Groups>
LANEFOLD_DEVICE void check_group([[maybe_unused]] const Groups& groups, [[maybe_unused]] int64 group) {
  if constexpr (requires { groups.bins; }) {
    if (group < groups.bins.count) check_bin(groups.bins, group);
  }
}

}  // namespace lanefold::detail
