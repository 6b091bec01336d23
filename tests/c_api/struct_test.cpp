// Structs as items: op source must see exactly the layout that was described.
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint8_t;
using std::vector;

// Every struct here has a `first`, which a fold keeps from its left, and a `sum`.
struct padded {
  uint8_t first;
  int64_t sum;
  bool operator==(const padded&) const = default;
};

#pragma pack(push, 1)
struct packed {
  uint8_t first;
  int32_t sum;
  bool operator==(const packed& other) const { return first == other.first && sum == other.sum; }
};
#pragma pack(pop)

struct alignas(256) over_aligned {
  uint8_t first;
  int32_t sum;
  bool operator==(const over_aligned&) const = default;
};

// Only the two ends are described, so the fields need padding that no alignment would give them.
struct largest {
  uint8_t first;
  std::array<uint8_t, 507> unused{};
  int32_t sum;
  bool operator==(const largest& other) const { return first == other.first && sum == other.sum; }
};

template <class Item>
void expect_folds_of() {
  const jit::type item = jit::struct_type<Item>("item", {{"first", &Item::first}, {"sum", &Item::sum}});
  const jit::buffer<Item> in(item), out(item), total(item);
  const jit::constant_iterator<Item> init(item);
  const jit::op add =
      jit::make_op({.entry = "[](item a, const item& b) { a.sum += b.sum; return a; }", .result = item});
  const jit::plan scan =
      jit::build_exclusive_scan(BackendTest::target(), in, out, add, init, {.total = total});
  const jit::plan reduce = jit::build_reduce(BackendTest::target(), in, total, add);
  const auto add_serially = [](const Item& a, const Item& b) {
    return Item{.first = a.first, .sum = a.sum + b.sum};
  };

  for (const int64_t count : {int64_t{1}, int64_t{67}, BackendTest::several_tiles(sizeof(Item))}) {
    const auto values = tabulate(count, [](int64_t i) {
      return Item{.first = static_cast<uint8_t>(i + 1), .sum = static_cast<int32_t>(i % 1000)};
    });
    const Item start{.first = 200, .sum = 5};
    const auto expected = fold_serially(values, add_serially, start);
    const auto items = BackendTest::upload(values, 1);
    const auto results = BackendTest::blank<Item>(count, 3);
    const auto whole = BackendTest::blank<Item>(1, 1);
    scan.compute(count, {in.bind(items), out.bind(results), init.bind(start), total.bind(whole)});
    ASSERT_TRUE(same_items(results.read(), expected.exclusive));
    ASSERT_EQ(whole.front(), expected.total) << count;
    reduce.compute(count, {in.bind(items), total.bind(whole)});
    ASSERT_EQ(whole.front(), fold_serially(values, add_serially).total) << count;
  }
}

LANEFOLD_BACKEND_SUITE(Structs);

TEST_P(Structs, Padded) { expect_folds_of<padded>(); }
TEST_P(Structs, Packed) { expect_folds_of<packed>(); }
TEST_P(Structs, OverAligned) { expect_folds_of<over_aligned>(); }
TEST_P(Structs, OfTheLargestSize) { expect_folds_of<largest>(); }

TEST_P(Structs, PackedAroundAStructWithAComplexField) {
  const jit::type inner = jit::struct_type("inner", 8, 4, {{"value", jit::scalar_type(jit::scalar::c64), 0}});
  const jit::buffer<uint8_t> in(
      jit::struct_type("outer", 9, 1, {{"tag", jit::type_of<uint8_t>(), 0}, {"held", inner, 1}}));
  const jit::buffer<float> out;
  const jit::op tagged_part = jit::make_op<float>(
      "[](outer item) { const inner held = item.held; return item.tag + held.value.imag(); }");
  // The last four bytes of each item are the floats 2 and 8.
  const auto items = upload<uint8_t>({1, 0, 0, 0, 0, 0, 0, 0, 0x40, 5, 0, 0, 0, 0, 0, 0, 0, 0x41});
  const auto parts = blank<float>(2);
  jit::build_transform(target(), in, out, tagged_part).compute(2, {in.bind(items), out.bind(parts)});
  EXPECT_EQ(parts.read(), (std::vector<float>{3, 13}));
}

TEST_P(Structs, NestedWithArraysAndEnums) {
  enum class colour : std::int16_t { red, green, blue };
  struct corner {
    std::array<float, 3> at;
    colour shade;
  };
  struct edge {
    bool visible;
    corner ends[2];
  };
  const jit::type corner_type =
      jit::struct_type<corner>("corner", {{"at", &corner::at}, {"shade", &corner::shade}});
  const jit::buffer<edge> in(jit::struct_type<edge>(
      "edge",
      {{"visible", &edge::visible}, {"ends", jit::array_type(corner_type, 2), offsetof(edge, ends)}}));
  const jit::buffer<float> out;
  const jit::op height = jit::make_op<float>("height{}", R"(
      struct height {
        float of(const corner& c) const { return c.at[2] + 100 * c.shade; }
        float operator()(const edge& e) const { return e.visible ? of(e.ends[1]) - of(e.ends[0]) : -1; }
      };)");
  const auto edges =
      upload<edge>({{true, {{{1, 2, 3}, colour::red}, {{4, 5, 9}, colour::blue}}}, {false, {}}});
  const auto heights = blank<float>(2);
  jit::build_transform(target(), in, out, height).compute(2, {in.bind(edges), out.bind(heights)});
  EXPECT_EQ(heights.read(), (vector<float>{206, -1}));
}

}  // namespace
}  // namespace lanefold::test
