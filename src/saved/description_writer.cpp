#include <algorithm>
#include <map>
#include <variant>

#include "cache/encoding.hpp"
#include "saved/description_format.hpp"

namespace lanefold::runtime {
namespace {

template <class Enum, std::size_t count>
std::string_view stored_name_of(Enum value, const std::array<stored_name<Enum>, count>& names) {
  const auto found = std::ranges::find(names, value, &stored_name<Enum>::first);
  if (found == names.end()) fail(error_code::internal, "the saved format lacks a part of this description");
  return found->second;
}

std::uint32_t abi_number_of(const builtin& function) {
  std::uint32_t number = 1;
  while (builtin_op(number).built_in != &function) ++number;
  return number;
}

encoder open_record(std::string_view name) {
  encoder record;
  record.string(name);
  return record;
}

// A record is put together apart, so that the records which it refers to are written before it.
class description_writer {
 public:
  std::string write(const description& described) {
    write_target(described.pieces->target());
    // Source may name a struct that nothing else refers to.
    for (const type& each : described.pieces->types().all()) {
      if (each.kind == type_kind::named_struct) number_of(&each);
    }
    const auto record = [&](const auto& work) { return record_of(work); };
    out_.raw(std::visit(record, described.work).bytes());
    return out_.take();
  }

 private:
  void write_target(const target& where) {
    out_.u32(static_cast<std::uint32_t>(where.backend));
    out_.string(where.prelude);
    out_.strings(where.options);
    out_.u32(where.simulator.seed);
    out_.flag(where.simulator.tiny_tiles);
    out_.string(stored_name_of(where.debug, stored_debug_levels));
    out_.flag(where.counts_allocations);
    if (where.is_checked) out_.string("checked");
  }

  // Writes the piece's record, the first time.
  template <class Piece>
  std::uint32_t number_of(const Piece* piece) {
    if (piece == nullptr) return 0;
    auto& numbers = std::get<numbering<Piece>>(numbers_);
    if (!numbers.contains(piece)) {
      out_.raw(record_of(*piece).bytes());
      numbers.emplace(piece, numbers.size() + 1);
    }
    return numbers.at(piece);
  }

  template <class Piece>
  void refer_to_all(encoder& record, const std::vector<const Piece*>& pieces) {
    record.count(pieces.size());
    for (const Piece* piece : pieces) record.u32(number_of(piece));
  }

  encoder record_of(const type& described) {
    if (described.kind == type_kind::named_struct) return record_of_struct(described);
    if (described.kind == type_kind::scalar) {
      encoder record = open_record("scalar");
      record.u32(static_cast<std::uint32_t>(described.scalar));
      return record;
    }
    const bool is_array = described.kind == type_kind::array;
    encoder record = open_record(is_array ? "array" : "pointer");
    record.u32(number_of(described.element));
    if (is_array) record.u64(described.length);
    return record;
  }

  encoder record_of_struct(const type& described) {
    encoder record = open_record("struct");
    record.string(described.name);
    record.u64(described.bytes);
    record.u64(described.alignment);
    record.count(described.fields.size());
    for (const field& member : described.fields) {
      record.string(member.name);
      record.u32(number_of(member.held));
      record.u64(member.offset);
    }
    return record;
  }

  encoder record_of(const linked_code& code) {
    encoder record = open_record("code");
    record.u32(static_cast<std::uint32_t>(code.kind));
    record.string(code.name);
    record.string(code.bytes);
    refer_to_all(record, code.needs);
    record.flag(code.is_cooperative);
    return record;
  }

  encoder record_of(const op& function) {
    if (function.built_in != nullptr) {
      encoder record = open_record("builtin");
      record.u32(abi_number_of(*function.built_in));
      return record;
    }
    encoder record = open_record("op");
    record.u32(number_of(function.result));
    write_body(record, function);
    record.u32(number_of(function.state));
    record.u32(function.state_slot);
    record.flag(function.commutative);
    record.count(function.overloads.size());
    for (const overload& each : function.overloads) {
      record.string(each.target);
      record.u32(number_of(each.function));
    }
    return record;
  }

  // What an op and a custom kernel share.
  void write_body(encoder& record, const op& function) {
    record.string(function.entry);
    record.string(function.source);
    record.string(function.name);
    refer_to_all(record, function.code);
    record.count(function.callees.size());
    for (const callee& each : function.callees) {
      record.string(each.name);
      record.u32(number_of(each.function));
    }
  }

  // The item is stored only where the user gave it. Elsewhere it follows from the parts or the op.
  encoder record_of(const iterator& node) {
    const bool is_plain_leaf = node.parts.empty() && node.function == nullptr;
    const bool is_zip_of_struct =
        node.kind == iterator_kind::zip && node.item->kind == type_kind::named_struct;
    encoder record = open_record("iterator");
    record.string(stored_name_of(node.kind, stored_iterator_kinds));
    record.u32(number_of(is_plain_leaf || is_zip_of_struct ? node.item : nullptr));
    refer_to_all(record, node.parts);
    record.u32(number_of(node.function));
    record.u32(node.slot);
    record.u32(node.load_hint);
    if (node.kind == iterator_kind::layout) {
      record.u32(node.rank);
      record.flag(node.is_transposed);
    }
    return record;
  }

  encoder record_of(const algorithm_description& algorithm) {
    encoder record = open_record("algorithm");
    record.string(algorithm.declared().name);
    record.count(algorithm.values().size());
    for (const auto& [given, value] : algorithm.values()) {
      record.string(given->name);
      std::visit([&](const auto& held) { this->write_value(record, held); }, value);
    }
    return record;
  }

  template <class Piece>
  void write_value(encoder& record, const Piece* piece) {
    record.u32(number_of(piece));
  }

  void write_value(encoder& record, const iterator_list& list) { refer_to_all(record, list); }
  static void write_value(encoder& record, slot_index slot) { record.u32(slot); }
  static void write_value(encoder& record, std::monostate /*flag*/) { record.flag(true); }

  encoder record_of(const kernel_description& kernel) {
    encoder record = open_record("kernel");
    write_body(record, kernel.body);
    record.count(kernel.parameters.size());
    for (const kernel_parameter& parameter : kernel.parameters) write_parameter(record, parameter);
    record.flag(kernel.is_cooperative);
    return record;
  }

  void write_parameter(encoder& record, const kernel_parameter& parameter) {
    record.u32(static_cast<std::uint32_t>(parameter.kind));
    switch (parameter.kind) {
      case parameter_kind::input:
      case parameter_kind::output:
        record.u32(number_of(parameter.items));
        record.flag(parameter.has_any_length);
        break;
      case parameter_kind::value:
        record.u32(number_of(parameter.value));
        record.u32(parameter.slot);
        break;
      case parameter_kind::op:
        record.u32(number_of(parameter.function));
        break;
    }
  }

  template <class Piece>
  using numbering = std::map<const Piece*, std::uint32_t>;

  encoder out_;
  std::tuple<numbering<type>, numbering<linked_code>, numbering<op>, numbering<iterator>> numbers_;
};

}  // namespace

std::string encode_description(const description& described) { return description_writer().write(described); }

}  // namespace lanefold::runtime
