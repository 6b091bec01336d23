// How values are laid out in anything that is stored: integers little-endian and unpadded, a string as
// its 64-bit length and its bytes, a list as its 32-bit length and its elements.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "refuse.hpp"

namespace lanefold::runtime {

// From the first of `bytes`, of which there must be enough.
template <std::unsigned_integral Integer>
Integer little_endian(std::string_view bytes) {
  Integer value = 0;
#pragma GCC unroll 8  // The compiler then sees a single load.
  for (std::size_t i = 0; i < sizeof value; ++i) {
    value |= static_cast<Integer>(static_cast<unsigned char>(bytes[i])) << (8 * i);
  }
  return value;
}

class encoder {
 public:
  void raw(std::string_view bytes) { bytes_.append(bytes); }
  void u32(std::uint32_t value) { integer(value); }
  void u64(std::uint64_t value) { integer(value); }
  void flag(bool value) { bytes_.push_back(value ? '\1' : '\0'); }
  void count(std::size_t elements) { u32(static_cast<std::uint32_t>(elements)); }

  void string(std::string_view bytes) {
    u64(bytes.size());
    raw(bytes);
  }

  void strings(const std::vector<std::string>& list) {
    count(list.size());
    for (const std::string& each : list) string(each);
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] std::string take() { return std::move(bytes_); }

 private:
  template <class Integer>
  void integer(Integer value) {
    for (std::size_t i = 0; i < sizeof value; ++i) bytes_.push_back(static_cast<char>(value >> (8 * i)));
  }

  std::string bytes_;
};

// Trusts nothing that it reads. Whatever does not fit throws `invalid`, and names `subject` as damaged.
class decoder {
 public:
  decoder(std::string_view bytes, const char* subject) : rest_(bytes), subject_(subject) {}

  std::string_view raw(std::uint64_t size) {
    if (size > rest_.size()) damaged("it is cut short");
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  std::uint32_t u32() { return little_endian<std::uint32_t>(raw(4)); }
  std::uint64_t u64() { return little_endian<std::uint64_t>(raw(8)); }
  std::string_view string() { return raw(u64()); }

  bool flag() {
    const char value = raw(1).front();
    if (value != 0 && value != 1) damaged("a flag is neither 0 nor 1");
    return value == 1;
  }

  // Every element takes a byte at least, so no count can ask for much more memory than the input has.
  std::size_t count() {
    const std::size_t elements = u32();
    if (elements > rest_.size()) damaged("a list runs past its end");
    return elements;
  }

  std::vector<std::string> strings() {
    std::vector<std::string> list;
    for (std::size_t left = count(); left > 0; --left) list.emplace_back(string());
    return list;
  }

  void expect_end() const {
    if (!rest_.empty()) damaged("it has bytes that belong to no part");
  }

  [[noreturn]] void damaged(std::string_view how) const { refuse(subject_, " is damaged: ", how); }

 private:
  std::string_view rest_;
  const char* subject_;
};

}  // namespace lanefold::runtime
