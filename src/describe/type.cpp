#include "describe/type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

#include "describe/source_text.hpp"
#include "limits.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

using detail::number_kind;

struct scalar_facts {
  const char* name;
  detail::number number;
};

// In the order of scalar_kind, from `boolean`.
constexpr std::array<scalar_facts, 15> scalars{{
    {"bool", {number_kind::boolean, 1}},
    {"int8_t", {number_kind::signed_integer, 1}},
    {"int16_t", {number_kind::signed_integer, 2}},
    {"int32_t", {number_kind::signed_integer, 4}},
    {"int64_t", {number_kind::signed_integer, 8}},
    {"uint8_t", {number_kind::unsigned_integer, 1}},
    {"uint16_t", {number_kind::unsigned_integer, 2}},
    {"uint32_t", {number_kind::unsigned_integer, 4}},
    {"uint64_t", {number_kind::unsigned_integer, 8}},
    {"lanefold::float16", {number_kind::float16, 2}},
    {"lanefold::bfloat16", {number_kind::bfloat16, 2}},
    {"float", {number_kind::real, 4}},
    {"double", {number_kind::real, 8}},
    {"lanefold::complex<float>", {number_kind::complex, 8}},
    {"lanefold::complex<double>", {number_kind::complex, 16}},
}};

const scalar_facts& facts_of(scalar_kind kind) { return scalars.at(static_cast<std::size_t>(kind) - 1); }

std::string name_in_tuple(std::size_t place) { return "value_" + std::to_string(place); }

type make_type(type_kind kind, std::string name, std::size_t bytes, std::size_t alignment) {
  type made;
  made.kind = kind;
  made.name = std::move(name);
  made.bytes = bytes;
  made.alignment = alignment;
  return made;
}

void check_size_and_alignment(const type& record) {
  if (!std::has_single_bit(record.alignment)) {
    refuse("struct ", record.name, " has the alignment ", record.alignment, ", which is not a power of two");
  }
  limits::alignment.check(record.alignment);
  limits::type_bytes.check(record.bytes);
  if (record.bytes == 0 || record.bytes % record.alignment != 0) {
    refuse("struct ", record.name, " has the size ", record.bytes,
           ", which is not a positive multiple of its alignment ", record.alignment);
  }
}

void check_fields(const type& record) {
  if (record.fields.empty()) refuse("struct ", record.name, " has no fields");
  std::set<std::string_view> names;
  std::size_t end_of_previous = 0;
  for (const field& member : record.fields) {
    if (!names.insert(member.name).second) {
      refuse("struct ", record.name, " has two fields named ", member.name);
    }
    if (member.offset > record.bytes || member.held->bytes > record.bytes - member.offset) {
      refuse("the field ", member.name, ", of size ", member.held->bytes, " at offset ", member.offset,
             ", lies outside the ", record.bytes, " bytes of struct ", record.name);
    }
    if (member.offset < end_of_previous) {
      refuse("the field ", member.name, " of struct ", record.name, ", at offset ", member.offset,
             ", overlaps or precedes the field before it, which ends at ", end_of_previous);
    }
    end_of_previous = member.offset + member.held->bytes;
  }
}

}  // namespace

detail::number type::number() const {
  return kind == type_kind::scalar ? facts_of(scalar).number : detail::number{};
}

bool type::has_bools() const {
  if (bytes > limits::item_bytes.most) return false;
  if (kind == type_kind::array) return element->has_bools();
  return scalar == scalar_kind::boolean ||
         std::ranges::any_of(fields, [](const field& member) { return member.held->has_bools(); });
}

bool type::splits_into_fields() const {
  if (kind == type_kind::zip_record) return true;
  const auto is_array = [](const field& member) { return member.held->kind == type_kind::array; };
  return is_record() && fields.size() <= limits::zip_parts.most && std::ranges::none_of(fields, is_array);
}

bool type::is_tuple() const {
  for (std::size_t place = 0; place < fields.size(); ++place) {
    if (fields[place].name != name_in_tuple(place)) return false;
  }
  return splits_into_fields();
}

const type& type_table::scalar(scalar_kind kind) {
  const scalar_facts& facts = facts_of(kind);
  const auto bytes = static_cast<std::size_t>(facts.number.bytes);
  const std::size_t alignment = facts.number.kind == number_kind::complex ? bytes / 2 : bytes;
  type made = make_type(type_kind::scalar, facts.name, bytes, alignment);
  made.scalar = kind;
  return keep(std::move(made));
}

const type& type_table::scalar(detail::number number) {
  const auto position = std::ranges::find(scalars, number, &scalar_facts::number) - scalars.begin();
  return scalar(static_cast<scalar_kind>(position + 1));
}

const type& type_table::pointer_to(const type& pointee) {
  type made = make_type(type_kind::pointer, pointee.name + "*", sizeof(void*), alignof(void*));
  made.element = &pointee;
  return keep(std::move(made));
}

const type& type_table::array_of(const type& element, std::size_t length) {
  if (length == 0) refuse("an array's length must be at least 1");
  limits::type_bytes.check(length);  // First, so that the product cannot wrap.
  limits::type_bytes.check(length * element.bytes);
  type made = make_type(type_kind::array, element.name + "[" + std::to_string(length) + "]",
                        length * element.bytes, element.alignment);
  made.element = &element;
  made.length = length;
  return keep(std::move(made));
}

const type& type_table::named_struct(std::string name, std::size_t bytes, std::size_t alignment,
                                     std::vector<field> fields) {
  type made = make_type(type_kind::named_struct, std::move(name), bytes, alignment);
  made.fields = std::move(fields);
  check_size_and_alignment(made);
  check_fields(made);

  const auto namesake = types_.lower_bound(make_type(made.kind, made.name, 0, 0));
  if (namesake == types_.end() || namesake->kind != made.kind || namesake->name != made.name) {
    return keep(std::move(made));
  }
  if (namesake->bytes != bytes || namesake->alignment != alignment || namesake->fields != made.fields) {
    refuse("this builder already has a struct named ", made.name, ", with another layout");
  }
  return *namesake;
}

const type& type_table::zip_record(std::span<const type* const> parts) {
  type made = make_type(type_kind::zip_record, "zip(", 0, 1);
  for (const type* part : parts) {
    const std::size_t offset = round_up(made.bytes, part->alignment);
    made.name += (made.fields.empty() ? "" : ", ") + part->name;
    made.fields.push_back({name_in_tuple(made.fields.size()), part, offset});
    made.bytes = offset + part->bytes;
    made.alignment = std::max(made.alignment, part->alignment);
  }
  made.name += ")";
  made.bytes = round_up(made.bytes, made.alignment);
  return keep(std::move(made));
}

std::vector<const type*> type_table::structs_mentioned_in(std::span<const std::string_view> texts) const {
  std::vector<const type*> found;
  for (const type& candidate : types_) {
    const auto mentions_it = [&](std::string_view text) { return mentions(text, candidate.name); };
    if (candidate.kind == type_kind::named_struct && std::ranges::any_of(texts, mentions_it))
      found.push_back(&candidate);
  }
  return found;
}

const type& type_table::keep(type made) {
  if (made.element != nullptr) made.depth = made.element->depth + 1;
  for (const field& member : made.fields) made.depth = std::max(made.depth, member.held->depth + 1);
  limits::type_depth.check(made.depth);
  return *types_.insert(std::move(made)).first;
}

}  // namespace lanefold::runtime
