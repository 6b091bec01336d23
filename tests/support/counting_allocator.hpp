// An allocator that notes what it lends, and gives the worst alignment.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <map>
#include <utility>

namespace lanefold::test {

class counting_allocator {
 public:
  // `source` gives memory that lasts to the end of the test, since a stream may use it after its return.
  explicit counting_allocator(std::function<std::byte*(std::size_t)> source) : source_(std::move(source)) {}

  static void* allocate(void* context, std::size_t bytes, void* /*stream*/) {
    auto& self = *static_cast<counting_allocator*>(context);
    if (self.is_exhausted) return nullptr;
    void* const memory = self.source_(bytes + 1) + 1;
    self.loans_[memory] = bytes;
    self.lent_bytes += bytes;
    return memory;
  }

  static void deallocate(void* context, void* memory, std::size_t bytes, void* /*stream*/) {
    auto& self = *static_cast<counting_allocator*>(context);
    EXPECT_EQ(self.loans_[memory], bytes);
    self.loans_.erase(memory);
  }

  [[nodiscard]] bool has_all_back() const { return loans_.empty(); }

  std::size_t lent_bytes = 0;
  bool is_exhausted = false;

 private:
  std::function<std::byte*(std::size_t)> source_;
  std::map<void*, std::size_t> loans_;
};

}  // namespace lanefold::test
