// Gathers and selections of a matrix's rows.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using MatrixRows = backend_test;

// Each item is its own position in the matrix.
std::vector<int> numbered_rows(const std::vector<int>& rows, int width) {
  std::vector<int> items;
  for (const int row : rows) {
    for (int column = 0; column < width; ++column) items.push_back(row * width + column);
  }
  return items;
}

std::vector<int> first_numbers(std::int64_t count) {
  return tabulate(count, [](std::int64_t index) { return static_cast<int>(index); });
}

TEST_F(MatrixRows, AreGatheredByTheirIndices) {
  const auto chosen = tabulate(90, [](std::int64_t index) { return static_cast<int>(scramble(index) % 40); });
  const buffer indices(chosen);
  for (const int width : {1, 3, 128}) {
    const buffer values(first_numbers(std::int64_t{40} * width));
    const auto out = buffer<int>::unwritten(indices.size() * width);
    lanefold::gather_rows(backend(), values.data(), 40, indices.data(), out.data(), indices.size(), width);
    EXPECT_TRUE(holds(out, numbered_rows(chosen, width)));
  }
}

TEST_F(MatrixRows, AGatherRefusesWhatIsNoMatrix) {
  const buffer values(first_numbers(6));
  const buffer<int> indices{1, 0};
  const auto out = buffer<int>::unwritten(6);
  const auto gather = [&](int* to, std::int64_t count, std::int64_t width) {
    return [&, to, count, width] {
      lanefold::gather_rows(backend(), values.data(), 2, indices.data(), to, count, width);
    };
  };
  EXPECT_TRUE(is_refused(gather(out.data(), 2, 0), "at least one item"));
  EXPECT_TRUE(is_refused(gather(out.data(), -1, 3), "rows is negative"));
  EXPECT_TRUE(is_refused(gather(out.data(), INT64_MAX / 2, 3), "no call can have"));
  EXPECT_TRUE(is_refused(gather(values.data(), 2, 3), "overlaps"));
  EXPECT_TRUE(out.is_unwritten());
#if !defined(__CUDACC__)
  const buffer<int> beyond{1, 2};
  EXPECT_TRUE(
      is_refused([&] { lanefold::gather_rows(backend(), values.data(), 2, beyond.data(), out.data(), 2, 3); },
                 "index 2"));
#endif
}

TEST_F(MatrixRows, AreSelectedAndPartitionedByTheirFlags) {
  for (const int width : {1, 3, 70}) {
    const std::int64_t count = many_tiles(sizeof(int)) / width;
    const auto is_kept =
        tabulate(count, [](std::int64_t row) { return static_cast<int>(scramble(row) % 3); });
    std::vector<int> kept;
    std::vector<int> rest;
    for (const int row : first_numbers(count))
      (is_kept[static_cast<std::size_t>(row)] != 0 ? kept : rest).push_back(row);

    const buffer in(first_numbers(count * width));
    const buffer flags(is_kept);
    const auto out = buffer<int>::unwritten(std::ssize(kept) * width);
    const auto out_rest = buffer<int>::unwritten(std::ssize(rest) * width);
    const auto counts = buffer<int>::unwritten(2);
    lanefold::partition_rows(backend(), in.data(), flags.data(), out.data(), out_rest.data(), counts.data(),
                             count, width);
    EXPECT_TRUE(holds(out, numbered_rows(kept, width)));
    EXPECT_TRUE(holds(out_rest, numbered_rows(rest, width)));

    lanefold::select_rows(backend(), in.data(), flags.data(), in.data(), counts.data() + 1, count, width);
    std::vector<int> compacted = in.read();
    compacted.resize(kept.size() * static_cast<std::size_t>(width));
    EXPECT_EQ(compacted, numbered_rows(kept, width));
    EXPECT_TRUE(holds(counts, std::vector(2, static_cast<int>(kept.size()))));
  }
}

}  // namespace
}  // namespace lanefold::test
