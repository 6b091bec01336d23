// Any byte but zero is true.
#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <lanefold/sort.hpp>

#include "support/checks.hpp"
#include "support/counts.hpp"

namespace lanefold::test {
namespace {

using Bools = backend_test;

struct flagged {
  std::int16_t weight;
  bool is_set;
  std::uint8_t level;
};

struct nested_flags {
  float16 weight;
  flagged inner;
  bool more[2];
  tuple<std::uint8_t, bool> pair;
};

struct bit_flags {
  bool shares_its_byte : 1;
  unsigned rest : 7;
  bool has_padding : 1;
};

struct set_by_default {
  std::array<std::uint8_t, 20> bytes{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
};

static_assert(detail::is_same<detail::bool_bytes<nested_flags>::type, detail::index_list<4, 6, 7, 9>>);
static_assert(!detail::has_bools<bit_flags> && !detail::has_bools<set_by_default>);

struct flag_as_int {
  LANEFOLD_HOST_DEVICE int operator()(const flagged& item) const { return static_cast<int>(item.is_set); }
  LANEFOLD_HOST_DEVICE int operator()(tuple<bool, int> item) const { return static_cast<int>(get<0>(item)); }
};

// Every third is zero, and the others go through all other values.
std::vector<std::uint8_t> odd_bytes(std::int64_t count) {
  return tabulate(count, [](std::int64_t index) {
    return static_cast<std::uint8_t>(index % 3 == 0 ? 0 : 255 - index % 255);
  });
}

const bool* as_bools(const buffer<std::uint8_t>& bytes) {
  return reinterpret_cast<const bool*>(bytes.data());
}

template <class In>
std::int64_t sum_of(const In& in, std::int64_t count) {
  const auto sum = buffer<std::int64_t>::unwritten(1);
  lanefold::reduce(backend(), in, sum.data(), count);
  return sum.read().front();
}

TEST_F(Bools, EachCountsOnceThroughAnyIterator) {
  for (const int offset : {0, 3}) {
    const buffer bytes(odd_bytes(3000), offset);
    const bool* in = as_bools(bytes);
    EXPECT_EQ(sum_of(in, 3000), 2000);
    EXPECT_EQ(sum_of(reverse_iterator(in + 3000), 3000), 2000);
    EXPECT_EQ(sum_of(strided_iterator(in + 1, 3), 1000), 1000);
    EXPECT_EQ(sum_of(permutation_iterator(in, counting_iterator(0), 3000), 3000), 2000);
    EXPECT_EQ(sum_of(cache_modified<load_hint::streaming>(in), 3000), 2000);
    EXPECT_EQ(sum_of(transform_iterator(zip_iterator(in, counting_iterator(0)), flag_as_int{}), 3000), 2000);
  }
}

TEST_F(Bools, AFieldCountsOnce) {
  const buffer bytes(odd_bytes(3000 * sizeof(flagged)));
  EXPECT_EQ(sum_of(transform_iterator(reinterpret_cast<const flagged*>(bytes.data()), flag_as_int{}), 3000),
            2000);
}

TEST_F(Bools, FlagsSelectOneItemEach) {
  const buffer bytes(odd_bytes(3000));
  const auto out = buffer<int>::unwritten(2000);
  const auto found = buffer<int>::unwritten(1);
  lanefold::select_flagged(backend(), counting_iterator(0), as_bools(bytes), out.data(), found.data(), 3000);
  EXPECT_TRUE(holds(found, {2000}));
  EXPECT_TRUE(holds(out, tabulate(2000, [](std::int64_t at) { return static_cast<int>(at + at / 2 + 1); })));
}

TEST_F(Bools, AllTrueBytesAreEqual) {
  const buffer bytes(odd_bytes(3072));
  const auto out = buffer<std::uint8_t>::unwritten(3072);
  auto* const out_bools = reinterpret_cast<bool*>(out.data());
  const auto sorted = tabulate(3072, [](std::int64_t index) -> std::uint8_t { return index < 1024 ? 0 : 1; });
  lanefold::radix_sort(backend(), as_bools(bytes), out_bools, 3072);
  EXPECT_TRUE(holds(out, sorted));
  lanefold::merge_sort(backend(), as_bools(bytes), out_bools, 3072);
  EXPECT_TRUE(holds(out, sorted));
  lanefold::inclusive_scan(backend(), as_bools(bytes), out_bools, 3072, bit_xor{});
  EXPECT_TRUE(holds(out, tabulate(3072, [](std::int64_t index) -> std::uint8_t { return index % 3 == 1; })));

  const auto counts = buffer<int>::unwritten(2);
  lanefold::histogram(backend(), as_bools(bytes), even_bins(2, 0, 2), counts.data(), 3072);
  EXPECT_TRUE(holds(counts, {1024, 2048}));
  lanefold::unique(backend(), as_bools(bytes), out_bools, counts.data(), 3072);
  EXPECT_EQ(counts.read().front(), 2048);
}

}  // namespace
}  // namespace lanefold::test
