#include "compile/symbols.hpp"

#include <elf.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <set>
#include <sstream>

#include "compile/log.hpp"
#include "refuse.hpp"
#include "text.hpp"

namespace lanefold::runtime {
namespace {

constexpr auto no_position = std::string_view::npos;
constexpr std::string_view blanks = " \t\r\n";

std::string_view after(std::string_view text, std::size_t position) {
  return text.substr(std::min(position, text.size()));
}

std::size_t number_at(std::string_view text) {
  std::size_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// 16 for ".param .align 8 .b8 name[16]", and 4 for ".param .f32 name".
std::size_t parameter_bytes(const std::string& declaration) {
  std::size_t bits = 0;
  std::istringstream words(declaration);
  for (std::string word; words >> word;) {
    if (word.starts_with('.')) bits = std::max(bits, number_at(after(word, 2)));
  }
  const std::size_t bracket = declaration.find('[');
  return bits / 8 * (bracket == no_position ? 1 : number_at(after(declaration, bracket + 1)));
}

// Consumes a list of parameters in parentheses, if `text` starts with one, and gives their sizes.
std::vector<std::size_t> take_parameters(std::string_view& text) {
  text = after(text, text.find_first_not_of(blanks));
  const std::size_t end = text.find(')');
  if (!text.starts_with('(') || end == no_position) return {};
  std::istringstream list{std::string(text.substr(1, end - 1))};
  text = after(text, text.find_first_not_of(blanks, end + 1));

  std::vector<std::size_t> sizes;
  for (std::string declaration; std::getline(list, declaration, ',');) {
    if (contains(declaration, ".")) sizes.push_back(parameter_bytes(declaration));
  }
  return sizes;
}

// "table" from ".visible .global .b8 table[16]", and likewise for a kernel.
std::string declared_name(std::string_view head) {
  head = head.substr(0, head.find(contains(head, ".entry") ? '(' : '['));
  head = head.substr(0, head.find_last_not_of(blanks) + 1);
  return std::string(head.substr(head.find_last_of(blanks) + 1));
}

// Each line starts after a line break, with no indent and no comment.
std::string bare_lines(std::string_view ptx) {
  std::string result;
  std::istringstream lines{std::string(ptx)};
  for (std::string line; std::getline(lines, line);) {
    const std::string_view code = after(line, line.find_first_not_of(blanks));
    result.append("\n").append(code.substr(0, code.find("//")));
  }
  return result;
}

template <class Record>
Record record_at(std::string_view file, std::size_t offset) {
  Record record{};
  after(file, offset).copy(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

}  // namespace

void symbol_table::add_ptx(const std::string& unit, std::string_view text) {
  const std::string ptx = bare_lines(text);
  for (std::size_t start = ptx.find("\n."); start != no_position; start = ptx.find("\n.", start + 1)) {
    const std::string_view rest = after(ptx, start + 1);
    const bool is_visible = rest.starts_with(".visible");
    if (!is_visible && !rest.starts_with(".extern")) continue;

    const std::string_view head = rest.substr(0, rest.find_first_of("{;="));
    const bool has_body = after(rest, head.size()).starts_with('{');
    if (const std::size_t keyword = head.find(".func"); keyword != no_position) {
      add_function(unit, head.substr(keyword + std::strlen(".func")), is_visible && has_body);
    } else if (is_visible && (has_body || !contains(head, ".entry"))) {
      define(unit, declared_name(head));
    }
  }
}

void symbol_table::add_function(const std::string& unit, std::string_view head, bool is_definition) {
  signature found{.result = take_parameters(head), .parameters = {}, .unit = unit};
  const std::string symbol(head.substr(0, head.find_first_of("( \t\r\n")));
  head.remove_prefix(symbol.size());
  found.parameters = take_parameters(head);
  if (is_definition) define(unit, symbol);

  const signature& first = signatures_.try_emplace(symbol, found).first->second;
  if (first.result == found.result && first.parameters == found.parameters) return;
  fail_to_link(demangled(symbol), wrong_signature_advice, ", in \"", first.unit, "\" and \"", unit, "\"");
}

void symbol_table::add_cubin(const std::string& unit, std::string_view cubin) {
  const auto header = record_at<Elf64_Ehdr>(cubin, 0);
  const auto section = [&](std::size_t index) {
    return record_at<Elf64_Shdr>(cubin, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    if (table.sh_type != SHT_SYMTAB) continue;
    const std::size_t table_bytes = std::min<std::size_t>(table.sh_size, cubin.size());
    for (std::size_t offset = 0; offset < table_bytes; offset += sizeof(Elf64_Sym)) {
      const auto entry = record_at<Elf64_Sym>(cubin, table.sh_offset + offset);
      if (ELF64_ST_BIND(entry.st_info) != STB_GLOBAL || entry.st_shndx == SHN_UNDEF) continue;
      const std::string_view names = after(cubin, section(table.sh_link).sh_offset + entry.st_name);
      const std::string symbol(names.substr(0, names.find('\0')));
      const bool is_the_linkers = symbol.starts_with("__") || symbol.starts_with('.');
      if (!is_the_linkers) define(unit, symbol);
    }
  }
}

void symbol_table::define(const std::string& unit, const std::string& symbol) {
  const auto [first, is_new] = definers_.try_emplace(symbol, unit);
  if (is_new) return;
  fail_to_link(demangled(symbol), duplicate_symbol_advice, ", in \"", first->second, "\" and \"", unit, "\"");
}

// The files that such a log names are not reliable, so they are left out.
std::optional<std::string> symbol_faults_in(const std::string& log) {
  std::set<std::string> faults;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t quote = line.find(" '");
    if (quote == no_position) continue;
    const std::size_t start = quote + 2;
    const std::string symbol = demangled(line.substr(start, line.find('\'', start) - start));
    if (contains(line, "Undefined reference to") || contains(line, "Unresolved extern")) {
      faults.insert(symbol + undefined_symbol_advice);
    } else if (contains(line, "Multiple definition of") || contains(line, "symbol multiply defined")) {
      faults.insert(symbol + duplicate_symbol_advice);
    } else if (contains(line, "doesn't match")) {
      faults.insert(symbol + wrong_signature_advice);
    }
  }
  if (faults.empty()) return std::nullopt;
  return readable_log(join(faults, "\n"));
}

}  // namespace lanefold::runtime
