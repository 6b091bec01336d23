// The random choices of the fuzz tests.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <string>

#include "c_api/support/c_handles.hpp"

namespace lanefold::test {

// Mostly sensible choices, so that a run gets past the first check.
class dice {
 public:
  explicit dice(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool rarely() { return below(25) == 0; }

  template <class Choices>
  auto pick(const Choices& choices) {
    return choices[below(choices.size())];
  }

  template <class Number>
  Number usually(Number sensible) {
    constexpr std::array<std::uint64_t, 10> extremes{
        0, 1, 3, 513, 65536, INT32_MAX, UINT32_MAX, INT64_MAX, 1ULL << 63, UINT64_MAX};
    return rarely() ? static_cast<Number>(pick(extremes)) : sensible;
  }

  std::uint32_t small(std::size_t limit) { return usually(static_cast<std::uint32_t>(below(limit))); }

  // Sizes above the struct's own would be a lie that no library could detect.
  template <class Struct>
  Struct versioned(std::uint32_t flag_limit) {
    auto made = sized<Struct>();
    if (rarely()) made.size = below(sizeof made);
    made.flags = small(flag_limit);
    return made;
  }

  std::string text() {
    constexpr std::array pieces{"f",    "x1",  " ",    "\n",     "\r",  "\\",  "\"", "'",
                                "//",   "/*",  "*/",   "R\"(",   ")\"", "R\"", "#",  "#include ",
                                "<",    ">",   "#if ", "#endif", "1'0", "{",   "}",  "\xEF\xBB\xBF",
                                "\xFF", "\xFE"};
    std::string made;
    for (std::size_t left = below(12); left > 0; --left) made += pick(pieces);
    return made;
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace lanefold::test
