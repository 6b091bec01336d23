// Random compute calls: any status will do, but never a crash or an internal error. It runs under
// AddressSanitizer and UndefinedBehaviorSanitizer, as does the library that it links.
#include <cstdint>
#include <cstring>
#include <map>
#include <vector>

#include <gtest/gtest.h>

#include "c_api/support/dice.hpp"
#include "c_api/support/seeds.hpp"

namespace lanefold::test {
namespace {

// Slots: 0 the input, 1 a length, 2 a stride, 3 the output, 4 the init, 5 the total.
jit::plan build_target_of_calls(const jit::target& where) {
  const jit::buffer<std::int32_t> in, total;
  const jit::buffer<std::int64_t> out;
  const jit::iterator items = jit::reverse_iterator(jit::strided_iterator(jit::take_iterator(in)));
  return jit::build_exclusive_scan(where, items, out, jit::plus{}, jit::value<std::int64_t>(),
                                   {.total = total});
}

// Memory of exactly the size that is claimed for it, so that the sanitizer sees any access beyond.
class call_memory {
 public:
  explicit call_memory(dice& roll) : roll_(roll) {}

  lf_arg buffer(std::size_t bytes) {
    if (roll_.rarely()) bytes = roll_.below(bytes + 9);
    const std::size_t offset = roll_.rarely() ? roll_.below(8) : 0;
    std::byte* data = blocks_.emplace_back(offset + bytes).data() + offset;
    return {roll_.rarely() ? nullptr : data, bytes};
  }

  lf_arg value(std::int64_t sensible) {
    const std::int64_t chosen = roll_.usually(sensible);
    const lf_arg made = buffer(sizeof chosen);
    if (made.data != nullptr && made.bytes == sizeof chosen)
      std::memcpy(const_cast<void*>(made.data), &chosen, sizeof chosen);
    return made;
  }

 private:
  dice& roll_;
  std::vector<std::vector<std::byte>> blocks_;
};

lf_status random_call(const jit::plan& plan, dice& roll) {
  const std::size_t count = roll.below(roll.rarely() ? 40'000 : 300);
  const std::size_t stride = 1 + roll.below(3);
  call_memory memory(roll);
  std::vector<lf_arg> args{memory.buffer(4 * count * stride),
                           memory.value(static_cast<std::int64_t>(count * stride)),
                           memory.value(static_cast<std::int64_t>(stride)),
                           memory.buffer(8 * count),
                           memory.value(7),
                           memory.buffer(4)};
  if (roll.rarely()) args[roll.below(args.size())] = roll.pick(args);
  if (roll.rarely()) args = {args.begin(), args.begin() + static_cast<int>(roll.below(args.size()))};

  auto call = roll.versioned<lf_call>(1);
  call.count = roll.usually(static_cast<std::int64_t>(count));
  call.args = roll.rarely() ? nullptr : args.data();
  call.arg_count = args.size();
  std::size_t scratch_bytes = 0;
  if (lf_plan_scratch_bytes(plan.get(), &call, &scratch_bytes) == LF_OK && scratch_bytes < 1 << 20 &&
      roll.below(2) == 0) {
    const lf_arg scratch = memory.buffer(scratch_bytes);
    call.scratch = const_cast<void*>(scratch.data);
    call.scratch_bytes = scratch.bytes;
  }
  return lf_plan_compute(plan.get(), &call);
}

TEST(Fuzz, Calls) {
  for (const jit::backend backend : {jit::backend::host, jit::backend::simulator}) {
    // The generated code is instrumented too, or it could overrun a buffer unseen.
    const jit::plan plan = build_target_of_calls({.backend = backend,
                                                  .options = {"-fsanitize=address", "-O0"},
                                                  .tiny_tiles = backend == jit::backend::simulator});
    std::map<lf_status, int> outcomes;
    for (const unsigned seed : seeds(1500)) {
      dice roll(seed);
      const lf_status status = random_call(plan, roll);
      ASSERT_TRUE(status != LF_INTERNAL && status != LF_DEVICE_FAILED)
          << "seed " << seed << ": " << lf_last_error();
      ++outcomes[status];
    }
    for (const lf_status status : {LF_OK, LF_INVALID}) EXPECT_GT(outcomes[status], 0) << status;
  }
}

}  // namespace
}  // namespace lanefold::test
