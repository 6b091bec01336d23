// Memory that a back end can reach, between guard bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <lanefold/jit.hpp>

namespace lanefold::test {

// Plain cudaMalloc memory for the GPU: unlike managed memory, it faults if the library reads it on the host.
class backend_bytes {
 public:
  static constexpr std::uint8_t filler = 0xFF;

  // Starts `offset` bytes after a 256-byte border, and is full of `filler`.
  backend_bytes(jit::backend backend, std::size_t bytes, std::size_t offset);

  [[nodiscard]] std::byte* data() const { return storage_.get() + start_; }
  [[nodiscard]] std::size_t size() const { return bytes_; }

  void write(const void* from) const;

  // Waits for the back end, and fails the test if a guard byte has changed.
  void read(void* to) const;

 private:
  void copy(void* to, const void* from, std::size_t bytes) const;

  jit::backend backend_;
  std::size_t bytes_;
  std::size_t start_;
  std::shared_ptr<std::byte> storage_;
};

template <class Item>
class array {
 public:
  // `offset` counts the item's alignments, so it reaches every address that the item may have.
  array(jit::backend backend, std::int64_t count, std::size_t offset)
      : bytes_(backend, count * sizeof(Item), offset * alignof(Item)) {}

  [[nodiscard]] Item* data() const { return reinterpret_cast<Item*>(bytes_.data()); }
  [[nodiscard]] std::size_t size() const { return bytes_.size() / sizeof(Item); }

  operator std::span<Item>() const { return {data(), size()}; }

  void write(const std::vector<Item>& items) const { bytes_.write(items.data()); }

  [[nodiscard]] std::vector<Item> read() const {
    std::vector<Item> items(size());
    bytes_.read(items.data());
    return items;
  }

  [[nodiscard]] Item front() const { return read().front(); }

  [[nodiscard]] bool is_untouched() const {
    std::vector<std::uint8_t> bytes(bytes_.size());
    bytes_.read(bytes.data());
    return bytes == std::vector(bytes.size(), backend_bytes::filler);
  }

 private:
  backend_bytes bytes_;
};

}  // namespace lanefold::test
