#include "describe/binary_formats.hpp"

#include <elf.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>
#include <tuple>

#include "refuse.hpp"
#include "text.hpp"

namespace lanefold::runtime {
namespace {

constexpr std::string_view elf_magic = ELFMAG;
constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";
constexpr std::string_view archive_magic = "!<arch>\n";
constexpr std::string_view lto_ir_magic = "\xED\x43\x4E\x7F";
constexpr std::string_view bitcode_magic = "BC\xC0\xDE";

struct fatbin_header {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t content_bytes;
};

struct fatbin_entry {
  static constexpr std::uint16_t machine_code = 2;

  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t content_bytes;
  std::uint32_t compressed_bytes;
  std::uint32_t options_offset;
  std::uint32_t code_version;
  std::uint32_t architecture;
};

// The rest of the line that begins with a PTX directive, if there is one.
std::optional<std::string_view> ptx_directive(std::string_view text, std::string_view name) {
  for (std::size_t found = text.find(name); found != std::string_view::npos;
       found = text.find(name, found + 1)) {
    const std::string_view before = text.substr(0, found);
    const std::size_t previous = before.find_last_not_of(" \t");
    const std::string_view rest = text.substr(found + name.size());
    const std::string_view line = rest.substr(0, rest.find('\n'));
    const bool begins_line = previous == std::string_view::npos || before[previous] == '\n';
    if (begins_line && !contains(line, "=")) return line;  // C++ can begin a line with `.version = 1`.
  }
  return std::nullopt;
}

bool is_ptx(std::string_view text) {
  return ptx_directive(text, ".version") && ptx_directive(text, ".target");
}

// What the first bytes say. None for text.
std::optional<code_kind> apparent_kind(std::string_view bytes) {
  if (bytes.starts_with(fatbin_magic)) return code_kind::fatbin;
  if (bytes.starts_with(archive_magic)) return code_kind::archive;
  if (bytes.starts_with(lto_ir_magic) || bytes.starts_with(bitcode_magic)) return code_kind::lto_ir;
  if (bytes.starts_with(elf_magic)) {
    constexpr std::size_t machine = offsetof(Elf64_Ehdr, e_machine);
    const bool is_for_gpu = bytes.size() > machine && static_cast<unsigned char>(bytes[machine]) == EM_CUDA;
    return is_for_gpu ? code_kind::cubin : code_kind::object;
  }
  return std::nullopt;
}

class format_check {
 public:
  explicit format_check(std::string_view name) : name_(name) {}

  std::vector<architecture> run(code_kind kind, std::string_view bytes) && {
    check_label(kind, bytes);
    if (kind == code_kind::ptx) check_ptx(bytes);
    if (kind == code_kind::cubin) check_cubin(bytes);
    if (kind == code_kind::fatbin) check_fatbin(bytes);
    if (kind == code_kind::object) check_object(bytes);
    if (kind == code_kind::archive) check_archive(bytes);
    if (kind == code_kind::lto_ir) check_lto_ir(bytes);

    const bool is_host_file = kind == code_kind::object || kind == code_kind::archive;
    if (is_host_file && found_.empty()) reject("holds no relocatable device code: compile it with nvcc -dc");
    return std::move(found_);
  }

 private:
  template <class... Parts>
  [[noreturn]] void reject(const Parts&... parts) const {
    refuse("the linked code \"", name_, "\" ", parts...);
  }

  [[nodiscard]] std::string_view slice(std::string_view bytes, std::uint64_t offset,
                                       std::uint64_t length) const {
    if (offset > bytes.size() || length > bytes.size() - offset) {
      reject("is truncated or damaged: a part of it lies past its end");
    }
    return bytes.substr(offset, length);
  }

  template <class Record>
  [[nodiscard]] Record read(std::string_view bytes, std::uint64_t offset = 0) const {
    Record record{};
    const std::string_view raw = slice(bytes, offset, sizeof record);
    std::memcpy(&record, raw.data(), raw.size());
    return record;
  }

  void note(std::uint32_t number, bool is_virtual) {
    found_.push_back({.number = static_cast<int>(number), .suffix = {}, .is_virtual = is_virtual});
  }

  void check_label(code_kind kind, std::string_view bytes) const {
    if (bytes.empty()) reject("is empty");
    std::optional<code_kind> apparent = apparent_kind(bytes);
    if (!apparent && is_ptx(bytes)) apparent = code_kind::ptx;
    if (apparent && apparent != kind) {
      reject("is not ", describe_kind(kind), ": it looks like ", describe_kind(*apparent));
    }
    if (!apparent && kind != code_kind::source) reject("is not ", describe_kind(kind), ", or is truncated");
  }

  // Outside comments and strings.
  static int unclosed_braces(std::string_view ptx) {
    int depth = 0;
    const auto skip_past = [&](std::string_view end) {
      ptx.remove_prefix(std::min(ptx.find(end, 1), ptx.size()));
      ptx.remove_prefix(std::min(end.size(), ptx.size()));
    };
    while (!ptx.empty()) {
      if (ptx.starts_with("//")) {
        skip_past("\n");
      } else if (ptx.starts_with("/*")) {
        skip_past("*/");
      } else if (ptx.starts_with('"')) {
        skip_past("\"");
      } else {
        if (ptx.front() == '{') ++depth;
        if (ptx.front() == '}') --depth;
        ptx.remove_prefix(1);
      }
    }
    return depth;
  }

  void check_ptx(std::string_view text) {
    if (unclosed_braces(text) > 0) reject("is truncated: a { is never closed");
    const std::string_view target = ptx_directive(text, ".target").value_or("");
    if (!contains(target, "sm_")) reject("is truncated or damaged: it names no target");
    const std::string_view digits = target.substr(target.find("sm_") + std::strlen("sm_"));
    std::uint32_t number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    note(number, true);
  }

  // The rest is a bit stream, which the linker reads with care.
  void check_lto_ir(std::string_view bytes) const {
    constexpr std::size_t header_bytes = 48;
    if (bytes.size() < header_bytes) reject("is truncated");
  }

  struct section {
    std::string_view name;
    std::string_view contents;
  };

  [[nodiscard]] std::vector<section> checked_sections(std::string_view file) const {
    const auto header = read<Elf64_Ehdr>(file);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_shentsize != sizeof(Elf64_Shdr) ||
        header.e_shstrndx >= header.e_shnum) {
      reject("has a damaged ELF header");
    }
    if (header.e_type != ET_REL) reject("is not relocatable: compile it with nvcc -rdc=true");
    if (header.e_phnum > 0) {
      std::ignore = slice(file, header.e_phoff, std::uint64_t{header.e_phnum} * header.e_phentsize);
    }

    const std::string_view table = slice(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    const auto names_entry = read<Elf64_Shdr>(table, header.e_shstrndx * sizeof(Elf64_Shdr));
    const std::string_view names = slice(file, names_entry.sh_offset, names_entry.sh_size);
    std::vector<section> sections;
    for (std::size_t offset = 0; offset < table.size(); offset += sizeof(Elf64_Shdr)) {
      const auto entry = read<Elf64_Shdr>(table, offset);
      if (entry.sh_name >= names.size()) reject("has a damaged table of sections");
      const std::string_view name =
          names.substr(entry.sh_name, names.find('\0', entry.sh_name) - entry.sh_name);
      // CUDA's sections of uninitialised memory have types of their own.
      const bool takes_no_room = entry.sh_type == SHT_NOBITS || name == ".nv.global" ||
                                 name.starts_with(".nv.shared") || name.starts_with(".nv.local") ||
                                 name == ".nv_debug.shared" || name.starts_with(".nv.merc.nv.");
      if (!takes_no_room) sections.push_back({name, slice(file, entry.sh_offset, entry.sh_size)});
    }
    return sections;
  }

  void check_cubin(std::string_view file) {
    std::ignore = checked_sections(file);
    const auto header = read<Elf64_Ehdr>(file);
    constexpr int first_shifted_version = 8;
    const bool is_shifted = header.e_ident[EI_ABIVERSION] >= first_shifted_version;
    note((is_shifted ? header.e_flags >> 8U : header.e_flags) & 0xFFU, false);
  }

  void check_fatbin(std::string_view bytes) {
    const auto header = read<fatbin_header>(bytes);
    std::string_view entries = slice(bytes, header.header_bytes, header.content_bytes);
    while (!entries.empty()) {
      const auto entry = read<fatbin_entry>(entries);
      if (entry.header_bytes < sizeof entry) reject("has a damaged fatbin entry");
      const std::string_view contents = slice(entries, entry.header_bytes, entry.content_bytes);
      note(entry.architecture, entry.kind != fatbin_entry::machine_code);
      entries.remove_prefix(entry.header_bytes + contents.size());
    }
  }

  void check_object(std::string_view file) {
    for (const section& each : checked_sections(file)) {
      if (each.name == "__nv_relfatbin") check_fatbin(each.contents);
    }
  }

  void check_archive(std::string_view file) {
    constexpr std::size_t header_bytes = 60;
    constexpr std::size_t size_offset = 48;
    for (std::size_t offset = archive_magic.size(); offset < file.size();) {
      const std::string_view header = slice(file, offset, header_bytes);
      const std::string_view digits = header.substr(size_offset);
      std::uint64_t size = 0;
      const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), size);
      if (parsed.ec != std::errc() || !header.ends_with("`\n")) reject("has a damaged archive header");

      const std::string_view member = slice(file, offset + header_bytes, size);
      if (apparent_kind(member) == code_kind::object) check_object(member);
      if (apparent_kind(member) == code_kind::cubin) check_cubin(member);
      offset += header_bytes + size + size % 2;
    }
  }

  std::string_view name_;
  std::vector<architecture> found_;
};

}  // namespace

std::vector<architecture> check_format(code_kind kind, std::string_view name, std::string_view bytes) {
  return format_check(name).run(kind, bytes);
}

}  // namespace lanefold::runtime
