#include "cache/checksum.hpp"

#include <array>

#include "cache/encoding.hpp"

namespace lanefold::runtime {
namespace {

constexpr std::size_t bytes_per_step = 8;

// Row n gives the remainder of a byte that n zero bytes follow, so that a step can take a whole word.
constexpr auto crc_remainders = [] {
  constexpr std::uint64_t reflected_polynomial = 0xC96C5795D7870F42;
  std::array<std::array<std::uint64_t, 256>, bytes_per_step> rows{};
  for (std::size_t byte = 0; byte < 256; ++byte) {
    std::uint64_t remainder = byte;
    for (auto& row : rows) {
      for (int bit = 0; bit < 8; ++bit)
        remainder = (remainder >> 1) ^ ((remainder & 1) * reflected_polynomial);
      row[byte] = remainder;
    }
  }
  return rows;
}();

}  // namespace

std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t remainder = ~std::uint64_t{0};
  for (; bytes.size() >= bytes_per_step; bytes.remove_prefix(bytes_per_step)) {
    const std::uint64_t word = remainder ^ little_endian<std::uint64_t>(bytes);
    remainder = 0;
    for (std::size_t i = 0; i < bytes_per_step; ++i) {
      remainder ^= crc_remainders[bytes_per_step - 1 - i][(word >> (8 * i)) & 0xFF];
    }
  }
  for (const char byte : bytes) {
    remainder = (remainder >> 8) ^ crc_remainders[0][(remainder ^ static_cast<unsigned char>(byte)) & 0xFF];
  }
  return ~remainder;
}

}  // namespace lanefold::runtime
