// An array in the memory of the back end under test, with guard bytes on both sides.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <vector>

#include "support/memory.hpp"

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#endif

namespace lanefold::test {

// What guards and unwritten items hold.
inline constexpr std::byte filler{0xA5};

class guarded_bytes {
 public:
  // The contents begin `offset` bytes past an address that is aligned for every item.
  guarded_bytes(const std::vector<std::byte>& contents, std::size_t offset)
      : start_(guard_bytes + offset), size_(contents.size()), memory_(allocate_bytes(total_bytes())) {
    std::vector<std::byte> image(total_bytes(), filler);
    std::copy(contents.begin(), contents.end(), image.data() + start_);
    copy_bytes(memory_.get(), image.data(), image.size());
    forbid_guards();
  }

  [[nodiscard]] std::byte* data() const { return memory_.get() + start_; }

  // Fails the test if a guard has been overwritten.
  [[nodiscard]] std::vector<std::byte> read() const {
    std::vector<std::byte> image(total_bytes());
    allow_guards();
    copy_bytes(image.data(), memory_.get(), image.size());
    forbid_guards();
    const std::byte* first = image.data() + start_;
    EXPECT_TRUE(is_filler(image.data(), start_)) << "bytes before a buffer were overwritten";
    EXPECT_TRUE(is_filler(first + size_, guard_bytes)) << "bytes after a buffer were overwritten";
    return {first, first + size_};
  }

 private:
  static constexpr std::size_t guard_bytes = 2 * allocation_alignment;

  static bool is_filler(const std::byte* first, std::size_t count) {
    return std::all_of(first, first + count, [](std::byte found) { return found == filler; });
  }

  [[nodiscard]] std::size_t total_bytes() const { return start_ + size_ + guard_bytes; }

  // Under AddressSanitizer, even reading a guard is a fault.
#if defined(__SANITIZE_ADDRESS__)
  void forbid_guards() const {
    ASAN_POISON_MEMORY_REGION(memory_.get(), start_);
    ASAN_POISON_MEMORY_REGION(data() + size_, guard_bytes);
  }
  void allow_guards() const { ASAN_UNPOISON_MEMORY_REGION(memory_.get(), total_bytes()); }
#else
  void forbid_guards() const {}
  void allow_guards() const {}
#endif

  std::size_t start_;
  std::size_t size_;
  owned_bytes memory_;
};

// Items go through their bytes one by one, so T may be bool and needs no default constructor.
template <class T>
class buffer {
 public:
  // `offset` counts steps of T's alignment, which is all that a pointer to T needs.
  explicit buffer(const std::vector<T>& items, int offset = 0)
      : buffer(bytes_of(items), offset, from_bytes{}) {}
  buffer(std::initializer_list<T> items) : buffer(std::vector<T>(items)) {}

  static buffer unwritten(std::int64_t count, int offset = 0) {
    return {std::vector<std::byte>(static_cast<std::size_t>(count) * sizeof(T), filler), offset,
            from_bytes{}};
  }

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(bytes_.data()); }
  [[nodiscard]] T* end() const { return data() + size_; }
  [[nodiscard]] std::int64_t size() const { return size_; }

  [[nodiscard]] std::vector<std::byte> read_bytes() const { return bytes_.read(); }

  [[nodiscard]] std::vector<T> read() const {
    const std::vector<std::byte> bytes = bytes_.read();
    std::vector<T> items;
    items.reserve(static_cast<std::size_t>(size_));
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(T)) {
      std::array<std::byte, sizeof(T)> item_bytes;
      std::memcpy(item_bytes.data(), bytes.data() + at, sizeof(T));
      items.push_back(std::bit_cast<T>(item_bytes));
    }
    return items;
  }

  [[nodiscard]] bool is_unwritten() const {
    return bytes_.read() == std::vector<std::byte>(static_cast<std::size_t>(size_) * sizeof(T), filler);
  }

 private:
  struct from_bytes {};

  buffer(const std::vector<std::byte>& bytes, int offset, from_bytes)
      : bytes_(bytes, static_cast<std::size_t>(offset) * alignof(T)),
        size_(static_cast<std::int64_t>(bytes.size() / sizeof(T))) {}

  static std::vector<std::byte> bytes_of(const std::vector<T>& items) {
    std::vector<std::byte> bytes(items.size() * sizeof(T));
    for (std::size_t index = 0; index < items.size(); ++index) {
      const T& item = items[index];
      std::memcpy(bytes.data() + index * sizeof(T), static_cast<const void*>(&item), sizeof(T));
    }
    return bytes;
  }

  guarded_bytes bytes_;
  std::int64_t size_;
};

}  // namespace lanefold::test
