#include "compile/log.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>

namespace lanefold::runtime {
namespace {

constexpr std::size_t max_log_bytes = 16 << 10;

// The length of the UTF-8 character that `text` starts with, or zero if it starts with none.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead == 0 ? 0 : 1;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;

  const auto is_continuation = [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80; };
  if (!std::ranges::all_of(text.substr(1, length - 1), is_continuation)) return 0;

  const auto second = static_cast<unsigned char>(text[1]);
  const bool is_overlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool is_no_character = (lead == 0xED && second >= 0xA0) || (lead == 0xF4 && second >= 0x90);
  return is_overlong || is_no_character ? 0 : length;
}

}  // namespace

std::string readable_log(std::string_view log) {
  std::string result;
  while (!log.empty() && result.size() < max_log_bytes) {
    const std::size_t length = character_length(log);
    result += length == 0 ? "?" : log.substr(0, length);
    log.remove_prefix(std::max<std::size_t>(length, 1));
  }
  if (!log.empty()) result += "\n[" + std::to_string(log.size()) + " more bytes of log]";
  return result;
}

std::string without_folder(const std::string& log, const std::filesystem::path& folder) {
  const std::string prefix = folder / "";
  std::string result;
  std::size_t start = 0;
  for (std::size_t found = log.find(prefix); found != std::string::npos; found = log.find(prefix, start)) {
    result.append(log, start, found - start);
    start = found + prefix.size();
  }
  return result.append(log, start);
}

std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const auto release = [](char* text) { std::free(text); };
  const std::unique_ptr<char, decltype(release)> spelled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr));
  return spelled ? spelled.get() : symbol;
}

}  // namespace lanefold::runtime
