// Random iterator trees over integers of every width, each with a serial model of what it reads or writes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <lanefold/jit.hpp>

#include "c_api/support/memory.hpp"

namespace lanefold::test {

// A value of any integer type, extended to 64 bits as C++ would extend it.
using word = std::uint64_t;
using words = std::vector<word>;
using writes = std::vector<std::optional<word>>;  // Empty where nothing may be written.

struct integer_type {
  jit::scalar kind;
  std::size_t bytes;
  bool is_signed;

  [[nodiscard]] jit::type type() const { return jit::scalar_type(kind); }
  [[nodiscard]] word wrap(word value) const;
  [[nodiscard]] std::string name() const;
};

// The memory and values of one compute call, and what its outputs must hold afterwards.
class random_call {
 public:
  random_call(jit::backend backend, std::mt19937_64& random) : backend_(backend), random_(random) {}

  word below(word limit) { return random_() % limit; }
  word bind_random_value(const jit::bindable& slot, const integer_type& item);
  void bind_value(const jit::bindable& slot, word value, std::size_t bytes = sizeof(word));
  void bind_values(const jit::bindable& slot, const std::vector<std::int64_t>& values);
  void bind_input(const jit::bindable& buffer, const integer_type& item, const words& values);
  words bind_random_input(const jit::bindable& buffer, const integer_type& item, std::int64_t length);
  void bind_output(const jit::bindable& buffer, const integer_type& item, const writes& expected);

  void run_and_check(const jit::plan& plan, std::int64_t count) const;

 private:
  struct expectation {
    backend_bytes memory;
    integer_type item;
    words values;
  };

  backend_bytes bind_memory(const jit::bindable& buffer, const integer_type& item, std::size_t length);

  jit::backend backend_;
  std::mt19937_64& random_;
  std::vector<jit::binding> bindings_;
  std::deque<word> values_;
  std::deque<std::vector<std::int64_t>> lists_;
  std::vector<backend_bytes> inputs_;
  std::vector<expectation> outputs_;
};

// A bounded tree makes itself exactly as long as it is asked to, which tells `reverse` where it starts.
struct input_tree {
  jit::iterator iterator;
  std::string name;
  bool is_bounded;
  std::function<words(random_call&, std::int64_t length)> bind;  // Returns what the tree will read.
};

struct output_tree {
  jit::iterator iterator;
  std::string name;
  std::function<void(random_call&, const writes&)> bind;
};

integer_type random_integer_type(std::mt19937_64& random);
input_tree random_input(std::mt19937_64& random, int depth);
output_tree random_output(std::mt19937_64& random, int depth);

}  // namespace lanefold::test
