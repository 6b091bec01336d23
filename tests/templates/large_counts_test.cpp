// Counts and byte offsets beyond 32 bits.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/checks.hpp"

namespace lanefold::test {
namespace {

// An output that keeps one item.
struct keeps_one_item {
  std::int64_t* target;
  std::int64_t kept_index;

  struct reference {
    std::int64_t* target;
    LANEFOLD_HOST_DEVICE reference& operator=(std::int64_t value) {
      if (target != nullptr) *target = value;
      return *this;
    }
  };
  using value_type = void;

  LANEFOLD_HOST_DEVICE reference operator[](std::int64_t index) const {
    return {index == kept_index ? target : nullptr};
  }
  LANEFOLD_HOST_DEVICE keeps_one_item operator+(std::int64_t steps) const {
    return {target, kept_index - steps};
  }
};

using LongCounts = backend_test;

TEST_F(LongCounts, AnIndexBeyondThirtyTwoBits) {
  constexpr std::int64_t count = (std::int64_t{1} << 32) + 1;
  const auto out = buffer<std::int64_t>::unwritten(2);
  lanefold::inclusive_scan(backend(), constant_iterator<std::int64_t>(1),
                           keeps_one_item{out.data(), count - 1}, count);
  lanefold::reduce(backend(), counting_iterator<std::int64_t>(0), out.data() + 1, count, maximum{});
  EXPECT_TRUE(holds(out, {count, count - 1}));
}

TEST_F(LongCounts, AByteOffsetBeyondThirtyTwoBits) {
  constexpr std::int64_t count = (std::int64_t{1} << 30) + 4096;
  const owned_bytes memory(allocate_bytes(count * sizeof(std::uint32_t)));
  auto* const items = reinterpret_cast<std::uint32_t*>(memory.get());
  lanefold::transform(backend(), counting_iterator(0U), items, count, identity{});
  lanefold::transform(backend(), items, constant_iterator(1U), items, count, plus{});

  std::vector<std::uint32_t> chunk(1 << 24);
  for (std::int64_t first = 0; first < count; first += std::ssize(chunk)) {
    chunk.resize(std::min(std::ssize(chunk), count - first));
    copy_bytes(chunk.data(), items + first, chunk.size() * sizeof(std::uint32_t));
    const auto successor = [=](std::int64_t index) { return static_cast<std::uint32_t>(first + index + 1); };
    ASSERT_TRUE(same_items(chunk, tabulate(std::ssize(chunk), successor))) << "from item " << first;
  }
}

TEST_F(LongCounts, AnExclusiveScanInPlaceOfMillionsOfOnes) {
  const buffer ones(std::vector(1 << 22, 1));
  lanefold::exclusive_scan(backend(), ones.data(), ones.data(), ones.size(), plus{}, 0);
  EXPECT_TRUE(holds(ones, tabulate(ones.size(), [](std::int64_t index) { return static_cast<int>(index); })));
}

}  // namespace
}  // namespace lanefold::test
