#include "compile/signature_check.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <map>
#include <set>
#include <sstream>
#include <string_view>
#include <vector>

#include "compile/log.hpp"
#include "text.hpp"

namespace lanefold::runtime {
namespace {

// Compilers print the arguments of an incomplete template, which is all that they have in common. A type's
// code is 0 for a struct, 1 for void, 100 and its size for a float, and else its size as it is passed.
constexpr const char* probe_templates = R"(
template <int Function, int... Codes> struct lanefold_signature;
template <class T> constexpr int code = __is_class(T) || __is_union(T) ? 0 : sizeof(T) <= 4 ? 4 : int{sizeof(T)};
template <class T> constexpr int code<T&> = 8;
template <class T> constexpr int code<T&&> = 8;
template <> constexpr int code<void> = 1;
template <> constexpr int code<float> = 104;
template <> constexpr int code<double> = 108;
template <int Function, class Result, class... Parameters>
lanefold_signature<Function, code<Result>, code<Parameters>...>* signature_of(Result (*)(Parameters...));
)";
constexpr std::string_view printed_signature = "lanefold_signature<";
constexpr std::string_view op_namespace = "lanefold_op_";

using type_codes = std::vector<int>;  // Of the result and the parameters.

bool is_word_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

std::string word_at(std::string_view text, std::size_t start) {
  const std::string_view rest = text.substr(start);
  return {rest.begin(), std::ranges::find_if_not(rest, is_word_character)};
}

// The names before a parenthesis in the declaration, or the block of them, that `text` begins with.
void add_declared_names(std::string_view text, std::set<std::string>& names) {
  const int own_depth = text.starts_with('{') ? 1 : 0;
  int depth = 0;
  std::string word;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char next = text[i];
    if (is_word_character(next)) {
      word = word_at(text, i);
      i += word.size() - 1;
      continue;
    }
    if (std::isspace(static_cast<unsigned char>(next)) != 0) continue;
    if (next == '(' && depth == own_depth && !word.empty() && !word.starts_with("__")) names.insert(word);
    word.clear();
    if (next == '{' || next == '(') ++depth;
    if (next == '}' || next == ')') --depth;
    if (depth <= 0 && (next == ';' || next == '}')) return;
  }
}

std::set<std::string> c_functions_in(std::string_view source) {
  constexpr std::string_view linkage = "\"C\"";
  std::set<std::string> names;
  for (std::size_t at = source.find(linkage); at != std::string_view::npos;
       at = source.find(linkage, at + 1)) {
    const std::size_t start = source.find_first_not_of(" \t\n", at + linkage.size());
    if (start != std::string_view::npos) add_declared_names(source.substr(start), names);
  }
  return names;
}

std::string with_probes(const std::string& source, const std::vector<std::string>& names) {
  std::string text = concatenate(source, "\nnamespace lanefold_probes {", probe_templates);
  const std::string opening = concatenate("namespace ", op_namespace);
  for (std::size_t at = source.find(opening); at != std::string::npos; at = source.find(opening, at + 1)) {
    text += concatenate("using namespace ", word_at(source, source.find(op_namespace, at)), ";\n");
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    text += concatenate("static_assert(sizeof(*signature_of<", i, ">(&", names[i], ")) > 0);\n");
  }
  return text + "}\n";
}

// By the function's position among the probes. One that a probe cannot name is left out.
std::map<std::size_t, type_codes> signatures_in(const std::string& log) {
  std::map<std::size_t, type_codes> found;
  for (std::size_t at = log.find(printed_signature); at != std::string::npos;
       at = log.find(printed_signature, at + 1)) {
    const std::size_t start = at + printed_signature.size();
    std::string list = log.substr(start, log.find('>', start) - start);
    if (list.find_first_not_of("0123456789, ") != std::string::npos) continue;
    std::ranges::replace(list, ',', ' ');
    std::istringstream numbers(list);
    std::size_t function = 0;
    if (numbers >> function) found[function].assign(std::istream_iterator<int>(numbers), {});
  }
  return found;
}

bool agree(const type_codes& one, const type_codes& other) {
  return std::ranges::equal(one, other,
                            [](int left, int right) { return left == right || left == 0 || right == 0; });
}

}  // namespace

void check_signatures(const program& input, const diagnoser& diagnose) {
  std::vector<const std::string*> sources{&input.source};
  for (const link_input& link : input.links) {
    if (link.kind == code_kind::source) sources.push_back(&link.bytes);
  }
  std::map<std::string, int> mentions;
  for (const std::string* source : sources) {
    for (const std::string& name : c_functions_in(*source)) ++mentions[name];
  }

  std::map<std::string, type_codes> first_seen;
  for (const std::string* source : sources) {
    std::vector<std::string> shared;
    std::ranges::copy_if(c_functions_in(*source), std::back_inserter(shared),
                         [&](const std::string& name) { return mentions[name] > 1; });
    if (shared.empty()) continue;
    for (const auto& [position, declared] : signatures_in(diagnose(with_probes(*source, shared)))) {
      const std::string& name = shared.at(position);
      const type_codes& first = first_seen.try_emplace(name, declared).first->second;
      if (!agree(first, declared)) fail_to_link(name, wrong_signature_advice);
    }
  }
}

}  // namespace lanefold::runtime
