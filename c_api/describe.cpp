// The C ABI's builders, types, ops and iterators.

#include <cstring>

#include <lanefold/backends/checked_mode.hpp>

#include "builder_handle.hpp"
#include "describe/identifier.hpp"
#include "describe/source_text.hpp"

using namespace lanefold;
using namespace lanefold::c_api;
namespace limits = runtime::limits;

runtime::target c_api::read_target(const lf_target* given) {
  runtime::target target;
  target.is_checked = detail::environment_asks_for_checks();
  if (given == nullptr) return target;
  const lf_target desc = read_versioned(given, "the target");
  constexpr std::uint32_t known_flags = LF_TARGET_TINY_TILES | LF_TARGET_LINE_INFO | LF_TARGET_DEBUG |
                                        LF_TARGET_COUNT_ALLOCATIONS | LF_TARGET_CHECKED;
  check_flags(desc.flags, known_flags, "the target");

  target.backend = checked_backend(desc.backend);
  if (desc.arch != nullptr) {
    if (desc.backend != LF_BACKEND_CUDA) runtime::refuse("only the CUDA back end takes an architecture");
    target.arch = runtime::parse_architecture(desc.arch);
  }
  target.prelude = runtime::normalize_source(desc.prelude, "the prelude");
  for (const char* option :
       checked_array(desc.options, desc.option_count, "the array of options", limits::option_count)) {
    if (option == nullptr || *option == '\0') runtime::refuse("a compiler option is null or empty");
    limits::option_bytes.check(std::strlen(option));
    target.options.emplace_back(option);
  }
  target.simulator = {.seed = desc.seed, .tiny_tiles = (desc.flags & LF_TARGET_TINY_TILES) != 0};
  if ((desc.flags & LF_TARGET_LINE_INFO) != 0) target.debug = runtime::debug_level::lines;
  if ((desc.flags & LF_TARGET_DEBUG) != 0) target.debug = runtime::debug_level::full;
  target.counts_allocations = (desc.flags & LF_TARGET_COUNT_ALLOCATIONS) != 0;
  if ((desc.flags & LF_TARGET_CHECKED) != 0) target.is_checked = true;
  return target;
}

lf_status lf_builder_create(const lf_target* target, lf_builder** out) {
  return guarded(target, [&] {
    non_null(out, "the result pointer") = nullptr;
    *out = new lf_builder(read_target(target));
  });
}

void lf_builder_destroy(lf_builder* builder) { delete builder; }

const char* lf_builder_error(const lf_builder* builder) {
  if (builder == nullptr) return "the builder is null";
  return builder->latest_failure ? message_of(builder->latest_failure) : "";
}

const lf_type* lf_type_scalar(lf_builder* builder, uint32_t scalar) {
  return construct(builder, [&]() -> const runtime::type& {
    return builder->pieces.types().scalar(checked_scalar(scalar));
  });
}

const lf_type* lf_type_pointer(lf_builder* builder, const lf_type* pointee) {
  return construct(builder, [&]() -> const runtime::type& {
    return builder->pieces.types().pointer_to(builder->types.required(pointee, "the pointee's type"));
  });
}

const lf_type* lf_type_array(lf_builder* builder, const lf_type* element, size_t length) {
  return construct(builder, [&]() -> const runtime::type& {
    return builder->pieces.types().array_of(builder->types.required(element, "the element's type"), length);
  });
}

const lf_type* lf_type_struct(lf_builder* builder, const char* name, size_t bytes, size_t alignment,
                              const lf_field* fields, size_t field_count) {
  return construct(builder, [&]() -> const runtime::type& {
    std::string type_name = runtime::checked_type_name(name);
    std::vector<runtime::field> members;
    for (const lf_field& field :
         checked_array(fields, field_count, "the array of fields", limits::field_count)) {
      members.push_back({.name = runtime::checked_field_name(field.name),
                         .held = &builder->types.required(field.type, "a field's type"),
                         .offset = field.offset});
    }
    return builder->pieces.types().named_struct(std::move(type_name), bytes, alignment, std::move(members));
  });
}

const lf_op* lf_op_builtin(lf_builder* builder, uint32_t kind) {
  return construct(builder, [&] { return runtime::builtin_op(kind); });
}

const lf_op* lf_op_create(lf_builder* builder, const lf_op_desc* desc) {
  return construct(builder, [&] {
    const lf_op_desc given = read_versioned(desc, "the op's description");
    check_flags(given.flags, LF_OP_COMMUTATIVE | LF_OP_NO_RESULT, "the op's description");
    check_flags(given.reserved, 0, "the op's `reserved` member");

    const bool has_result = (given.flags & LF_OP_NO_RESULT) == 0;
    if (!has_result && given.result != nullptr)
      runtime::refuse("an op with LF_OP_NO_RESULT has a result type");
    const runtime::type* result =
        has_result ? &builder->types.required(given.result, "the op's result type") : nullptr;
    runtime::op made = runtime::source_op(given.entry, given.source, result);
    made.commutative = (given.flags & LF_OP_COMMUTATIVE) != 0;
    made.state = builder->types.optional(given.state, "the op's state type");
    if (made.state != nullptr) {
      limits::slot.check(given.state_slot);
      limits::parameter_bytes.check(made.state->bytes);
      made.state_slot = given.state_slot;
    }
    read_references(*builder, given, made);
    return made;
  });
}

const lf_op* lf_op_overload(lf_builder* builder, const lf_op* op, const char* target, const lf_op* overload) {
  return construct(builder, [&] {
    runtime::op made = builder->ops.required(op, "the op");
    if (target == nullptr) runtime::refuse("the overload's target is null");
    runtime::add_overload(made, target, builder->ops.required(overload, "the overload"));
    return made;
  });
}

const lf_iter* lf_iter_buffer(lf_builder* builder, const lf_type* item, lf_slot memory) {
  return construct(builder, [&] {
    return runtime::buffer_iterator(builder->types.required(item, "a buffer's item type"), memory);
  });
}

const lf_iter* lf_iter_constant(lf_builder* builder, const lf_type* item, lf_slot value) {
  return construct(builder, [&] {
    return runtime::constant_iterator(builder->types.required(item, "a constant's type"), value);
  });
}

const lf_iter* lf_iter_counting(lf_builder* builder, const lf_type* item, lf_slot start) {
  return construct(builder, [&] {
    return runtime::counting_iterator(builder->types.required(item, "a counting iterator's type"), start);
  });
}

const lf_iter* lf_iter_generate(lf_builder* builder, const lf_op* op) {
  return construct(builder, [&] {
    return runtime::generate_iterator(builder->pieces.types(), builder->ops.required(op, "the op"));
  });
}

const lf_iter* lf_iter_shuffle(lf_builder* builder, lf_slot numbers) {
  return construct(builder, [&] { return runtime::shuffle_iterator(builder->pieces.types(), numbers); });
}

const lf_iter* lf_iter_discard(lf_builder* builder, const lf_type* item) {
  return construct(builder, [&] {
    return runtime::discard_iterator(builder->types.required(item, "a discard iterator's type"));
  });
}

const lf_iter* lf_iter_take(lf_builder* builder, const lf_iter* base, lf_slot length) {
  return construct(builder, [&] {
    return runtime::take_iterator(builder->iterators.required(base, "the base iterator"), length);
  });
}

const lf_iter* lf_iter_reverse(lf_builder* builder, const lf_iter* base) {
  return construct(builder, [&] {
    return runtime::reverse_iterator(builder->iterators.required(base, "the base iterator"));
  });
}

const lf_iter* lf_iter_strided(lf_builder* builder, const lf_iter* base, lf_slot stride) {
  return construct(builder, [&] {
    return runtime::strided_iterator(builder->iterators.required(base, "the base iterator"), stride);
  });
}

const lf_iter* lf_iter_layout(lf_builder* builder, const lf_iter* buffer, uint32_t rank, uint32_t flags,
                              lf_slot layout) {
  return construct(builder, [&] {
    check_flags(flags, LF_LAYOUT_TRANSPOSED, "the layout");
    const runtime::iterator& memory = builder->iterators.required(buffer, "the buffer iterator");
    return runtime::layout_iterator(builder->pieces.types(), memory, rank, flags != 0, layout);
  });
}

const lf_iter* lf_iter_transform(lf_builder* builder, const lf_iter* base, const lf_op* op) {
  return construct(builder, [&] {
    const runtime::iterator& source = builder->iterators.required(base, "the base iterator");
    return runtime::transform_iterator(builder->pieces.types(), source, builder->ops.required(op, "the op"));
  });
}

const lf_iter* lf_iter_transform_output(lf_builder* builder, const lf_iter* base, const lf_op* op) {
  return construct(builder, [&] {
    const runtime::iterator& destination = builder->iterators.required(base, "the base iterator");
    return runtime::transform_output_iterator(destination, builder->ops.required(op, "the op"));
  });
}

const lf_iter* lf_iter_combine_output(lf_builder* builder, const lf_iter* base, const lf_iter* operands,
                                      const lf_op* op) {
  return construct(builder, [&] {
    const runtime::iterator& destination = builder->iterators.required(base, "the base iterator");
    const runtime::iterator& read = builder->iterators.required(operands, "the iterator of operands");
    return runtime::combine_output_iterator(destination, read, builder->ops.required(op, "the op"));
  });
}

const lf_iter* lf_iter_shifted(lf_builder* builder, const lf_iter* base, lf_slot shift) {
  return construct(builder, [&] {
    const runtime::iterator& source = builder->iterators.required(base, "the base iterator");
    return runtime::shifted_iterator(builder->pieces.types(), source, shift);
  });
}

const lf_iter* lf_iter_permutation(lf_builder* builder, const lf_iter* values, const lf_iter* indices) {
  return construct(builder, [&] {
    const runtime::iterator& base = builder->iterators.required(values, "the iterator of values");
    return runtime::permutation_iterator(base,
                                         builder->iterators.required(indices, "the iterator of indices"));
  });
}

const lf_iter* lf_iter_distinct(lf_builder* builder, const lf_iter* indices) {
  return construct(builder, [&] {
    return runtime::distinct_iterator(builder->iterators.required(indices, "the iterator of indices"));
  });
}

const lf_iter* lf_iter_zip(lf_builder* builder, const lf_type* record, const lf_iter* const* parts,
                           size_t part_count) {
  return construct(builder, [&] {
    const runtime::type* item = builder->types.optional(record, "the zip's record");
    const auto handles = checked_array(parts, part_count, "the array of parts", limits::zip_parts);
    return runtime::zip_iterator(builder->pieces.types(), item,
                                 builder->iterators.required(handles, "a part of the zip"));
  });
}

const lf_iter* lf_iter_cache_modified(lf_builder* builder, const lf_iter* buffer, uint32_t hint) {
  return construct(builder, [&] {
    return runtime::cache_modified_iterator(builder->iterators.required(buffer, "the buffer iterator"), hint);
  });
}
