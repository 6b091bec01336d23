// The words in which sample plans and their calls are written.
#pragma once

#include <cstdint>

#include "c_api/support/checks.hpp"
#include "storage/support/algorithm_samples.hpp"

namespace lanefold::test::samples {

// Every slot holds int64_t, and has a number of its own, so that no two members can change places unseen.
using std::int64_t;
using items = std::vector<int64_t>;
using buffer = jit::buffer<int64_t>;
using value = jit::value<int64_t>;

inline const jit::target host{jit::backend::host};

// What a slot holds before a call and, if that writes it, afterwards.
struct slot {
  items before;
  items after = before;
};

inline slot result(const items& expected) { return {items(expected.size(), -1), expected}; }

inline std::function<void(const owned_plan&)> expect_call(int64_t count, const std::vector<slot>& slots) {
  return [=](const owned_plan& plan) {
    std::vector<slot> memory = slots;
    std::vector<lf_arg> args;
    args.reserve(memory.size());
    for (const slot& each : memory) args.push_back(arg_of(each.before));
    compute(plan, count, args);
    for (std::size_t number = 0; number < memory.size(); ++number) {
      EXPECT_EQ(memory[number].before, memory[number].after) << "slot " << number;
    }
  };
}

}  // namespace lanefold::test::samples
