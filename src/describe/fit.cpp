#include "describe/fit.hpp"

#include <algorithm>

#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

// The name of a kind that cannot be read, or null.
const char* output_only_name(iterator_kind kind) {
  if (kind == iterator_kind::discard) return "discard";
  return kind == iterator_kind::transform_output ? "transform-output" : nullptr;
}

const char* input_only_name(iterator_kind kind) {
  switch (kind) {
    case iterator_kind::constant:
      return "constant";
    case iterator_kind::counting:
      return "counting";
    case iterator_kind::generate:
      return "generate";
    case iterator_kind::transform:
      return "transform";
    case iterator_kind::distinct:
      return "distinct";
    case iterator_kind::cache_modified:
      return "cache-modified";
    case iterator_kind::shifted:
      return "shifted";
    case iterator_kind::shuffle:
      return "shuffle";
    default:
      return nullptr;
  }
}

bool is_readable(const iterator& node) {
  const auto part_is_readable = [](const iterator* part) { return is_readable(*part); };
  return output_only_name(node.kind) == nullptr && std::ranges::all_of(node.parts, part_is_readable);
}

}  // namespace

void check_readable(const iterator& input, std::string_view subject) {
  if (const char* name = output_only_name(input.kind)) {
    refuse(subject, " cannot be read: a ", name, " iterator is output-only, not an input");
  }
  for (const iterator* part : input.parts) check_readable(*part, subject);
}

void check_writable(const iterator& output, std::string_view subject) {
  if (const char* name = input_only_name(output.kind)) {
    refuse(subject, " cannot be written: a ", name, " iterator is input-only, not an output");
  }
  for (std::size_t part = 0; part < output.parts.size(); ++part) {
    if (!output.only_reads(part)) check_writable(*output.parts[part], subject);
  }
}

void check_domain(const type& item, item_domain domain, std::string_view subject) {
  if (domain == item_domain::integers && !item.is_integer()) {
    refuse(subject, " must be of an integer type, not ", item.name);
  }
  if (domain == item_domain::real_numbers && !item.is_real_number()) {
    refuse(subject, " must be real numbers, not ", item.name);
  }
  if (domain == item_domain::truths && !item.is_real_number()) {
    refuse(subject, ": the type ", item.name, " does not convert to bool");
  }
}

void check_predicate(const op& function, std::span<const type* const> arguments, std::string_view subject) {
  if (function.built_in == nullptr)
    return check_domain(declared_result(function), item_domain::truths, subject);
  check_arity(function, arguments.size());
  const type& first = *arguments.front();
  for (const type* argument : arguments) {
    check_argument(function, *argument);
    if (argument != &first && !(argument->number().exists() && first.number().exists())) {
      refuse(subject, ": the built-in op ", function.built_in->name, " cannot compare the types ", first.name,
             " and ", argument->name);
    }
    if (!function.built_in->gives_bool) check_domain(*argument, item_domain::truths, subject);
  }
}

void check_order(const op& function, std::span<const type* const> arguments, std::string_view subject) {
  if (!is_built_in_order(function)) return check_predicate(function, arguments, subject);
  // As an order it also takes complex numbers, and so all that can be tested for equality.
  builtin widened = *function.built_in;
  widened.domain = op_domain::equatable;
  op as_order = function;
  as_order.built_in = &widened;
  check_predicate(as_order, arguments, subject);
}

conversions::conversions(std::span<const iterator* const> operands) {
  for (const iterator* operand : operands) {
    if (operand != nullptr) collect_zip_items(*operand);
  }
  for (const iterator* operand : operands) {
    if (operand != nullptr) check_inside(*operand);
  }
}

void conversions::add_accumulator(const type& accumulator) { add_if_tuple(accumulator); }

void conversions::add_if_tuple(const type& item) {
  if (!item.is_tuple()) return;
  zip_items_.insert(&item);
  for (const field& member : item.fields) add_if_tuple(*member.held);
}

void conversions::collect_zip_items(const iterator& node) {
  if (node.kind == iterator_kind::zip) zip_items_.insert(node.item);
  if (node.kind == iterator_kind::transform || node.kind == iterator_kind::generate) add_if_tuple(*node.item);
  for (const iterator* part : node.parts) collect_zip_items(*part);
}

void conversions::check_inside(const iterator& node) const {
  for (const iterator* part : node.parts) check_inside(*part);
  if (node.kind == iterator_kind::transform_output && node.function->result != nullptr) {
    check_store(*node.function->result, node.base(), "a transform-output iterator's result");
  }
  if (node.kind == iterator_kind::zip && is_readable(node)) {
    for (std::size_t i = 0; i < node.parts.size(); ++i) {
      check(*node.parts[i]->item, *node.item->fields[i].held, "a zip's part and its field");
    }
  }
}

bool conversions::converts(const type& from, const type& to) const {
  if (&from == &to) return true;
  if (from.kind == type_kind::scalar && to.kind == type_kind::scalar) {
    return to.is_complex() || !from.is_complex();
  }
  if (!zip_items_.contains(&from) && !zip_items_.contains(&to)) return false;
  const auto fields_convert = [&](const field& a, const field& b) { return converts(*a.held, *b.held); };
  return from.splits_into_fields() && to.splits_into_fields() &&
         std::ranges::equal(from.fields, to.fields, fields_convert);
}

void conversions::check(const type& from, const type& to, std::string_view subject) const {
  if (!converts(from, to)) refuse(subject, ": the type ", from.name, " does not convert to ", to.name);
}

void conversions::check_store(const type& value, const iterator& output, std::string_view subject) const {
  if (output.kind == iterator_kind::buffer) {
    check(value, *output.item, subject);
  } else if (output.kind == iterator_kind::zip) {
    check_zip_store(value, output, subject);
  } else if (output.kind == iterator_kind::transform_output) {
    check_argument(*output.function, value);
    const builtin* built_in = output.function->built_in;
    if (built_in != nullptr && !built_in->gives_bool) check_store(value, output.base(), subject);
  } else if (output.kind != iterator_kind::discard) {
    check_store(value, output.base(), subject);
  }
}

void conversions::check_zip_store(const type& value, const iterator& zip, std::string_view subject) const {
  if (!value.splits_into_fields() || value.fields.size() != zip.parts.size()) {
    refuse(subject, ": the type ", value.name, " does not convert to a zip of ", zip.parts.size(), " parts");
  }
  const type& record = zip.item->kind == type_kind::named_struct ? *zip.item : value;
  check(value, record, subject);
  for (std::size_t i = 0; i < zip.parts.size(); ++i)
    check_store(*record.fields[i].held, *zip.parts[i], subject);
}

}  // namespace lanefold::runtime
