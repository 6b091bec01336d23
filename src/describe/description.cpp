#include "describe/description.hpp"

#include <string_view>
#include <unordered_map>

namespace lanefold::runtime {
namespace {

// Copies pieces into another builder, each once however often it is used.
class copier {
 public:
  explicit copier(builder& destination) : destination_(destination), texts_{destination.target().prelude} {}

  work_description operator()(const algorithm_description& algorithm) {
    algorithm_description copied(algorithm.declared().name);
    for (auto [given, value] : algorithm.values()) {
      std::visit([this](auto& held) { this->replace_with_copy(held); }, value);
      copied.set(given->name, std::move(value));
    }
    return copied;
  }

  work_description operator()(const kernel_description& kernel) {
    std::vector<kernel_parameter> parameters = kernel.parameters;
    for (kernel_parameter& each : parameters) {
      each.items = copy(each.items);
      each.value = copy(each.value);
      each.function = copy(each.function);
    }
    return kernel_description{.body = *copy(&kernel.body),
                              .parameters = std::move(parameters),
                              .is_cooperative = kernel.is_cooperative};
  }

  void copy_mentioned_structs(const type_table& table) {
    for (const type* mentioned : table.structs_mentioned_in(texts_)) copy(mentioned);
  }

  template <class Piece>
  const Piece* copy(const Piece* original) {
    if (original == nullptr) return nullptr;
    const void*& known = copies_[original];
    if (known == nullptr) known = &relink(*original);
    return static_cast<const Piece*>(known);
  }

 private:
  template <class Piece>
  void replace_with_copy(const Piece*& piece) {
    piece = copy(piece);
  }

  template <class Piece>
  void replace_with_copy(std::vector<const Piece*>& pieces) {
    for (const Piece*& piece : pieces) replace_with_copy(piece);
  }

  static void replace_with_copy(slot_index /*slot*/) {}
  static void replace_with_copy(std::monostate /*flag*/) {}

  // Each of these points a piece at the copies of its parts, and keeps it.
  const type& relink(type made) {
    made.element = copy(made.element);
    for (field& member : made.fields) member.held = copy(member.held);
    return destination_.types().keep(std::move(made));
  }

  const linked_code& relink(linked_code made) {
    replace_with_copy(made.needs);
    return destination_.keep(std::move(made));
  }

  const op& relink(op made) {
    made.result = copy(made.result);
    made.state = copy(made.state);
    replace_with_copy(made.code);
    for (callee& each : made.callees) each.function = copy(each.function);
    for (overload& each : made.overloads) each.function = copy(each.function);
    const op& kept = destination_.keep(std::move(made));
    texts_.insert(texts_.end(), {kept.source, kept.entry});
    return kept;
  }

  const iterator& relink(iterator made) {
    made.item = copy(made.item);
    made.function = copy(made.function);
    replace_with_copy(made.parts);
    return destination_.keep(std::move(made));
  }

  builder& destination_;
  std::unordered_map<const void*, const void*> copies_;
  std::vector<std::string_view> texts_;
};

}  // namespace

description copy_description(const builder& pieces, const work_description& work) {
  auto own = std::make_unique<builder>(pieces.target());
  copier copy(*own);
  work_description copied = std::visit(copy, work);
  copy.copy_mentioned_structs(pieces.types());
  return {.pieces = std::move(own), .work = std::move(copied)};
}

}  // namespace lanefold::runtime
