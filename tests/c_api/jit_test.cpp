// What jit.hpp adds to the C ABI: lifetimes, bindings, and calls that do not allocate.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "c_api/support/checks.hpp"
#include "c_api/support/scoped_variable.hpp"

namespace {

thread_local std::int64_t allocation_count = 0;

}  // namespace

// These replace the allocator of the whole process, liblanefold included.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocation_count;
  if (void* memory = std::malloc(std::max<std::size_t>(bytes, 1))) return memory;
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace lanefold::test {
namespace {

using std::int32_t;
using std::vector;

const jit::target host_target{jit::backend::host};

template <class Buffer, class Memory>
concept binds = requires(Buffer buffer, Memory& memory) { buffer.bind(memory); };

static_assert(binds<jit::buffer<const int>, const vector<int>> &&
              binds<jit::buffer<int>, std::array<int, 3>>);
static_assert(!binds<jit::buffer<int>, const vector<int>>, "an output could write to const memory");
static_assert(!binds<jit::buffer<int>, vector<float>>);

class Jit : public testing::Test {
 protected:
  jit::buffer<const int32_t> in;
  jit::buffer<int32_t> out;
  jit::value<int32_t> init;
  jit::plan scan = jit::build_exclusive_scan(host_target, in, out, jit::plus{}, init);
  vector<int32_t> items{1, 2, 3};
  vector<int32_t> sums{0, 0, 0};
};

TEST_F(Jit, BindingsComeInAnyOrder) {
  scan.compute(3, {init.bind(10), out.bind(sums), in.bind(items)});
  EXPECT_EQ(sums, (vector{10, 11, 13}));
}

TEST_F(Jit, AValueBindingKeepsItsValue) {
  int32_t start = 10;
  const auto bound = init.bind(start);
  start = 99;
  const vector<jit::binding> bindings{in.bind(items), out.bind(sums), bound};
  scan.compute(3, bindings);
  EXPECT_EQ(sums.front(), 10) << "not " << start;
}

TEST_F(Jit, EachSlotNeedsExactlyOneBinding) {
  const jit::value<int32_t> stranger;
  const auto call = [&](const vector<jit::binding>& bindings) { return [&] { scan.compute(3, bindings); }; };
  EXPECT_TRUE(throws(call({in.bind(items), out.bind(sums)}), error_code::invalid, {"slot 2", "a constant"}));
  EXPECT_TRUE(
      throws(call({in.bind(items), out.bind(sums), stranger.bind(1)}), error_code::invalid, {"slot 2"}));
  EXPECT_TRUE(throws(call({in.bind(items), out.bind(sums), init.bind(1), init.bind(2)}), error_code::invalid,
                     {"twice"}));
  EXPECT_TRUE(throws([&] { std::ignore = out.bind(sums.data(), -1); }, error_code::invalid, {"negative"}));
  EXPECT_EQ(sums, (vector{0, 0, 0}));
}

TEST_F(Jit, AComputeCallAllocatesNothing) {
  const std::int64_t count = 1 << 20;
  const std::int64_t at_start = allocation_count;
  items.resize(count, 1);
  sums.resize(count);
  ASSERT_GT(allocation_count, at_start);

  const std::int64_t before = allocation_count;
  scan.compute(3, {in.bind(items), out.bind(sums), init.bind(0)});
  scan.compute(count, {in.bind(items), out.bind(sums), init.bind(0)});
  EXPECT_EQ(allocation_count, before);
  EXPECT_EQ(sums.back(), count + 2);
}

TEST_F(Jit, ACopyOfAPlanOutlivesTheOriginalAndAMovedFromPlanThrows) {
  std::optional<jit::plan> original(std::move(scan));
  const jit::plan copy = *original;
  original.reset();
  copy.compute(3, {in.bind(items), out.bind(sums), init.bind(0)});
  EXPECT_EQ(sums, (vector{0, 1, 3}));
  EXPECT_TRUE(throws([&] { scan.compute(3, {in.bind(items)}); }, error_code::invalid, {"plan"}));
}

TEST_F(Jit, OneDescriptionServesSeveralBackEnds) {
  jit::build_exclusive_scan({jit::backend::simulator}, in, out, jit::plus{}, init)
      .compute(3, {in.bind(items), out.bind(sums), init.bind(1)});
  EXPECT_EQ(sums, (vector{1, 2, 4}));
}

TEST_F(Jit, NewHandlesForTheSameStructureNeedNoCompile) {
  const std::uint64_t compiles = jit::compile_count();
  const jit::plan again = jit::build_exclusive_scan(
      host_target, jit::buffer<int32_t>(), jit::buffer<int32_t>(), jit::plus{}, jit::value<int32_t>());
  EXPECT_EQ(again.source(), scan.source());
  EXPECT_EQ(jit::compile_count(), compiles);
}

TEST_F(Jit, ConstMemoryIsNoOutputAtAnyDepth) {
  const jit::iterator nested =
      jit::zip_iterator(out, jit::reverse_iterator(jit::permutation_iterator(jit::take_iterator(in), out)));
  for (const jit::iterator& wrong : {jit::iterator(in), nested}) {
    EXPECT_TRUE(throws([&] { std::ignore = jit::build_reduce(host_target, out, wrong); }, error_code::invalid,
                       {"const"}));
  }
  EXPECT_FALSE(jit::permutation_iterator(out, in).is_const());
}

TEST_F(Jit, ALoadedPlanNamesItsBackEnd) {
  for (const jit::backend backend : {jit::backend::host, jit::backend::simulator}) {
    const jit::plan built = jit::build_exclusive_scan({backend}, in, out, jit::plus{}, init);
    EXPECT_EQ(jit::plan::load(built.save(), {in, out, init}).backend(), backend);
  }
}

TEST_F(Jit, AToolsPathOutlivesTheNextQuery) {
  const auto query_with = [](const char* program) {
    const scoped_variable chosen("LANEFOLD_CXX", program);
    return jit::query_tool(jit::tool::host_compiler);
  };
  const jit::tool_info first = query_with("true");
  const jit::tool_info second = query_with("false");
  EXPECT_EQ(first.path.filename(), "true");
  EXPECT_EQ(second.path.filename(), "false");
}

TEST_F(Jit, OnlyACudaPlanHasPtx) {
  EXPECT_TRUE(throws([&] { std::ignore = scan.ptx(); }, error_code::invalid, {"PTX"}));
}

TEST_F(Jit, APlanMayHaveMoreSlotsThanTheStackHolds) {
  // Ten inputs of thirteen stateful steps over a constant.
  vector<jit::iterator> inputs;
  vector<jit::binding> bindings{out.bind(sums), init.bind_bytes(items.data(), sizeof(int32_t))};
  for (int input = 0; input < 10; ++input) {
    jit::iterator chain = init;
    for (int step = 0; step < 13; ++step) {
      const auto add =
          jit::make_stateful_op<int32_t, int32_t>("[](int amount, int x) { return x + amount; }");
      chain = jit::transform_iterator(chain, add);
      bindings.push_back(add.bind_bytes(&items[1], sizeof(int32_t)));
    }
    inputs.push_back(chain);
  }
  ASSERT_GT(bindings.size(), jit::plan::slots_on_stack);
  jit::build_transform(host_target, inputs, out, jit::make_op<int32_t>("[](auto... x) { return (x + ...); }"))
      .compute(1, bindings);
  EXPECT_EQ(sums.front(), 10 * (1 + 13 * 2));
}

}  // namespace
}  // namespace lanefold::test
