// A reduce's operator sees only real items and real partial results, in order, with none lost or repeated.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using Reduce = backend_test;

TEST_F(Reduce, JoinsOnlyNeighbours) {
  for (const std::int64_t count : deep_border_counts(sizeof(interval))) {
    const buffer<int> was_misused{0};
    const join op{was_misused.data()};
    const buffer in(unit_intervals(count));
    const auto out = buffer<interval>::unwritten(1);
    const auto memory = dirty_scratch(reduce_scratch_bytes(in.data(), out.data(), count, op));
    lanefold::reduce(backend(), in.data(), out.data(), count, op, no_init,
                     scratch(memory.data(), memory.size()));
    ASSERT_TRUE(holds(out, {{0, static_cast<int>(count)}}));
    ASSERT_TRUE(holds(was_misused, {0})) << count << " items";
  }
}

}  // namespace
}  // namespace lanefold::test
