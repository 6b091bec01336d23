#include "storage/support/version_1_samples.hpp"

#include <array>
#include <cstring>

#include <gtest/gtest.h>

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;

enum scan_slot : lf_slot { values, indices, stride, length, start, bonus, weights, init, sums, total };

struct weighting {
  std::array<int32_t, 2> factors;
  const int32_t* offset;
};

template <class Value>
lf_arg value_arg(const Value& value) {
  return {&value, sizeof value};
}

lf_op_desc op_desc(lf_builder* builder, const char* entry, const char* source = nullptr) {
  auto desc = sized<lf_op_desc>();
  desc.entry = entry;
  desc.source = source;
  desc.result = lf_type_scalar(builder, LF_I32);
  return desc;
}

const lf_op* make_op(lf_builder* builder, const char* entry) {
  const lf_op_desc desc = op_desc(builder, entry);
  return lf_op_create(builder, &desc);
}

const lf_code* make_code(lf_builder* builder, const char* name, const char* source,
                         const lf_code* needed = nullptr) {
  auto desc = sized<lf_code_desc>();
  desc.kind = LF_CODE_SOURCE;
  desc.name = name;
  desc.data = source;
  desc.bytes = std::strlen(source);
  desc.code = &needed;
  desc.code_count = needed == nullptr ? 0 : 1;
  return lf_code_create(builder, &desc);
}

// x + 1000 on the host and the simulator, x + 9000 from sm_90, and x on other GPUs.
const lf_op* make_overloaded(lf_builder* builder) {
  const lf_op* generic = make_op(builder, "[](int x) { return x; }");
  const lf_op* both =
      lf_op_overload(builder, generic, "host", make_op(builder, "[](int x) { return x + 1000; }"));
  return lf_op_overload(builder, both, "sm_90", make_op(builder, "[](int x) { return x + 9000; }"));
}

const lf_op* make_weighing(lf_builder* builder) {
  const lf_type* i32 = lf_type_scalar(builder, LF_I32);
  const std::array fields{lf_field{"factors", lf_type_array(builder, i32, 2), offsetof(weighting, factors)},
                          lf_field{"offset", lf_type_pointer(builder, i32), offsetof(weighting, offset)}};
  const lf_code* one = make_code(builder, "one.cu", R"(extern "C" int one() { return 1; })");
  const lf_code* next = make_code(builder, "next.cu", R"(
    extern "C" int one();
    extern "C" int next_after(int x) { return x + one(); })",
                                  one);
  const lf_callee callee{"by_target", make_overloaded(builder)};

  lf_op_desc desc = op_desc(builder, "weigh", R"(
    extern "C" int next_after(int x);
    template <class Row> int weigh(const weighting& by, Row row) {
      const int weighed = by.factors[0] * row.value_0.left + by.factors[1] * row.value_0.right + *by.offset;
      return by_target(next_after(weighed + row.value_1 + row.value_2 + from_header));
    })");
  desc.name = "weigh.cu";
  desc.state = lf_type_struct(builder, "weighting", sizeof(weighting), alignof(weighting), fields.data(), 2);
  desc.state_slot = weights;
  desc.code = &next;
  desc.code_count = 1;
  desc.callees = &callee;
  desc.callee_count = 1;
  return lf_op_create(builder, &desc);
}

const lf_iter* make_rows(lf_builder* builder) {
  const lf_type* i32 = lf_type_scalar(builder, LF_I32);
  const lf_iter* streamed =
      lf_iter_cache_modified(builder, lf_iter_buffer(builder, i32, values), LF_LOAD_STREAMING);
  const lf_iter* sparse_indices = lf_iter_strided(builder, lf_iter_buffer(builder, i32, indices), stride);
  const lf_iter* counted = lf_iter_take(builder, lf_iter_counting(builder, i32, start), length);

  const std::array fields{lf_field{"left", i32, 0}, lf_field{"right", i32, 4}};
  const std::array pair{lf_iter_permutation(builder, streamed, sparse_indices),
                        lf_iter_reverse(builder, counted)};
  const std::array row{
      lf_iter_zip(builder, lf_type_struct(builder, "pair", 8, 4, fields.data(), 2), pair.data(), 2),
      lf_iter_generate(builder, make_op(builder, "[](int64_t i) { return i * i; }")),
      lf_iter_constant(builder, i32, bonus)};
  return lf_iter_zip(builder, nullptr, row.data(), row.size());
}

}  // namespace

owned_plan build_scan_sample(const std::string& target, const std::filesystem::path& include_folder) {
  write_bytes(include_folder / "sample_plan.hpp", "#include \"detail/number.hpp\"\n");
  write_bytes(include_folder / "detail" / "number.hpp", "constexpr int from_header = 20000;\n");
  const owned_builder owner =
      make_builder_for(target, "#include <sample_plan.hpp>", "-I" + include_folder.string());
  lf_builder* const builder = owner.get();
  const lf_type* i64 = lf_type_scalar(builder, LF_I64);

  auto desc = sized<lf_scan_desc>();
  desc.flags = LF_SCAN_EXCLUSIVE;
  desc.in = lf_iter_transform(builder, make_rows(builder), make_weighing(builder));
  desc.out = lf_iter_transform_output(builder, lf_iter_buffer(builder, i64, sums),
                                      lf_op_builtin(builder, LF_NEGATE));
  desc.op = lf_op_builtin(builder, LF_PLUS);
  desc.init = lf_iter_constant(builder, i64, init);
  desc.total = lf_iter_buffer(builder, i64, total);
  desc.accumulator = i64;
  return build_scan(builder, desc);
}

void check_scan_sample(const owned_plan& plan) {
  const int32_t offset = 3;
  std::vector<int64_t> out(3);
  int64_t all = 0;
  compute(plan, 3,
          {arg_of(std::vector{4, 5, 6}), arg_of(std::vector{2, 9, 0, 9, 1}), value_arg(int64_t{2}),
           value_arg(int64_t{3}), value_arg(int32_t{1}), value_arg(int32_t{40}),
           value_arg(weighting{{100, 10}, &offset}), value_arg(int64_t{7}), arg_of(out), value_arg(all)});
  // The pairs are (6, 3), (4, 2) and (5, 1), so the items are 21674, 21465 and 21558.
  EXPECT_EQ(out, (std::vector<int64_t>{-7, -21681, -43146}));
  EXPECT_EQ(all, 64704);
}

owned_plan build_reduce_sample(const std::string& target) {
  const owned_builder owner = make_builder_for(target);
  lf_builder* const builder = owner.get();
  const lf_type* i32 = lf_type_scalar(builder, LF_I32);
  const lf_field field{"byte", lf_type_scalar(builder, LF_U8), 0};
  lf_type_struct(builder, "only_mentioned", 16, 16, &field, 1);
  lf_op_desc op =
      op_desc(builder, "[](int a, int b) { return (a + b) % sizeof(only_mentioned); }", "; // Bare.");
  op.flags = LF_OP_COMMUTATIVE;

  auto desc = sized<lf_reduce_desc>();
  desc.in = lf_iter_buffer(builder, i32, 0);
  desc.out = lf_iter_buffer(builder, i32, 1);
  desc.op = lf_op_create(builder, &op);
  lf_plan* made = nullptr;
  jit::check(lf_reduce_build(builder, &desc, &made));
  return {made, lf_plan_destroy};
}

void check_reduce_sample(const owned_plan& plan) {
  int32_t sum = 0;
  compute(plan, 5003, {arg_of(std::vector(5003, 1)), value_arg(sum)});
  EXPECT_EQ(sum, 5003 % 16);
}

owned_plan build_kernel_sample(const std::string& target) {
  const owned_builder owner = make_builder_for(target);
  lf_builder* const builder = owner.get();
  const lf_type* i32 = lf_type_scalar(builder, LF_I32);
  std::array<lf_parameter, 5> parameters{};
  parameters[0].kind = LF_PARAMETER_INPUT;
  parameters[0].flags = LF_PARAMETER_ANY_LENGTH;
  parameters[0].iter = lf_iter_buffer(builder, i32, 0);
  parameters[1].kind = LF_PARAMETER_OUTPUT;
  parameters[1].iter = lf_iter_buffer(builder, i32, 1);
  parameters[2].kind = LF_PARAMETER_OUTPUT;
  parameters[2].iter = lf_iter_discard(builder, i32);
  parameters[3].kind = LF_PARAMETER_VALUE;
  parameters[3].type = i32;
  parameters[3].slot = 2;
  parameters[4].kind = LF_PARAMETER_OP;
  parameters[4].op = make_overloaded(builder);

  auto desc = sized<lf_kernel_desc>();
  desc.entry = R"([](int64_t count, auto table, auto out, auto dropped, int factor, auto finish) {
    const int i = threadIdx.x;
    if (i >= count) return;
    out[i] = finish(factor * table[i % 2]);
    dropped[i] = i;
  })";
  desc.parameters = parameters.data();
  desc.parameter_count = parameters.size();
  lf_plan* made = nullptr;
  jit::check(lf_kernel_build(builder, &desc, &made));
  return {made, lf_plan_destroy};
}

void check_kernel_sample(const owned_plan& plan) {
  const lf_launch launch{.size = sizeof launch, .shared_bytes = 0, .grid = {1, 1, 1}, .block = {32, 1, 1}};
  std::vector<int32_t> out(3);
  compute(plan, 3, {arg_of(std::vector{4, 5}), arg_of(out), value_arg(int32_t{3})}, &launch);
  EXPECT_EQ(out, (std::vector{1012, 1015, 1012}));
}

}  // namespace lanefold::test
