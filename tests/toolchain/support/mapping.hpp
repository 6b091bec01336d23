// The smallest plan that tries an op out, and the suites that the toolchain's tests share.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {

using std::int32_t;
using ints = std::vector<int32_t>;

// A transform from int32_t to int32_t.
class mapping {
 public:
  mapping(const jit::target& where, const jit::op& function)
      : backend_(where.backend), plan_(jit::build_transform(where, items_, items_, function)) {}

  [[nodiscard]] const jit::plan& plan() const { return plan_; }

  ints operator()(const ints& values, std::vector<jit::binding> bindings = {}) const {
    const array<int32_t> memory(backend_, std::ssize(values), 0);
    memory.write(values);
    bindings.push_back(items_.bind(memory));
    plan_.compute(std::ssize(values), bindings);
    return memory.read();
  }

 private:
  jit::backend backend_;
  jit::buffer<int32_t> items_;
  jit::plan plan_;
};

// For `throws`.
inline std::function<void()> building(const jit::target& where, const jit::op& function) {
  return [=] { std::ignore = mapping(where, function); };
}

inline jit::type int_type() { return jit::type_of<int32_t>(); }

// An op that is the function `name`, from int to int, which `code` defines.
inline jit::op linked_op(const std::string& name, std::vector<jit::linked_code> code) {
  return jit::make_op({.entry = name,
                       .source = "extern \"C\" __device__ int " + name + "(int);",
                       .result = int_type(),
                       .code = std::move(code)});
}

// Builds for a named architecture, which needs the toolkit but no GPU.
class NvrtcTest : public testing::Test {
 protected:
  void SetUp() override {
    if (LANEFOLD_TEST_HAS_CUDA == 0) GTEST_SKIP() << "the tests were built without the CUDA toolkit";
  }

  jit::target where{.arch = "sm_90"};
};

}  // namespace lanefold::test

// As LANEFOLD_BACKEND_SUITE, for some of the back ends.
// NOLINTBEGIN(bugprone-macro-parentheses): a class's name cannot have them.
#define LANEFOLD_SUITE_ON(Suite, ...)  \
  class Suite : public BackendTest {}; \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(__VA_ARGS__), backend_name)
// NOLINTEND(bugprone-macro-parentheses)
