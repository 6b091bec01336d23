#include "describe/linked_code.hpp"

#include <algorithm>
#include <array>

#include "describe/binary_formats.hpp"
#include "describe/identifier.hpp"
#include "describe/source_text.hpp"
#include "limits.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

struct kind_facts {
  code_kind kind;
  std::string_view description;
  std::array<std::string_view, 3> extensions;
};

constexpr std::array<kind_facts, 7> kinds{{
    {code_kind::source, "source", {".cu", ".cpp", ".cc"}},
    {code_kind::ptx, "PTX", {".ptx"}},
    {code_kind::cubin, "a cubin", {".cubin"}},
    {code_kind::fatbin, "a fatbin", {".fatbin"}},
    {code_kind::object, "an object file", {".o"}},
    {code_kind::archive, "an archive", {".a"}},
    {code_kind::lto_ir, "LTO-IR", {".ltoir"}},
}};

// A final NUL is how C hands over text. Any other would end it early, without a word from the compiler.
void check_text(std::string& text, const std::string& subject) {
  refuse_utf16(text, subject);
  text.erase(text.find_last_not_of('\0') + 1);
  if (text.find('\0') != std::string::npos) refuse(subject, " holds a NUL byte, so it is not UTF-8 text");
}

}  // namespace

linked_code checked_code(code_kind kind, std::string_view name, std::string bytes,
                         std::vector<const linked_code*> needs) {
  linked_code made;
  made.kind = kind;
  made.name = checked_file_name(name);
  limits::linked_bytes.check(bytes.size());
  check_format(kind, made.name, bytes);

  const std::string subject = "the linked code \"" + made.name + "\"";
  if (kind == code_kind::source || kind == code_kind::ptx) check_text(bytes, subject);
  if (kind == code_kind::source) bytes = normalize_source(bytes.c_str(), subject);
  if (bytes.empty()) refuse(subject, " is empty");
  made.bytes = std::move(bytes);

  limits::linked_count.check(needs.size());
  for (const linked_code* needed : needs) made.depth = std::max(made.depth, needed->depth + 1);
  limits::linked_depth.check(made.depth);
  made.needs = std::move(needs);
  return made;
}

code_kind checked_code_kind(std::uint32_t kind) {
  if (kind == 0) refuse("linked code in memory needs a kind");
  if (kind > kinds.size()) fail(error_code::unsupported, "unknown kind of linked code ", kind);
  return static_cast<code_kind>(kind);
}

code_kind code_kind_of(const std::filesystem::path& file) {
  const std::string extension = file.extension();
  for (const kind_facts& facts : kinds) {
    if (!extension.empty() && std::ranges::count(facts.extensions, extension) > 0) return facts.kind;
  }
  refuse("the extension of ", file, " does not tell what kind of linked code it is: give the kind");
}

std::string_view describe_kind(code_kind kind) {
  return kinds.at(static_cast<std::size_t>(kind) - 1).description;
}

}  // namespace lanefold::runtime
