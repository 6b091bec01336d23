// Functions that hold a way to what their call writes.
#include <gtest/gtest.h>

#include <functional>
#include <span>
#include <vector>

#include <lanefold/sort.hpp>

#include "support/bad_data.hpp"
#include "support/checks.hpp"
#include "support/counting_allocator.hpp"

namespace lanefold::test {
namespace {

// The float leaves padding, which must not hide the pointer.
struct look_up {
  float scale;
  const int* table;
  LANEFOLD_HOST_DEVICE int operator()(int index) const { return static_cast<int>(scale) * table[index]; }
};

// Reads a table backwards. Where it lies above `other`, this cannot be told from a range that ends there.
struct mirror_of {
  const int* other;
  const int* table;
  int last;
  LANEFOLD_HOST_DEVICE int operator()(int index) const { return table[last - index]; }
};

struct mirrors_an_odd_item {
  mirror_of item;
  LANEFOLD_HOST_DEVICE bool operator()(int index) const { return item(index) % 2 != 0; }
};

struct mirrors_a_smaller_item {
  mirror_of item;
  LANEFOLD_HOST_DEVICE bool operator()(int a, int b) const { return item(a) < item(b); }
};

struct mirror_in_both {
  const int* left;
  const int* right;
  LANEFOLD_HOST_DEVICE tuple<int, int> operator()(int row) const {
    return {left[4 - 2 * row], right[2 * row]};
  }
};

// It is laid out as a span is.
struct look_up_in_span {
  const int* items;
  std::size_t size;
  LANEFOLD_HOST_DEVICE int operator()(int index) const { return items[size - 1 - index]; }
};

// More than a tile or a host block, so that some results are written before the last items are read.
constexpr int many_items = 20'000;

std::vector<int> steps(int count, int first = 0, int step = 1) {
  std::vector<int> items(count);
  for (int index = 0; index < count; ++index) items[index] = first + index * step;
  return items;
}

std::vector<int> joined(std::initializer_list<std::vector<int>> parts) {
  std::vector<int> all;
  for (const std::vector<int>& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

constexpr const char* points_into_output = "the output overlaps what an op's state points to";

using Captures = backend_test;

TEST_F(Captures, SeeTheOldItemsOfAPlainOutput) {
  const buffer<int> items{0, 1, 2, 3, 4}, backwards{4, 3, 2, 1, 0};
  int* const y = items.data();
  const look_up from_y{1, y};
  const transform_iterator reversed(backwards.data(), from_y);
  lanefold::transform(backend(), backwards.data(), y, 5, from_y);
  EXPECT_EQ(items.read(), (std::vector{4, 3, 2, 1, 0}));
  lanefold::inclusive_scan(backend(), reversed, y, 5);
  EXPECT_EQ(items.read(), (std::vector{0, 1, 3, 6, 10}));
  lanefold::reduce(backend(), reversed, y, 5);
  EXPECT_EQ(items.read(), (std::vector{20, 1, 3, 6, 10}));
}

TEST_F(Captures, SeeTheOldItemsOfAnOutputThatBeginsARowAfterThem) {
  for (const int row : {1, 1000}) {
    const buffer<int> grid(steps(many_items + row)), indices(steps(many_items));
    lanefold::transform(backend(), indices.data(), grid.data() + row, many_items, look_up{1, grid.data()});
    EXPECT_TRUE(holds(grid, joined({steps(row), steps(many_items)})));
  }
}

TEST_F(Captures, SeeTheOldItemsOfAnOutputFarInsideTheirSpan) {
  constexpr int before = 3 * many_items;
  const buffer<int> items(steps(before + many_items));
  lanefold::transform(backend(), counting_iterator(0), items.data() + before, many_items,
                      look_up_in_span{items.data(), before + many_items});
  EXPECT_TRUE(holds(items, joined({steps(before), steps(many_items, before + many_items - 1, -1)})));
}

TEST_F(Captures, LeaveTheItemsPastAFutureCount) {
  const buffer<int> items{10, 20, 30}, backwards{2, 1, 0}, count{2};
  lanefold::transform(backend(), backwards.data(), items.data(), future_count(count.data(), 3),
                      look_up{1, items.data()});
  EXPECT_EQ(items.read(), (std::vector{30, 20, 30}));
}

TEST_F(Captures, SeeTheOldItemsOfAZipOfStridesThatInterleave) {
  const buffer<int> items(steps(7));
  int* const y = items.data() + 1;
  const zip_iterator out(strided_iterator(y, 2), reverse_iterator(strided_iterator(y + 1, 2) + 3));
  lanefold::transform(backend(), counting_iterator(0), out, 3, mirror_in_both{y, y + 1});
  EXPECT_EQ(items.read(), (std::vector{0, 5, 6, 3, 4, 1, 2}));
}

TEST_F(Captures, SeeTheOldItemsOfASelectionsOutput) {
  const buffer<int> items(steps(many_items + 1, -1)), count{0};
  int* const y = items.data() + 1;
  lanefold::select(backend(), counting_iterator(0), y, count.data(), many_items,
                   mirrors_an_odd_item{{items.data(), y, many_items - 1}});
  constexpr int half = many_items / 2;
  EXPECT_TRUE(holds(items, joined({{-1}, steps(half, 0, 2), steps(half, half)})));
  EXPECT_TRUE(holds(count, {half}));
}

// The buffer's guard begins straight after the two results.
TEST_F(Captures, LetASelectionFillAShortOutputBehindTheirTable) {
  const buffer<int> items{1, 0, 0, 1, 0, 0, -1, -1}, count{0};
  int* const y = items.data() + 6;
  const mirrors_an_odd_item is_marked{{y, items.data(), 5}};
  lanefold::select(backend(), counting_iterator(0), y, count.data(), 6, is_marked);
  EXPECT_EQ(items.read(), (std::vector{1, 0, 0, 1, 0, 0, 2, 5}));

  lanefold::select(backend(), counting_iterator(1), std::span(y + 1, 1), count.data(), 5,
                   mirrors_an_odd_item{{y + 1, items.data(), 5}});
  EXPECT_EQ(items.read(), (std::vector{1, 0, 0, 1, 0, 0, 2, 2}));
  EXPECT_TRUE(holds(count, {2}));
}

TEST_F(Captures, SeeTheOldItemsOfAPartitionFromBothEnds) {
  const buffer<int> items(steps(many_items + 1, -1)), count{0}, most{many_items - 2};
  int* const y = items.data() + 1;
  const mirrors_an_odd_item is_even{{items.data(), y, many_items - 1}};
  const auto partition = [&](int* end) {
    lanefold::partition(backend(), counting_iterator(0), y, reverse_iterator(end), count.data(),
                        future_count(most.data(), many_items), is_even);
  };
  partition(items.end());
  constexpr int part = many_items / 2 - 1;
  EXPECT_TRUE(
      holds(items, joined({{-1}, steps(part, 0, 2), {part, part + 1}, steps(part, many_items - 3, -2)})));
  expect_fault([&] { partition(items.end() - 3); }, "overlap", "overlap");
}

TEST_F(Captures, SeeTheOldItemsOfASetOperationsOutput) {
  const buffer<int> items{0, 30, 20, 10, 0}, a{0, 2}, b{1, 2}, count{0};
  int* const y = items.data() + 1;
  lanefold::set_union(backend(), a.data(), 2, b.data(), 2, y, count.data(),
                      mirrors_a_smaller_item{{items.data(), y, 2}});
  EXPECT_EQ(items.read(), (std::vector{0, 0, 1, 2, 0}));
}

TEST_F(Captures, SeeTheOldItemsOfAnOutputWithNoLengthJustAfterThem) {
  const buffer<int> items(steps(many_items + 1)), count{0};
  const transform_iterator mirrored(counting_iterator(0), mirror_of{nullptr, items.data(), many_items});
  lanefold::reduce_by_key(backend(), counting_iterator(0), mirrored, discard_iterator{}, items.data() + 1,
                          count.data(), many_items);
  EXPECT_TRUE(holds(items, joined({{0}, steps(many_items, many_items, -1)})));
}

TEST_F(Captures, OfAnOutputThatCannotMoveAreRefused) {
  const buffer<int> items{0, 1, 2, 3, 4}, indices{1, 0};
  int* const y = items.data() + 2;
  const auto scatter = [&](const int* table) {
    lanefold::transform(backend(), counting_iterator(0), permutation_iterator(y, indices.data(), 2), 2,
                        mirror_of{items.data(), table, 1});
  };
  EXPECT_TRUE(is_refused([&] { scatter(y); }, "let the op hold a length"));
  EXPECT_TRUE(is_refused([&] { scatter(y + 1); }, points_into_output));
  const look_up_in_span from_all{items.data(), 5};
  const auto from_span = [&] {
    lanefold::tabulate(backend(), permutation_iterator(y, indices.data(), 2), 2, from_all);
  };
  EXPECT_TRUE(is_refused(from_span, points_into_output));
  scatter(items.data());
  EXPECT_EQ(items.read(), (std::vector{0, 1, 0, 1, 4}));
}

// Copying it back would also overwrite the items between its own.
TEST_F(Captures, OfALayoutWithGapsInItsRowsAreRefused) {
  const buffer<int> items(steps(10));
  const auto fill = [&](int stride) {
    lanefold::transform(backend(), counting_iterator(0),
                        layout_iterator<int, 2>(items.data(), {2, 2}, {5, stride}), 4,
                        look_up{2, items.data()});
  };
  EXPECT_TRUE(is_refused([&] { fill(2); }, points_into_output));
  fill(1);
  EXPECT_EQ(items.read(), (std::vector{0, 2, 2, 3, 4, 4, 6, 7, 8, 9}));
}

TEST_F(Captures, TakeTemporaryMemoryFromTheAllocatorOnlyWhenInDoubt) {
  std::vector<buffer<std::byte>> blocks;
  counting_allocator counter([&](std::size_t bytes) {
    return blocks.emplace_back(buffer<std::byte>::unwritten(static_cast<std::int64_t>(bytes))).data();
  });
  const auto lender = backend({counting_allocator::allocate, counting_allocator::deallocate, &counter});
  const buffer<int> items(steps(200)), backwards{2, 1, 0};
  lanefold::transform(lender, backwards.data(), items.data() + 100, 3, look_up{1, items.data()});
  const buffer<int> rows{7, 0, 8, 0}, firsts{2, 0};
  lanefold::transform(lender, firsts.data(), strided_iterator(rows.data() + 1, 2), 2,
                      look_up{1, rows.data()});
  EXPECT_TRUE(holds(rows, {7, 8, 8, 7}));
  EXPECT_EQ(counter.lent_bytes, 0U);
  lanefold::transform(lender, backwards.data(), items.data(), 3, look_up{1, items.data()});
  EXPECT_GT(counter.lent_bytes, 0U);
  EXPECT_TRUE(counter.has_all_back());
  EXPECT_TRUE(holds(items, joined({{2, 1, 0}, steps(97, 3), {2, 1, 0}, steps(97, 103)})));
}

TEST_F(Captures, SeeTheOldItemsOfTheScratch) {
  const buffer<int> table(steps(many_items)), count{0};
  const auto out = buffer<int>::unwritten(many_items / 2);
  lanefold::select(backend(), counting_iterator(0), out.data(), count.data(), many_items,
                   mirrors_an_odd_item{{nullptr, table.data(), many_items - 1}},
                   scratch(table.data(), many_items * sizeof(int)));
  EXPECT_TRUE(holds(out, steps(many_items / 2, 0, 2)));
  EXPECT_TRUE(holds(table, steps(many_items)));
}

// A GPU cannot follow a reference to the host's memory.
#if !defined(__CUDACC__)
TEST_F(Captures, ByReferenceAreFollowed) {
  std::vector<int> items{0, 1, 2, 3, 4};
  int* y = items.data();
  const auto from_vector = [&](int index) { return items[4 - index]; };
  const auto from_pointer = [&](int index) { return y[4 - index]; };
  const counting_iterator<int> indices(0);
  lanefold::transform(host_backend{}, indices, items, 5, from_vector);
  EXPECT_EQ(items, (std::vector{4, 3, 2, 1, 0}));
  lanefold::transform(host_backend{}, indices, y, 5, from_pointer);
  EXPECT_EQ(items, (std::vector{0, 1, 2, 3, 4}));
  lanefold::transform(host_backend{}, indices, y, 5, std::function<int(int)>(from_vector));
  EXPECT_EQ(items, (std::vector{4, 3, 2, 1, 0}));
}

TEST_F(Captures, ByReferenceAreFollowedThroughALambda) {
  int last = 4;
  std::vector<int> items = steps(5);
  const auto inner = [&last, &items](int index) { return items[last - index]; };
  const auto outer = [&inner](int index) { return inner(index); };
  lanefold::transform(host_backend{}, counting_iterator(0), items, 5, outer);
  EXPECT_EQ(items, steps(5, 4, -1));
}

TEST_F(Captures, OfAVectorCoverAllOfIt) {
  std::vector<int> items = steps(1000);
  const auto mirror = [&items](int index) { return items[999 - index]; };
  lanefold::transform(host_backend{}, counting_iterator(0), items.data() + 995, 5, mirror);
  EXPECT_EQ(items, joined({steps(995), steps(5, 999, -1)}));
}

// A pointer to it cannot be told from one to its first member.
struct scene {
  std::vector<int> order{0, 1, 2, 3};
  std::vector<int> depths{3, 1, 2, 0};

  void sort() {
    lanefold::sort(host_backend{}, order, order, 4, [this](int a, int b) { return depths[a] < depths[b]; });
  }

  int cull() {
    const auto is_near = [this](int item) { return depths[item] < 2; };
    return lanefold::select(host_backend{}, order, order, returned<int>, 4, is_near);
  }
};

TEST_F(Captures, OfTheObjectThatHoldsTheOutputLetASelectionWriteIt) {
  scene culled;
  EXPECT_EQ(culled.cull(), 2);
  EXPECT_EQ(culled.order, (std::vector{1, 3, 2, 3}));
}

TEST_F(Captures, OfTheObjectThatHoldsTheKeysLetThemBeSorted) {
  scene sorted;
  sorted.sort();
  EXPECT_EQ(sorted.order, (std::vector{3, 1, 2, 0}));
}

// The items before an output may look like anything, such as the size that malloc notes there.
TEST_F(Captures, OfAVectorCoverItWhateverItHolds) {
  for (std::int64_t first = 8000; first < 8040; ++first) {
    std::vector<std::int64_t> items = tabulate(10'000, [](std::int64_t index) { return index; });
    const auto mirror = [&items, first](std::int64_t index) { return items[first + 999 - index]; };
    lanefold::tabulate(host_backend{}, items.data() + first, 1000, mirror);
    ASSERT_EQ(items[first + 999], first);
  }
}

TEST_F(Captures, OfAVectorCoverAStridedOutput) {
  std::vector<int> items = steps(6);
  const auto mirror = [&items](std::int64_t row) { return items[5 - 2 * row]; };
  lanefold::tabulate(host_backend{}, strided_iterator(items.data() + 1, 2), 3, mirror);
  EXPECT_EQ(items, (std::vector{0, 5, 2, 3, 4, 1}));
}

TEST_F(Captures, ByReferenceOfAnOutputThatCannotMoveAreRefused) {
  std::vector<int> items = steps(4);
  const int* second = items.data() + 1;
  const auto scatter_from = [&](int first, auto function) {
    const permutation_iterator out(items.data() + first, counting_iterator(0), 3);
    return [=] { lanefold::tabulate(host_backend{}, out, 3, function); };
  };
  EXPECT_TRUE(
      is_refused(scatter_from(0, [&second](auto index) { return second[index]; }), points_into_output));
  EXPECT_TRUE(is_refused(scatter_from(1, [&items](auto index) { return items[index]; }), points_into_output));
}

TEST_F(Captures, OfAnotherVectorCostNothing) {
  counting_allocator counter([](std::size_t) { return nullptr; });
  counter.is_exhausted = true;
  const host_backend cpu({counting_allocator::allocate, counting_allocator::deallocate, &counter});
  std::vector<int> low = steps(100), high = steps(100);
  if (std::less{}(high.data(), low.data())) low.swap(high);
  lanefold::tabulate(cpu, high, 100, [&low](std::int64_t index) { return low[99 - index]; });
  EXPECT_EQ(high, steps(100, 99, -1));
}

TEST_F(Captures, ThatOnlyLookLikeAddressesAreNotFollowed) {
  std::vector<double> items{1, 2};
  const auto scale = [factor = 0.5](double item) { return factor * item; };
  lanefold::transform(host_backend{}, items, items, 2, scale);
  EXPECT_EQ(items, (std::vector{0.5, 1.0}));
}
#endif

}  // namespace
}  // namespace lanefold::test
