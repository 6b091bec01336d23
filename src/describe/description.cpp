#include "describe/description.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "describe/source_text.hpp"

namespace lanefold::runtime {
namespace {

// Copies pieces into another builder, each once however often it is used.
class copier {
 public:
  explicit copier(builder& destination) : destination_(destination), texts_{destination.target().prelude} {}

  algorithm_description operator()(const scan_description& scan) {
    return scan_description{
        .fold = copy_fold(scan.fold), .total = copy(scan.total), .is_exclusive = scan.is_exclusive};
  }

  algorithm_description operator()(const fold_description& reduce) { return copy_fold(reduce); }

  algorithm_description operator()(const transform_description& transform) {
    std::vector<const iterator*> inputs = transform.inputs;
    replace_with_copies(inputs);
    return transform_description{.inputs = std::move(inputs),
                                 .output = *copy(&transform.output),
                                 .function = *copy(&transform.function)};
  }

  algorithm_description operator()(const kernel_description& kernel) {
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
    for (const type& candidate : table.all()) {
      const auto mentions_it = [&](std::string_view text) { return mentions(text, candidate.name); };
      if (candidate.kind == type_kind::named_struct && std::ranges::any_of(texts_, mentions_it)) {
        copy(&candidate);
      }
    }
  }

 private:
  fold_description copy_fold(const fold_description& fold) {
    return {.input = *copy(&fold.input),
            .output = *copy(&fold.output),
            .function = *copy(&fold.function),
            .init = copy(fold.init),
            .accumulator = copy(fold.accumulator)};
  }

  template <class Piece>
  const Piece* copy(const Piece* original) {
    if (original == nullptr) return nullptr;
    const void*& known = copies_[original];
    if (known == nullptr) known = &relink(*original);
    return static_cast<const Piece*>(known);
  }

  template <class Piece>
  void replace_with_copies(std::vector<const Piece*>& pieces) {
    for (const Piece*& piece : pieces) piece = copy(piece);
  }

  // Each of these points a piece at the copies of its parts, and keeps it.
  const type& relink(type made) {
    made.element = copy(made.element);
    for (field& member : made.fields) member.held = copy(member.held);
    return destination_.types().keep(std::move(made));
  }

  const linked_code& relink(linked_code made) {
    replace_with_copies(made.needs);
    return destination_.keep(std::move(made));
  }

  const op& relink(op made) {
    made.result = copy(made.result);
    made.state = copy(made.state);
    replace_with_copies(made.code);
    for (callee& each : made.callees) each.function = copy(each.function);
    for (overload& each : made.overloads) each.function = copy(each.function);
    const op& kept = destination_.keep(std::move(made));
    texts_.insert(texts_.end(), {kept.source, kept.entry});
    return kept;
  }

  const iterator& relink(iterator made) {
    made.item = copy(made.item);
    made.function = copy(made.function);
    replace_with_copies(made.parts);
    return destination_.keep(std::move(made));
  }

  builder& destination_;
  std::unordered_map<const void*, const void*> copies_;
  std::vector<std::string_view> texts_;
};

}  // namespace

description copy_description(const builder& pieces, const algorithm_description& algorithm) {
  auto own = std::make_unique<builder>(pieces.target());
  copier copy(*own);
  algorithm_description copied = std::visit(copy, algorithm);
  copy.copy_mentioned_structs(pieces.types());
  return {.pieces = std::move(own), .algorithm = std::move(copied)};
}

}  // namespace lanefold::runtime
