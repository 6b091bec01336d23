// Names that the compiler knows already, and the types of a loaded plan's slots.
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

const jit::target on_the_host{jit::backend::host};

struct two_counts {
  std::int32_t left;
  std::int32_t right;
};

jit::type two_counts_as(const std::string& name, const std::string& left, const std::string& right) {
  return jit::struct_type<two_counts>(name, {{left, &two_counts::left}, {right, &two_counts::right}});
}

TEST(FieldNames, HideMacros) {
  const jit::type item = two_counts_as("EOF", "NULL", "INT_MAX");
  const jit::buffer<two_counts> in(item);
  const jit::buffer<int> out;
  const jit::op difference = jit::make_op<int>("[](EOF item) { return item.NULL - item.INT_MAX; }");
  std::vector<two_counts> items{{7, 3}};
  std::vector<int> results(1);
  jit::build_transform(on_the_host, {in}, out, difference).compute(1, {in.bind(items), out.bind(results)});
  EXPECT_EQ(results[0], 4);
}

TEST(FieldNames, ThatNoSourceCouldSpellAreRefused) {
  for (const char* name : {"typename", "typeof", "int32_t", "_Complex"}) {
    const jit::buffer<two_counts> in(two_counts_as("item", "left", name));
    EXPECT_TRUE(throws([&] { return jit::build_reduce(on_the_host, in, in); }, error_code::invalid,
                       {"the field name", name}));
  }
}

TEST(LoadedSlots, MustHaveThePlansKindsAndTypes) {
  const jit::buffer<int> in, out;
  const jit::constant_iterator<int> init;
  const std::vector<std::byte> saved = jit::build_reduce(on_the_host, in, out, jit::plus{}, init).save();
  const auto refuses = [&](const std::vector<jit::bindable>& slots, const char* slot, const char* cause) {
    return throws([&] { return jit::plan::load(saved, slots); }, error_code::invalid, {slot, cause});
  };
  EXPECT_TRUE(refuses({jit::buffer<float>(), out, init}, "slot 0, a buffer of int32_t", "a buffer of float"));
  EXPECT_TRUE(refuses({in, jit::buffer<unsigned>(), init}, "slot 1", "uint32_t"));
  EXPECT_TRUE(refuses({in, jit::buffer<const int>(), init}, "slot 1", "read-only"));
  EXPECT_TRUE(refuses({in, out, jit::constant_iterator<float>()}, "slot 2", "a value of type float"));
  EXPECT_TRUE(refuses({in, init, out}, "slot 1", "a value of type int32_t"));

  const jit::buffer<const int> const_in;
  const std::vector<int> items{1, 2};
  std::vector<int> sum(1);
  jit::plan::load(saved, {const_in, out, init})
      .compute(2, {const_in.bind(items), out.bind(sum), init.bind(4)});
  EXPECT_EQ(sum[0], 7);
}

TEST(LoadedSlots, KnowStructsByTheirLayouts) {
  const jit::buffer<two_counts> in(two_counts_as("item", "left", "right"));
  const std::vector<std::byte> saved = jit::build_reduce(on_the_host, in, in).save();
  const jit::buffer<two_counts> renamed(two_counts_as("other", "a", "b"));
  std::vector<two_counts> items{{1, 2}, {10, 20}};
  jit::plan::load(saved, {renamed}).compute(2, {renamed.bind(items)});
  EXPECT_EQ(items[0].right, 22);

  const jit::buffer<two_counts> mixed(jit::struct_type(
      "item", 8, 4, {{"left", jit::type_of<int>(), 0}, {"right", jit::type_of<float>(), 4}}));
  EXPECT_TRUE(
      throws([&] { return jit::plan::load(saved, {mixed}); }, error_code::invalid, {"another layout"}));
}

}  // namespace
}  // namespace lanefold::test
