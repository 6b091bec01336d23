// A scan's operator sees only real items and real partial results, in order, with none lost or repeated.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using Scan = backend_test;

TEST_F(Scan, InclusiveJoinsOnlyNeighbours) {
  for (const std::int64_t count : deep_border_counts(sizeof(interval))) {
    const buffer<int> was_misused{0};
    const join op{was_misused.data()};
    const buffer in(unit_intervals(count));
    const auto out = buffer<interval>::unwritten(count);
    const auto memory = dirty_scratch(scan_scratch_bytes(in.data(), out.data(), count, op));
    lanefold::inclusive_scan(backend(), in.data(), out.data(), count, op, no_init,
                             scratch(memory.data(), memory.size()));
    const auto from_zero = [](std::int64_t index) { return interval{0, static_cast<int>(index) + 1}; };
    ASSERT_TRUE(holds(out, tabulate(count, from_zero)));
    ASSERT_TRUE(holds(was_misused, {0})) << count << " items";
  }
}

TEST_F(Scan, ExclusiveJoinsInitOnceOnTheLeft) {
  for (const std::int64_t count : border_counts(sizeof(interval))) {
    const buffer<int> was_misused{0};
    const buffer in(unit_intervals(count));
    const auto out = buffer<interval>::unwritten(count);
    lanefold::exclusive_scan(backend(), in.data(), out.data(), count, join{was_misused.data()},
                             interval{-5, 0});
    const auto from_init = [](std::int64_t index) { return interval{-5, static_cast<int>(index)}; };
    ASSERT_TRUE(holds(out, tabulate(count, from_init)));
    ASSERT_TRUE(holds(was_misused, {0})) << count << " items";
  }
}

}  // namespace
}  // namespace lanefold::test
