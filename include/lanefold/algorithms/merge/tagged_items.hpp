// An array in the look-back's kind of scratch, by which one launch of a call hands results to the next. Its
// words carry the call's tag, so the stream's kept buffer serves, and nothing has to be allocated or cleared.
#pragma once

#include <lanefold/algorithms/framework/scratch_items.hpp>
#include <lanefold/collectives/tagged_record.hpp>

namespace lanefold::detail {

template <class T>
class tagged_items {
 public:
  static LANEFOLD_HOST_DEVICE constexpr uint64 words_for(int64 count) {
    return static_cast<uint64>(count) * record_words(sizeof(T));
  }

  // The array lies at the start of the launch's scratch.
  LANEFOLD_DEVICE explicit tagged_items(const tiling& tiles) : words_(tiles.records), tag_(tiles.tag) {}

  [[nodiscard]] LANEFOLD_DEVICE T get(int64 index) const { return from_raw<T>(record(index).bits()); }
  [[nodiscard]] LANEFOLD_DEVICE bool is_set(int64 index) const { return record(index).has(tag_); }

  LANEFOLD_DEVICE void set(int64 index, const T& item) const {
    tagged_record<T>::of(item, tag_).store(words_ + words_for(index));
  }

  // The launch as a look-back sees it, whose tree lies after `count` items.
  [[nodiscard]] static LANEFOLD_DEVICE tiling after(int64 count, tiling tiles) {
    tiles.records += words_for(count);
    return tiles;
  }

 private:
  // An earlier launch has written it, so a plain load will do, which the multiprocessor's cache can serve.
  [[nodiscard]] LANEFOLD_DEVICE tagged_record<T> record(int64 index) const {
    return scratch_items<tagged_record<T>>(words_ + words_for(index)).get(0);
  }

  uint64* words_;
  uint32 tag_;
};

}  // namespace lanefold::detail
