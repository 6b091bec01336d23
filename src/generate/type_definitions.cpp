#include "generate/type_definitions.hpp"

#include <algorithm>

namespace lanefold::runtime {
namespace {

bool is_packed(const type& record) {
  return std::ranges::any_of(record.fields, [&](const field& member) {
    return member.offset % member.held->alignment != 0 || member.held->alignment > record.alignment;
  });
}

// Unnamed bit-fields are not members, so the struct still has exactly the user's fields.
void write_padding(source_writer& out, std::size_t bytes) {
  out.line("  unsigned char ", join(std::vector<std::string_view>(bytes, ": 8")), ";");
}

// Which names are macros differs among compilers, C libraries and options, so each name is freed.
void write_undefinitions(source_writer& out, const type& record) {
  const auto undefine = [&](const std::string& name) {
    if (name != "defined") out.line("#undef ", name);  // The preprocessor keeps that word for itself.
  };
  undefine(record.name);
  for (const field& member : record.fields) undefine(member.name);
}

void collect_bool_offsets(const type& held, std::size_t offset, std::vector<std::string>& offsets) {
  if (held.scalar == scalar_kind::boolean) offsets.push_back(std::to_string(offset));
  for (const field& member : held.fields) collect_bool_offsets(*member.held, offset + member.offset, offsets);
  for (std::size_t index = 0; index < held.length; ++index) {
    collect_bool_offsets(*held.element, offset + index * held.element->bytes, offsets);
  }
}

void write_bool_bytes(source_writer& out, const type& record, const std::string& name) {
  if (!record.has_bools()) return;
  std::vector<std::string> offsets;
  collect_bool_offsets(record, 0, offsets);
  out.line("template <> struct lanefold::detail::bool_bytes<", name, "> {");
  out.line("  using type = lanefold::detail::index_list<", join(offsets), ">;");
  out.line("};");
}

}  // namespace

std::string type_definitions::spell(const type& described) {
  switch (described.kind) {
    case type_kind::scalar:
      return described.name;
    case type_kind::pointer:
      return spell(*described.element) + "*";
    case type_kind::array:
      return concatenate("lanefold::array<", spell(*described.element), ", ", described.length, ">");
    case type_kind::named_struct:
    case type_kind::zip_record:
      break;
  }
  return concatenate(user_namespace, "::", name_of_record(described));
}

std::string type_definitions::name_of_record(const type& record) {
  if (std::ranges::find(records_, &record) == records_.end()) {
    for (const field& member : record.fields) spell(*member.held);
    records_.push_back(&record);
  }
  if (record.kind == type_kind::named_struct) return record.name;
  return concatenate("lanefold_zip_", std::ranges::find(records_, &record) - records_.begin());
}

// In a user's struct an array is a plain one, as it is in the C struct that was described.
std::string type_definitions::declare(const type& held, const std::string& name) {
  if (held.kind != type_kind::array) return concatenate(spell(held), " ", name);
  return declare(*held.element, concatenate(name, "[", held.length, "]"));
}

void type_definitions::write_struct(source_writer& out, const type& record) {
  write_undefinitions(out, record);
  const bool packed = is_packed(record);
  // Not the `packed` attribute, which GCC ignores for a field that holds a class such as complex.
  if (packed) out.line("#pragma pack(push, 1)");
  out.line("struct __attribute__((aligned(", record.alignment, "))) ", record.name, " {");
  std::size_t end = 0;
  for (const field& member : record.fields) {
    const std::size_t natural_offset = packed ? end : round_up(end, member.held->alignment);
    if (member.offset != natural_offset) write_padding(out, member.offset - end);
    out.line("  ", declare(*member.held, member.name), ";");
    end = member.offset + member.held->bytes;
  }
  if (record.bytes != round_up(end, record.alignment)) write_padding(out, record.bytes - end);
  out.line("};");
  if (packed) out.line("#pragma pack(pop)");
}

// It converts and compares as the templates' zip item, lanefold::tuple, does.
void type_definitions::write_zip_record(source_writer& out, const type& record) {
  const std::string name = name_of_record(record);
  std::vector<std::string> types;
  std::vector<std::string> names;
  out.line("struct ", name, " {");
  for (const field& member : record.fields) {
    types.push_back(spell(*member.held));
    names.push_back(member.name);
    out.line("  ", types.back(), " ", member.name, ";");
  }
  out.line("  using as_tuple = lanefold::tuple<", join(types), ">;");
  out.line("  template <class Record>");
  out.line("    requires lanefold::detail::record_conversion<Record, as_tuple>::exists");
  out.line("  LANEFOLD_HOST_DEVICE operator Record() const {");
  out.line("    return lanefold::detail::convert<Record>(as_tuple(", join(names), "));");
  out.line("  }");
  out.line("  using is_zip_record = void;");
  out.line("};");
}

void type_definitions::write(source_writer& out, const std::set<const type*>& zip_items) {
  for (const type* record : records_) {
    out.line();
    out.line("inline namespace ", user_namespace, " {");
    if (record->kind == type_kind::zip_record) {
      write_zip_record(out, *record);
    } else {
      write_struct(out, *record);
    }
    out.line("}");

    const std::string name = spell(*record);
    out.line("static_assert(sizeof(", name, ") == ", record->bytes, " && alignof(", name,
             ") == ", record->alignment, ");");
    for (const field& member : record->fields) {
      out.line("static_assert(LANEFOLD_OFFSET_OF(", name, ", ", member.name, ") == ", member.offset, ");");
    }
    out.line("template <> inline constexpr int lanefold::detail::field_count<", name,
             "> = ", record->splits_into_fields() ? record->fields.size() : 0, ";");
    write_bool_bytes(out, *record, name);
    if (zip_items.contains(record)) {
      out.line("template <> inline constexpr bool lanefold::detail::is_zip_item<", name, "> = true;");
    }
  }
}

}  // namespace lanefold::runtime
