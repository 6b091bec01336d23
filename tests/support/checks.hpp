// Checks that several test files share.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/backend.hpp"
#include "support/buffer.hpp"
#include "support/oracle.hpp"

namespace lanefold::test {

template <class T>
testing::AssertionResult holds(const buffer<T>& actual, const std::vector<T>& expected) {
  return same_items(actual.read(), expected);
}

template <class... Arguments>
std::size_t scan_scratch_bytes(const Arguments&... arguments) {
  return scratch_bytes(backend(), [&](auto query) { lanefold::inclusive_scan(query, arguments...); });
}

template <class... Arguments>
std::size_t reduce_scratch_bytes(const Arguments&... arguments) {
  return scratch_bytes(backend(), [&](auto query) { lanefold::reduce(query, arguments...); });
}

// call(back end, scratch) gets misaligned scratch of just the size that it asks for, and must stay inside it.
template <class Call>
void with_exact_scratch(const Call& call) {
  const auto memory =
      buffer<std::int8_t>::unwritten(static_cast<std::int64_t>(scratch_bytes(
                                         backend(), [&](auto query) { call(query, scratch(nullptr, 0)); })),
                                     3);
  call(backend(), scratch(memory.data(), memory.size()));
  (void)memory.read();
}

// Scans and reduces `items`, with no init, from and to buffers at the given offsets.
template <class T, class Op>
void expect_folds(const std::vector<T>& items, Op op, const std::vector<T>& expected, int in_offset = 0,
                  int out_offset = 0) {
  SCOPED_TRACE(testing::Message() << items.size() << " items at offsets " << in_offset << ", " << out_offset);
  const buffer<T> in(items, in_offset);
  const auto prefixes = buffer<T>::unwritten(in.size(), out_offset);
  const auto fold = buffer<T>::unwritten(1, out_offset);
  lanefold::inclusive_scan(backend(), in.data(), prefixes.data(), in.size(), op);
  lanefold::reduce(backend(), in.data(), fold.data(), in.size(), op);
  EXPECT_TRUE(holds(prefixes, expected));
  EXPECT_TRUE(holds(fold, {expected.back()}));
}

// Whether `call` throws a lanefold::error with this code, and a message that contains `cause`.
template <class Call>
testing::AssertionResult is_refused(const Call& call, const std::string& cause,
                                    error_code code = error_code::invalid) {
  try {
    call();
  } catch (const error& refusal) {
    const std::string message = refusal.what();
    if (refusal.code() == code && message.find(cause) != std::string::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "code " << static_cast<int>(refusal.code()) << ": " << message;
  }
  return testing::AssertionFailure() << "the call was accepted";
}

// Every byte is 0xFF.
inline buffer<std::int8_t> dirty_scratch(std::size_t bytes) {
  return buffer(std::vector<std::int8_t>(bytes, -1));
}

}  // namespace lanefold::test
