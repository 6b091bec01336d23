// heap_buffer: ownership, alignment, the destructor hook, the counts and an exhausted heap.
#include <cstdint>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "toolchain/support/mapping.hpp"

namespace lanefold::test {
namespace {

// `body` is that of a function from `int x` to int.
jit::op using_the_heap(const std::string& body, std::vector<jit::linked_code> code = {}) {
  const std::string source =
      "#include <lanefold/device_runtime.hpp>\n"
      "using buffer = lanefold::heap_buffer<int>;\n"
      "extern \"C\" __device__ void* make_one(int);\n"
      "int function(int x) {" +
      body + "}";
  return jit::make_op({.entry = "function", .source = source, .result = int_type(), .code = std::move(code)});
}

jit::op sum_of_range() {
  return using_the_heap(R"(
    const buffer range(x);
    if (!range) return range.size() == 0 && range.begin() == range.end() ? -1 : -2;
    for (int i = 0; i < x; ++i) range[i] = i + 1;
    int sum = 0;
    for (const int item : range) sum += item;
    return sum;)");
}

jit::op through_linked_code() {
  const char* source = R"(#include <lanefold/device_runtime.hpp>
    extern "C" __device__ void* make_one(int value) {
      lanefold::heap_buffer<int> one(1);
      one[0] = value;
      return one.release();
    })";
  return using_the_heap("void* one = make_one(x); return x < 0 ? 0 : buffer::adopt(one)[0];",
                        {jit::code_from_source(source)});
}

class DeviceRuntime : public BackendTest {
 protected:
  static jit::target counting() {
    jit::target where = target();
    where.count_allocations = true;
    return where;
  }
};

INSTANTIATE_TEST_SUITE_P(, DeviceRuntime, all_backends(), backend_name);

TEST_P(DeviceRuntime, RefusesAnIndexOutOfRange) {
  if (backend() == jit::backend::cuda)
    GTEST_SKIP() << "the assertion would end this process's use of the GPU";
  const mapping third(target(), using_the_heap("const buffer row(x); return row[2] = 7;"));
  EXPECT_EQ(third({3}), ints{7});
  for (const int length : {2, -1}) {
    EXPECT_TRUE(throws([&] { third({length}); }, error_code::invalid, {"index"})) << length;
  }
}

TEST_P(DeviceRuntime, CountsEveryThreadsBufferForEachPlanApart) {
  const mapping sum(counting(), sum_of_range());
  const mapping idle(counting(), sum_of_range());
  EXPECT_EQ(sum(ints(5000, 4)), ints(5000, 10));
  EXPECT_EQ(sum({0, 100}), (ints{0, 5050}));
  EXPECT_EQ(sum.plan().heap_counts(), (jit::heap_counts{5002, 5002, 0}));
  EXPECT_EQ(idle.plan().heap_counts(), (jit::heap_counts{0, 0, 0}));
}

// A negative length is a size that overflows. A petabyte is one that the heap itself must refuse.
TEST_P(DeviceRuntime, ReportsWhatTheHeapCannotServeAndGoesOn) {
  const mapping sum(counting(), sum_of_range());
  EXPECT_EQ(sum({3, -1, 4}), (ints{6, -1, 10}));
  EXPECT_EQ(sum.plan().heap_counts(), (jit::heap_counts{2, 2, 1}));

  const mapping is_served(counting(), using_the_heap("return buffer(uint64_t{1} << x).use_count();"));
  EXPECT_EQ(is_served({4, 48, 4}), (ints{1, 0, 1}));
  EXPECT_EQ(is_served.plan().heap_counts(), (jit::heap_counts{2, 2, 1}));
}

TEST_P(DeviceRuntime, AlignsToAnyPowerOfTwoAndToNothingElse) {
  const mapping misalignment(target(), using_the_heap(R"(
    const buffer items(3, x);
    if (!items) return -1;
    for (int& item : items) item = x;
    return reinterpret_cast<uint64_t>(items.data()) % (x < 4 ? 4 : x);)"));
  EXPECT_EQ(misalignment({1, 4, 16, 32, 256, 4096, 0, 48}), (ints{0, 0, 0, 0, 0, 0, -1, -1}));
}

// Each step appends a digit: the number of owners, or 9 from the destructor.
TEST_P(DeviceRuntime, RunsTheDestructorOnceWhenTheLastOwnerGoes) {
  const mapping trace(counting(), using_the_heap(R"(
    const auto destructor = [](int* items, size_t count, void* digits) {
      *static_cast<int*>(digits) = 10 * *static_cast<int*>(digits) + items[count - 1];
    };
    const auto note = [&](const buffer& owner) { x = 10 * x + static_cast<int>(owner.use_count()); };
    buffer first(2, alignof(int), destructor, &x);
    first[1] = 9;
    note(first);
    buffer second = first;
    note(first);
    buffer third = static_cast<buffer&&>(second);
    note(second);
    const buffer& same = third;
    third = same;
    note(third);
    first.reset();
    note(third);
    third = buffer();
    note(third);
    return x;)"));
  EXPECT_EQ(trace({0}), ints{1202190});
  EXPECT_EQ(trace.plan().heap_counts(), (jit::heap_counts{1, 1, 0}));
}

TEST_P(DeviceRuntime, IsSharedWithLinkedCodeAndShowsALeak) {
  const mapping same(counting(), through_linked_code());
  EXPECT_EQ(same({5, -1, 7}), (ints{5, 0, 7}));
  EXPECT_EQ(same.plan().heap_counts(), (jit::heap_counts{3, 2, 0}));
}

TEST_P(DeviceRuntime, HasCountsOnlyWhenAskedAndZerosWhenUnused) {
  const mapping uncounted(target(), jit::negate{});
  EXPECT_TRUE(throws([&] { std::ignore = uncounted.plan().heap_counts(); }, error_code::invalid, {"COUNT"}));

  const mapping unused(counting(), jit::negate{});
  EXPECT_EQ(unused({1}), ints{-1});
  EXPECT_EQ(unused.plan().heap_counts(), (jit::heap_counts{0, 0, 0}));
}

LANEFOLD_SUITE_ON(SharedOwnership, jit::backend::cuda, jit::backend::simulator);

TEST_P(SharedOwnership, ABlocksThreadsFreeTheirBufferOnce) {
  const char* source = R"(#include <lanefold/device_runtime.hpp>
    using buffer = lanefold::heap_buffer<int>;
    void add_up(int* items, size_t count, void* total) {
      for (size_t i = 0; i < count; ++i) atomicAdd(static_cast<int*>(total), items[i]);
    }
    void kernel(int64_t, int* total) {
      __shared__ void* owners[64];
      if (threadIdx.x == 0) {
        const buffer items(64, alignof(int), add_up, total);
        for (void*& owner : owners) owner = buffer(items).release();
      }
      __syncthreads();
      buffer::adopt(owners[threadIdx.x])[threadIdx.x] = 1;
    })";
  const jit::buffer<int32_t> out;
  const jit::plan plan =
      jit::build_kernel({.backend = backend(), .count_allocations = true},
                        {.entry = "kernel", .source = source}, {jit::output_parameter(out)});
  const auto total = upload<int32_t>({0});
  plan.launch({.grid = 20, .block = 64}, 1, {out.bind(total)});
  EXPECT_EQ(total.front(), 20 * 64);
  EXPECT_EQ(plan.heap_counts(), (jit::heap_counts{20, 20, 0}));
}

LANEFOLD_SUITE_ON(DeviceHeap, jit::backend::cuda);

TEST_P(DeviceHeap, RunsOutAndRecovers) {
  const mapping hoard({.count_allocations = true}, using_the_heap(R"(
    buffer held[64];
    int served = 0;
    for (buffer& each : held) {
      each = buffer(x);
      if (each) ++served;
    }
    return served;)"));
  const int served = hoard({1 << 18}).front();  // 64 MiB, of a heap of 8.
  EXPECT_GT(served, 0);
  EXPECT_LT(served, 64);
  EXPECT_EQ(hoard({16}), ints{64});
  const auto taken = static_cast<std::uint64_t>(served);
  EXPECT_EQ(hoard.plan().heap_counts(), (jit::heap_counts{64 + taken, 64 + taken, 64 - taken}));
}

using DeviceRuntimeBuilds = NvrtcTest;

TEST_F(DeviceRuntimeBuilds, HoldItOnlyWhenItIsUsed) {
  EXPECT_TRUE(mentions(mapping(where, sum_of_range()).plan().ptx(), {"malloc", "lanefold_heap_counts"}));
  const jit::plan plain = mapping(where, jit::negate{}).plan();
  EXPECT_FALSE(mentions(plain.ptx(), {"malloc"}));
  EXPECT_FALSE(mentions(plain.ptx(), {"lanefold_heap_counts"}));
}

TEST_F(DeviceRuntimeBuilds, KeepTheCountsThroughLinkTimeOptimisation) {
  where.count_allocations = true;
  EXPECT_TRUE(
      mentions(mapping(where, through_linked_code()).plan().linked_ptx(), {"[lanefold_heap_counts]"}));
}

}  // namespace
}  // namespace lanefold::test
