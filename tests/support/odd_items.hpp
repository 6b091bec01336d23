// Items of any size and alignment, and one with no default constructor. Their operators do not commute.
#pragma once

#include <cstdint>

#include "support/items.hpp"

namespace lanefold::test {

// Affine maps that share one scale, which fill an item of any size and alignment.
template <class Word, int Words, int Alignment = alignof(Word)>
struct alignas(Alignment) map_bundle {
  Word scale;
  Word shifts[Words - 1];

  friend bool operator==(const map_bundle&, const map_bundle&) = default;

  static map_bundle from_bits(std::uint64_t bits) {
    map_bundle maps{static_cast<Word>(bits | 1), {}};
    for (Word& shift : maps.shifts) shift = static_cast<Word>(bits = scramble(bits));
    return maps;
  }
};

struct compose_bundles {
  template <class Word, int Words, int Alignment>
  LANEFOLD_HOST_DEVICE auto operator()(const map_bundle<Word, Words, Alignment>& left,
                                       map_bundle<Word, Words, Alignment> right) const
      -> map_bundle<Word, Words, Alignment> {
    LANEFOLD_KEEP_ROLLED
    for (int word = 0; word < Words - 1; ++word) right.shifts[word] += right.scale * left.shifts[word];
    right.scale *= left.scale;
    return right;
  }
};

// Neither it nor its operator can be made from nothing.
class opaque_map {
 public:
  LANEFOLD_HOST_DEVICE explicit opaque_map(affine map) : map_(map) {}
  [[nodiscard]] LANEFOLD_HOST_DEVICE affine map() const { return map_; }
  friend bool operator==(const opaque_map&, const opaque_map&) = default;

 private:
  affine map_;
};

struct compose_opaque {
  explicit compose_opaque(compose composer) : inner(composer) {}
  LANEFOLD_HOST_DEVICE opaque_map operator()(opaque_map left, opaque_map right) const {
    return opaque_map(inner(left.map(), right.map()));
  }
  compose inner;
};

}  // namespace lanefold::test
