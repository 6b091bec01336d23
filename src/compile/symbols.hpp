// Finds the faults that nvJitLink would only print, or not notice: a symbol that is defined twice, and a
// function that is declared with one signature and defined with another.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanefold::runtime {

// Each `add` throws `link_failed` if the unit disagrees with those before it.
class symbol_table {
 public:
  void add_ptx(const std::string& unit, std::string_view text);
  // A cubin gives names, but no signatures.
  void add_cubin(const std::string& unit, std::string_view cubin);

 private:
  // All that PTX keeps of a signature: the sizes of the result and the parameters.
  struct signature {
    std::vector<std::size_t> result;
    std::vector<std::size_t> parameters;
    std::string unit;
  };

  void add_function(const std::string& unit, std::string_view head, bool is_definition);
  void define(const std::string& unit, const std::string& symbol);

  std::map<std::string, std::string> definers_;
  std::map<std::string, signature> signatures_;
};

// The faults of that kind, and the undefined symbols, that a log of NVRTC or nvJitLink reports, in plain
// words.
std::optional<std::string> symbol_faults_in(const std::string& log);

}  // namespace lanefold::runtime
