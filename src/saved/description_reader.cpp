#include <algorithm>
#include <memory>
#include <stdexcept>
#include <tuple>

#include "cache/encoding.hpp"
#include "describe/identifier.hpp"
#include "describe/source_text.hpp"
#include "limits.hpp"
#include "saved/description_format.hpp"
#include "saved/positional_records.hpp"
#include "text.hpp"

namespace lanefold::runtime {
namespace {

// What only a later release can have written. It is not damage.
struct unknown_name : std::runtime_error {
  using runtime_error::runtime_error;
};

// Fields are read in statements or braced lists of their own, because arguments are evaluated in any order.
class description_reader {
 public:
  explicit description_reader(std::string_view bytes) : in_(bytes, "its description") {}

  description read(const std::optional<architecture>& arch) {
    target where = read_target(arch);
    std::string_view record = in_.string();
    where.is_checked = record == "checked";
    if (where.is_checked) record = in_.string();
    pieces_ = std::make_unique<builder>(std::move(where));
    while (read_piece(record)) record = in_.string();
    work_description work = read_work(record);
    in_.expect_end();
    return {.pieces = std::move(pieces_), .work = std::move(work)};
  }

 private:
  target read_target(const std::optional<architecture>& arch) {
    target where;
    where.backend = static_cast<backend_kind>(number_between(backend_kind::cuda, backend_kind::simulator));
    where.arch = arch;
    where.prelude = normalize_source(text().c_str(), "the prelude");
    for (std::size_t left = count(limits::option_count); left > 0; --left) {
      const std::string& option = where.options.emplace_back(text());
      if (option.empty()) refuse("a compiler option is empty");
      limits::option_bytes.check(option.size());
    }
    where.simulator = {.seed = in_.u32(), .tiny_tiles = in_.flag()};
    where.debug = named_value(stored_debug_levels);
    where.counts_allocations = in_.flag();
    return where;
  }

  // False if the record is the algorithm's.
  bool read_piece(std::string_view record) {
    type_table& types = pieces_->types();
    if (record == "scalar") {
      add(types.scalar(static_cast<scalar_kind>(number_between(scalar_kind::boolean, scalar_kind::c128))));
    } else if (record == "pointer") {
      add(types.pointer_to(required<type>()));
    } else if (record == "array") {
      const type& element = required<type>();
      add(types.array_of(element, in_.u64()));
    } else if (record == "struct") {
      add(read_struct());
    } else if (record == "code") {
      add(pieces_->keep(read_code()));
    } else if (record == "builtin") {
      add(pieces_->keep(builtin_op(in_.u32())));
    } else if (record == "op") {
      add(pieces_->keep(read_op()));
    } else if (record == "iterator") {
      add(pieces_->keep(read_iterator()));
    } else if (record == "future_count") {
      future_count_ = &required<iterator>();
    } else {
      return false;
    }
    return true;
  }

  const type& read_struct() {
    std::string name = checked_type_name(text().c_str());
    const std::size_t bytes = in_.u64();
    const std::size_t alignment = in_.u64();
    std::vector<field> fields;
    for (std::size_t left = count(limits::field_count); left > 0; --left) {
      fields.push_back(
          {.name = checked_field_name(text().c_str()), .held = &required<type>(), .offset = in_.u64()});
    }
    return pieces_->types().named_struct(std::move(name), bytes, alignment, std::move(fields));
  }

  linked_code read_code() {
    const code_kind kind = checked_code_kind(in_.u32());
    const std::string_view name = in_.string();
    const std::string_view bytes = in_.string();
    linked_code code =
        checked_code(kind, name, std::string(bytes), list_of<linked_code>(limits::linked_count));
    code.is_cooperative = in_.flag();
    return code;
  }

  op read_op() {
    op function = read_body(optional<type>(), false);
    function.state = optional<type>();
    if (function.state != nullptr) limits::parameter_bytes.check(function.state->bytes);
    function.state_slot = slot();
    function.commutative = in_.flag();
    for (std::size_t left = count(limits::op_count); left > 0; --left) {
      const std::string where = text();
      add_overload(function, where, required<op>());
    }
    return function;
  }

  op read_body(const type* result, bool is_kernel) {
    const std::string entry = text();
    std::string source = text();
    if (source.size() == 1) source += '\n';  // Its comments are gone, and it would now be taken for UTF-16.
    op function = is_kernel ? kernel_body(entry.c_str(), source.c_str())
                            : source_op(entry.c_str(), source.c_str(), result);
    if (const std::string name = text(); !name.empty()) function.name = checked_file_name(name);
    function.code = list_of<linked_code>(limits::linked_count);
    for (std::size_t left = count(limits::op_count); left > 0; --left) {
      const std::string name = text();
      add_callee(function, name.c_str(), required<op>());
    }
    return function;
  }

  iterator read_iterator() {
    const iterator_kind kind = named_value(stored_iterator_kinds);
    const type* const item = optional<type>();
    const std::vector<const iterator*> parts = list_of<iterator>(limits::zip_parts);
    const op* const function = optional<op>();
    const slot_index own_slot = slot();
    const std::uint32_t load_hint = in_.u32();

    const auto part = [&](std::size_t index) -> const iterator& {
      return present(index < parts.size() ? parts[index] : nullptr);
    };
    type_table& types = pieces_->types();
    switch (kind) {
      case iterator_kind::buffer:
        return buffer_iterator(present(item), own_slot);
      case iterator_kind::constant:
        return constant_iterator(present(item), own_slot);
      case iterator_kind::counting:
        return counting_iterator(present(item), own_slot);
      case iterator_kind::generate:
        return generate_iterator(types, present(function));
      case iterator_kind::discard:
        return discard_iterator(present(item));
      case iterator_kind::take:
        return take_iterator(part(0), own_slot);
      case iterator_kind::reverse:
        return reverse_iterator(part(0));
      case iterator_kind::strided:
        return strided_iterator(part(0), own_slot);
      case iterator_kind::transform:
        return transform_iterator(types, part(0), present(function));
      case iterator_kind::transform_output:
        if (parts.size() > 1) return combine_output_iterator(part(0), part(1), present(function));
        return transform_output_iterator(part(0), present(function));
      case iterator_kind::permutation:
        return permutation_iterator(part(0), part(1));
      case iterator_kind::distinct:
        return distinct_iterator(part(0));
      case iterator_kind::zip:
        return zip_iterator(types, item, parts);
      case iterator_kind::cache_modified:
        return cache_modified_iterator(part(0), load_hint);
      case iterator_kind::shifted:
        return shifted_iterator(types, part(0), own_slot);
      case iterator_kind::shuffle:
        return shuffle_iterator(types, own_slot);
      case iterator_kind::layout: {
        const std::uint32_t rank = in_.u32();
        return layout_iterator(types, part(0), rank, in_.flag(), own_slot);
      }
    }
    refuse("an iterator is of no known kind");
  }

  work_description read_work(std::string_view record) {
    if (record == "kernel") return read_kernel();
    const field_reader fields{.value = [this](member_kind kind) { return read_value(kind); },
                              .list_length = [this] { return in_.count(); }};
    algorithm_description algorithm =
        record == "algorithm" ? read_algorithm() : migrate_record(record, fields, *pieces_);
    if (future_count_ != nullptr) algorithm.set("future_count", future_count_);
    algorithm.check_complete();
    return algorithm;
  }

  algorithm_description read_algorithm() {
    const std::string name = text();
    if (!all_signatures().contains(name)) throw unknown_name("the algorithm `" + name + "`");
    algorithm_description algorithm(name);
    const std::vector<member>& known = algorithm.declared().members;
    for (std::size_t left = in_.count(); left > 0; --left) {
      const std::string member_name = text();
      const auto found = std::ranges::find(known, member_name, &member::name);
      if (found == known.end()) throw unknown_name(concatenate("the member `", member_name, "` of ", name));
      if (std::optional<member_value> value = read_value(found->kind)) algorithm.set(found->name, *value);
    }
    return algorithm;
  }

  std::optional<member_value> read_value(member_kind kind) {
    const auto unless_null = [](const auto* piece) {
      return piece != nullptr ? std::optional<member_value>(piece) : std::nullopt;
    };
    switch (kind) {
      case member_kind::input:
      case member_kind::output:
        return unless_null(optional<iterator>());
      case member_kind::inputs:
        return list_of<iterator>(limits::transform_inputs);
      case member_kind::op:
        return unless_null(optional<op>());
      case member_kind::type:
        return unless_null(optional<type>());
      case member_kind::slot:
        return slot();
      case member_kind::flag:
        break;
    }
    return in_.flag() ? std::optional<member_value>(std::in_place) : std::nullopt;
  }

  kernel_description read_kernel() {
    const op& body = pieces_->keep(read_body(nullptr, true));
    std::vector<kernel_parameter> parameters(count(limits::parameter_count));
    for (kernel_parameter& parameter : parameters) parameter = read_parameter();
    return {.body = body, .parameters = std::move(parameters), .is_cooperative = in_.flag()};
  }

  kernel_parameter read_parameter() {
    const auto kind = static_cast<parameter_kind>(number_between(parameter_kind::input, parameter_kind::op));
    if (kind == parameter_kind::value) return {.kind = kind, .value = &required<type>(), .slot = slot()};
    if (kind == parameter_kind::op) return {.kind = kind, .function = &required<op>()};
    return {.kind = kind, .items = &required<iterator>(), .has_any_length = in_.flag()};
  }

  // What was a C string when the user gave it.
  std::string text() {
    const std::string_view bytes = in_.string();
    if (bytes.find('\0') != std::string_view::npos) refuse("a text holds a NUL byte");
    return std::string(bytes);
  }

  std::size_t count(const limit& most) {
    const std::size_t elements = in_.count();
    most.check(elements);
    return elements;
  }

  slot_index slot() {
    const slot_index index = in_.u32();
    limits::slot.check(index);
    return index;
  }

  template <class Enum>
  std::uint32_t number_between(Enum first, Enum last) {
    const std::uint32_t number = in_.u32();
    if (number < static_cast<std::uint32_t>(first) || number > static_cast<std::uint32_t>(last)) {
      refuse("the number ", number, " stands for nothing");
    }
    return number;
  }

  template <class Enum, std::size_t name_count>
  Enum named_value(const std::array<stored_name<Enum>, name_count>& names) {
    const auto found = std::ranges::find(names, in_.string(), &stored_name<Enum>::second);
    if (found == names.end()) refuse("a name stands for nothing");
    return found->first;
  }

  template <class Piece>
  void add(const Piece& piece) {
    std::get<numbered<Piece>>(read_so_far_).push_back(&piece);
  }

  template <class Piece>
  const Piece* optional() {
    const auto& known = std::get<numbered<Piece>>(read_so_far_);
    const std::uint32_t number = in_.u32();
    if (number > known.size()) refuse("a record refers to one that does not precede it");
    return number == 0 ? nullptr : known[number - 1];
  }

  template <class Piece>
  static const Piece& present(const Piece* piece) {
    if (piece == nullptr) refuse("a record lacks a part");
    return *piece;
  }

  template <class Piece>
  const Piece& required() {
    return present(optional<Piece>());
  }

  template <class Piece>
  std::vector<const Piece*> list_of(const limit& most) {
    std::vector<const Piece*> list(count(most));
    for (const Piece*& piece : list) piece = &required<Piece>();
    return list;
  }

  template <class Piece>
  using numbered = std::vector<const Piece*>;

  decoder in_;
  std::unique_ptr<builder> pieces_;
  const iterator* future_count_ = nullptr;  // Format 2 has a record for it.
  std::tuple<numbered<type>, numbered<linked_code>, numbered<op>, numbered<iterator>> read_so_far_;
};

}  // namespace

description decode_description(std::string_view bytes, const std::optional<architecture>& arch) {
  try {
    return description_reader(bytes).read(arch);
  } catch (const unknown_name& name) {
    fail(error_code::unsupported, saved_plan_subject, " needs a later release, which has ", name.what());
  } catch (const error& failure) {
    refuse(saved_plan_subject, " is damaged: ", failure.what());
  }
}

}  // namespace lanefold::runtime
