#include "storage/support/saved_parts.hpp"

#include <string_view>

namespace lanefold::test {
namespace {

constexpr std::string_view mark = "\x89LFPLAN\n";

std::uint64_t crc64_xz(std::string_view bytes) {
  std::uint64_t remainder = UINT64_MAX;
  for (const char byte : bytes) {
    remainder ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1) ^ ((remainder & 1) * 0xC96C5795D7870F42);
  }
  return ~remainder;
}

std::string as_integer(std::uint64_t value, int bytes) {
  std::string result;
  for (int i = 0; i < bytes; ++i) result += static_cast<char>(value >> (8 * i));
  return result;
}

std::string as_string(const std::string& bytes) { return as_integer(bytes.size(), 8) + bytes; }

struct cursor {
  std::uint64_t integer(int bytes) {
    std::uint64_t value = 0;
    for (int i = 0; i < bytes; ++i)
      value |= std::uint64_t{static_cast<unsigned char>(whole.at(at++))} << (8 * i);
    return value;
  }

  std::string string() {
    const std::uint64_t size = integer(8);
    at += size;
    return std::string(whole.substr(at - size, size));
  }

  void skip_list(int strings_in_element) {
    for (std::uint64_t left = integer(4) * strings_in_element; left > 0; --left) string();
  }

  std::string_view whole;
  std::size_t at;
};

}  // namespace

saved_parts::saved_parts(const std::string& saved) {
  cursor in{.whole = saved, .at = mark.size()};
  version = static_cast<std::uint32_t>(in.integer(4));
  in.integer(8);
  description = in.string();

  const std::size_t start_of_headers = in.at;
  in.skip_list(2);
  in.skip_list(1);
  in.skip_list(1);
  in.integer(1);
  headers = saved.substr(start_of_headers, in.at - start_of_headers);

  kernel_digest = in.string();
  builds.resize(in.integer(4));
  for (build& each : builds) each = {.platform = in.string(), .code = in.string()};
}

std::string saved_parts::sealed() const {
  std::string contents =
      as_string(description) + headers + as_string(kernel_digest) + as_integer(builds.size(), 4);
  for (const build& each : builds) contents += as_string(each.platform) + as_string(each.code);
  const std::string framed = std::string(mark) + as_integer(version, 4) + as_string(contents);
  return framed + as_integer(crc64_xz(framed), 8);
}

}  // namespace lanefold::test
