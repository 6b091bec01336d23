// A total as one block publishes it to others.
#pragma once

#include <lanefold/collectives/look_back_tree.hpp>
#include <lanefold/simt/memory.hpp>

namespace lanefold::detail {

template <class T>
class tagged_record {
  static constexpr int value_words = raw<sizeof(T)>::word_count;
  static constexpr int word_count = tagged_words(sizeof(T));
  static constexpr int words_per_access = smaller(word_count, 2);

 public:
  static LANEFOLD_DEVICE tagged_record of(const T& total, uint32 tag) {
    const auto bits = to_raw(total);
    tagged_record record;
    LANEFOLD_UNROLL
    for (int word = 0; word < value_words; ++word) record.words_[word] = uint64{tag} << 32 | bits.words[word];
    return record;
  }

  static LANEFOLD_DEVICE tagged_record load(const uint64* place) {
    tagged_record record;
    LANEFOLD_UNROLL
    for (int word = 0; word < word_count; word += words_per_access) {
      atomic_load<words_per_access>(place + word, record.words_ + word);
    }
    return record;
  }

  LANEFOLD_DEVICE void store(uint64* place) const {
    LANEFOLD_UNROLL
    for (int word = 0; word < word_count; word += words_per_access) {
      atomic_store<words_per_access>(place + word, words_ + word);
    }
  }

  // Whether all of it is from the launch with this tag.
  [[nodiscard]] LANEFOLD_DEVICE bool has(uint32 tag) const {
    bool is_whole = true;
    LANEFOLD_UNROLL
    for (int word = 0; word < value_words; ++word) is_whole &= words_[word] >> 32 == tag;
    return is_whole;
  }

  [[nodiscard]] LANEFOLD_DEVICE raw<sizeof(T)> bits() const {
    raw<sizeof(T)> value;
    LANEFOLD_UNROLL
    for (int word = 0; word < value_words; ++word) value.words[word] = static_cast<uint32>(words_[word]);
    return value;
  }

 private:
  uint64 words_[word_count] = {};
};

}  // namespace lanefold::detail
