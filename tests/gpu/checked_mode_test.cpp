// The checked mode, where the data to check lies on the device.
#include <cstdlib>
#include <numeric>
#include <optional>
#include <string>

#include "gpu/support/graph.hpp"
#include "gpu/support/grouping_test.hpp"
#include "gpu/support/refusal.hpp"

namespace lanefold::test {
namespace {

using std::int64_t, std::uint32_t, std::vector;

// Enough that many blocks race to report the faults which follow the first.
constexpr int64_t count = 1'000'000;
constexpr int64_t first_fault = 654'321;
constexpr uint32_t unwritten = 7;

template <class Item>
vector<Item> numbers_below(int64_t end) {
  vector<Item> items(end);
  std::iota(items.begin(), items.end(), Item{0});
  return items;
}

class CheckedMode : public GroupingTest {
 protected:
  CheckedMode() {
    if (const char* value = std::getenv(variable)) earlier_value_ = value;
    setenv(variable, "1", 1);
  }

  ~CheckedMode() override {
    if (earlier_value_) {
      setenv(variable, earlier_value_->c_str(), 1);
    } else {
      unsetenv(variable);
    }
  }

 private:
  static constexpr const char* variable = "LANEFOLD_CHECK";
  std::optional<std::string> earlier_value_;
};

TEST_P(CheckedMode, PassesGoodData) {
  grouping_workload work;
  EXPECT_TRUE(groups_right(work, 1, {stream()}));
}

TEST_P(CheckedMode, ReportsTheFirstBadIndexAndWritesNothing) {
  // A load from so far away would leave the process unable to use the GPU.
  vector<int64_t> positions = numbers_below<int64_t>(count);
  std::fill(positions.begin() + first_fault, positions.end(), int64_t{1} << 40);
  device_array indices(positions, stream());
  const device_array values(numbers_below<uint32_t>(count), stream());
  const device_array out(vector(count, unwritten), stream());
  const auto gather = [&] { groupings().gather(values.items(), indices.items(), out.data(), {stream()}); };

  EXPECT_THAT(gather,
              is_refused(error_code::invalid, "item 654321 of the input has the index 1099511627776"));
  EXPECT_TRUE(out.holds(vector(count, unwritten), stream()));

  indices.write(numbers_below<int64_t>(count), stream());
  gather();
  EXPECT_TRUE(out.holds(numbers_below<uint32_t>(count), stream()));
}

TEST_P(CheckedMode, ReportsTheFirstBadOffsetAndWritesNothing) {
  vector<int64_t> borders = numbers_below<int64_t>(count + 1);
  std::reverse(borders.begin() + first_fault, borders.end());
  const device_array offsets(borders, stream());
  const device_array items(numbers_below<uint32_t>(count), stream());
  const device_array out(vector(count, unwritten), stream());
  const indices_in begins = offsets.items().first(count);
  const indices_in ends = offsets.items().last(count);

  const auto refused =
      is_refused(error_code::invalid, "segment 654321 ends at 999999, before it begins at 1000000");
  EXPECT_THAT([&] { groupings().sum_by_offsets(items.items(), offsets.items(), out.data(), {stream()}); },
              refused);
  EXPECT_THAT([&] { groupings().sum_by_ranges(items.items(), begins, ends, out.data(), {stream()}); },
              refused);
  EXPECT_TRUE(out.holds(vector(count, unwritten), stream()));
}

TEST_P(CheckedMode, ReportsTheFirstBadEdgeAndWritesNothing) {
  const device_array<uint32_t> edges({0, 4, 3, 8, 6}, stream());
  const device_array items(numbers_below<uint32_t>(10), stream());
  const device_array out(vector(4, -1.0), stream());

  EXPECT_THAT([&] { groupings().histogram_by_edges(items.items(), edges.items(), out.data(), {stream()}); },
              is_refused(error_code::invalid, "bin 1 ends before it begins"));
  EXPECT_TRUE(out.holds(vector(4, -1.0), stream()));
}

TEST_P(CheckedMode, IsRefusedUnderCaptureAndLeavesTheCaptureUsable) {
  grouping_workload work;
  ASSERT_TRUE(groups_right(work, 1, {stream()}));

  const executable_graph graph = capture_graph(stream(), [&] {
    EXPECT_THAT([&] { work.fold_groups(groupings(), {stream()}); },
                is_refused(error_code::unsupported, "no graph can capture it"));
    work.select_and_scan(groupings(), {stream()});  // It has nothing to check.
  });
  work.write_inputs(2, stream());
  must(cudaGraphLaunch(graph.get(), stream()));
  EXPECT_TRUE(work.selection_was_right(stream()));
}

INSTANTIATE_TEST_SUITE_P(, CheckedMode, both_routes(), route_name);

}  // namespace
}  // namespace lanefold::test
