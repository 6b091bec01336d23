// Every kind of item through scan, reduce and transform, at tile borders and pointer offsets.
#include <gtest/gtest.h>

#include <complex>
#include <cstdint>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/odd_items.hpp"

namespace lanefold::test {
namespace {

// `make` turns random bits into an item. `op` is exactly associative on such items.
template <class Make, class Op>
void expect_items_to_work(Make make, Op op) {
  using item = decltype(make(0));
  int offset = 0;
  for (const std::int64_t count : border_counts(sizeof(item))) {
    const auto items =
        tabulate(count, [&](std::int64_t index) { return make(scramble(run_seed() + index)); });
    expect_folds(items, op, serial_scan(items, op), offset % 5, offset % 3);

    const buffer in(items, offset % 3);
    const auto copy = buffer<item>::unwritten(count, offset % 4);
    lanefold::transform(backend(), in.data(), copy.data(), count, identity{});
    EXPECT_TRUE(holds(copy, items));
    ++offset;
  }
}

template <class Integer>
Integer low_bits(std::uint64_t bits) {
  return static_cast<Integer>(bits);
}

// Sums of these are exact in any order.
template <class Real>
Real small_whole(std::uint64_t bits) {
  return static_cast<Real>(static_cast<int>(bits % 7) - 3);
}

template <class Complex>
Complex small_complex(std::uint64_t bits) {
  using part = typename Complex::value_type;
  return {small_whole<part>(bits), small_whole<part>(bits >> 32)};
}

enum class signal : std::uint16_t { none };

struct last_signal {
  LANEFOLD_HOST_DEVICE signal operator()(signal left, signal right) const {
    return right == signal::none ? left : right;
  }
};

struct padded_record {
  std::uint8_t first_tag;
  struct {
    double sum;
    std::uint8_t last_tag;
  } inner;

  friend bool operator==(const padded_record& a, const padded_record& b) {
    return a.first_tag == b.first_tag && a.inner.sum == b.inner.sum && a.inner.last_tag == b.inner.last_tag;
  }
};

struct merge_padded {
  LANEFOLD_HOST_DEVICE padded_record operator()(padded_record left, padded_record right) const {
    return {left.first_tag, {left.inner.sum + right.inner.sum, right.inner.last_tag}};
  }
};

using ItemTypes = backend_test;

TEST_F(ItemTypes, Bool) {
  expect_items_to_work([](std::uint64_t bits) { return bits % 2 == 1; }, bit_xor{});
}

TEST_F(ItemTypes, Integers) {
  expect_items_to_work(low_bits<std::int8_t>, plus{});
  expect_items_to_work(low_bits<std::uint16_t>, plus{});
  expect_items_to_work(low_bits<std::int32_t>, plus{});
  expect_items_to_work(low_bits<std::uint64_t>, plus{});
}

TEST_F(ItemTypes, Floats) {
  expect_items_to_work(small_whole<float>, plus{});
  expect_items_to_work(small_whole<double>, plus{});
  expect_items_to_work([](std::uint64_t bits) { return float16(bits % 60'000); }, maximum{});
}

TEST_F(ItemTypes, ComplexNumbers) {
  expect_items_to_work(small_complex<complex<float>>, plus{});
  expect_items_to_work(small_complex<std::complex<double>>, plus{});
}

TEST_F(ItemTypes, Enums) {
  expect_items_to_work([](std::uint64_t bits) { return bits % 50 == 0 ? signal(bits >> 48) : signal::none; },
                       last_signal{});
}

TEST_F(ItemTypes, NestedAndPaddedStructs) {
  const auto make = [](std::uint64_t bits) {
    return padded_record{low_bits<std::uint8_t>(bits),
                         {small_whole<double>(bits), low_bits<std::uint8_t>(bits >> 8)}};
  };
  expect_items_to_work(make, merge_padded{});
}

TEST_F(ItemTypes, StructsOfOddSizes) {
  expect_items_to_work(map_bundle<std::uint8_t, 3>::from_bits, compose_bundles{});
  expect_items_to_work(map_bundle<std::uint8_t, 7>::from_bits, compose_bundles{});
  expect_items_to_work(map_bundle<std::uint32_t, 3>::from_bits, compose_bundles{});
}

TEST_F(ItemTypes, OverAlignedStructs) {
  expect_items_to_work(map_bundle<std::uint32_t, 2, 64>::from_bits, compose_bundles{});
}

TEST_F(ItemTypes, TheLargestAndMostAlignedStruct) {
  expect_items_to_work(map_bundle<std::uint64_t, 64, 256>::from_bits, compose_bundles{});
}

TEST_F(ItemTypes, NoDefaultConstructorIsNeeded) {
  const auto make = [](std::uint64_t bits) { return opaque_map(random_maps(1, bits).front()); };
  expect_items_to_work(make, compose_opaque(compose{}));
}

}  // namespace
}  // namespace lanefold::test
