// The C ABI's build call, which takes members by name.

#include "build.hpp"

#include "algorithms/accumulator.hpp"
#include "describe/new_plans.hpp"

using namespace lanefold;
using namespace lanefold::c_api;

void c_api::set_member(const lf_builder& builder, runtime::algorithm_description& algorithm,
                       const lf_member& given) {
  using enum runtime::member_kind;
  const runtime::member& wanted = algorithm.declared().member_named(&non_null(given.name, "a member's name"));
  check_flags(given.reserved, 0, "a member's `reserved`");
  const bool takes_iterator = wanted.kind == input || wanted.kind == inputs || wanted.kind == output;
  if ((given.iter != nullptr && !takes_iterator) || (given.op != nullptr && wanted.kind != op) ||
      (given.type != nullptr && wanted.kind != type) || (given.slot != 0 && wanted.kind != slot)) {
    runtime::refuse("the member `", wanted.name, "` is given a value of another kind than it takes");
  }

  const auto set = [&](runtime::member_value value) { algorithm.set(wanted.name, std::move(value)); };
  if (wanted.kind == inputs) {
    set(runtime::iterator_list{&builder.iterators.required(given.iter, wanted.subject)});
  } else if (wanted.kind == slot) {
    set(checked_slot(given.slot));
  } else if (wanted.kind == flag) {
    set({});
  } else if (given.iter != nullptr) {
    set(&builder.iterators.required(given.iter, wanted.subject));
  } else if (given.op != nullptr) {
    set(&builder.ops.required(given.op, wanted.subject));
  } else if (given.type != nullptr) {
    set(&builder.types.required(given.type, wanted.subject));
  }
}

namespace {

runtime::algorithm_description read_members(const lf_builder& builder, const char* name,
                                            const lf_member* members, size_t member_count) {
  constexpr runtime::limit most{"the number of members", 1024};
  runtime::algorithm_description algorithm(&non_null(name, "the algorithm's name"));
  for (const lf_member& each : checked_array(members, member_count, "the array of members", most)) {
    set_member(builder, algorithm, each);
  }
  return algorithm;
}

}  // namespace

lf_status lf_build(lf_builder* builder, const char* algorithm, const lf_member* members, size_t member_count,
                   lf_plan** out) {
  return build_plan(builder, out, [&](const lf_builder& owner) {
    runtime::algorithm_description described = read_members(owner, algorithm, members, member_count);
    runtime::check_new_plan(described);
    return described;
  });
}

const lf_type* lf_type_accumulator(lf_builder* builder, const lf_member* members, size_t member_count) {
  return construct(builder, [&]() -> const runtime::type& {
    const runtime::algorithm_description scan = read_members(*builder, "scan", members, member_count);
    if (!scan.has("in") || !scan.has("op")) runtime::refuse("the accumulator follows from `in` and `op`");
    return runtime::accumulator_of(builder->pieces.types(), scan);
  });
}
