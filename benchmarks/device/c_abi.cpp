// The workloads through the run-time compiler, with their functors as source.
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>

#include <lanefold/jit.hpp>

#include "device/contenders.hpp"

namespace bench {
namespace {

namespace jit = lanefold::jit;
using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint32_t, std::uint8_t;

// A described type with its size.
struct item {
  jit::type type;
  int bytes;
};

template <class T>
item item_of() {
  return {jit::type_of<T>(), sizeof(T)};
}

item half() { return {jit::scalar_type(jit::scalar::f16), 2}; }

item affine() {
  const jit::type part = jit::type_of<float>();
  return {jit::struct_type("affine", 8, 8, {{"scale", part, 0}, {"shift", part, 4}}), 8};
}

item moments() {
  const jit::type part = jit::type_of<double>();
  return {jit::struct_type("moments", 16, 8, {{"sum", part, 0}, {"squares", part, 8}}), 16};
}

item vector_of(int length) {
  const jit::type parts = jit::array_type(jit::type_of<float>(), length);
  return {jit::struct_type("vector", length * sizeof(float), 4, {{"parts", parts, 0}}), length * 4};
}

jit::op make_op(const item& result, const std::string& lambda) {
  return jit::make_op({.entry = lambda, .result = result.type});
}

jit::op compose() {
  return make_op(affine(),
                 "[](affine f, affine g) { return affine{f.scale * g.scale, f.shift * g.scale + g.shift}; }");
}

jit::op add_vectors(int length) {
  return make_op(vector_of(length), "[](vector a, vector b) { for (int i = 0; i < " + std::to_string(length) +
                                        "; ++i) a.parts[i] += b.parts[i]; return a; }");
}

jit::op increment(const item& type) { return make_op(type, "[](auto x) { return x + 1; }"); }

// Describes one workload, and remembers how to bind what the description leaves open.
class description {
 public:
  jit::iterator x(const item& type, int shift = 0) { return buffer(type, &operands::x_bytes, shift); }
  jit::iterator y(const item& type) { return buffer(type, &operands::y_bytes, 0); }
  jit::iterator out(const item& type) { return buffer(type, &operands::out_bytes, 0); }
  jit::iterator second_out(const item& type) { return buffer(type, &operands::second_out_bytes, 0); }
  jit::iterator third_out(const item& type) { return buffer(type, &operands::third_out_bytes, 0); }

  jit::iterator keys() {
    return typed_buffer<int32_t>([](const operands& on) { return std::span(on.segments.keys, on.count); });
  }
  jit::iterator out_counts() {
    return typed_buffer<int64_t>([](const operands& on) { return std::span(on.out_counts, 2); });
  }
  jit::iterator future_count() {
    return typed_buffer<int64_t>([](const operands& on) { return std::span(on.future_count, 1); });
  }

  jit::segments segments(segment_form form) {
    const auto count = [this] { return size_from([](const operands& on) { return on.segments.count; }); };
    const auto length = [this] { return size_from([](const operands& on) { return on.segments.length; }); };
    if (form == segment_form::rows) return jit::fixed_segments(length());
    if (form == segment_form::columns) return jit::column_segments(length(), count());
    if (form == segment_form::ranges) {
      return jit::range_segments(borders(&segment_operands::begins, 0), borders(&segment_operands::ends, 0),
                                 count());
    }
    return jit::offset_segments(borders(&segment_operands::offsets, 1), count());
  }

  jit::size size(int64_t number) {
    return size_from([number](const operands&) { return number; });
  }

  template <class T>
  jit::value<T> value(T number) {
    return bound(jit::value<T>(), [number](const operands&) { return number; });
  }

  // Gives a slot that holds a value what `read` takes from each call's operands.
  template <class Slot, class Read>
  Slot bound(const Slot& slot, const Read& read) {
    const auto held = std::make_shared<std::invoke_result_t<Read, const operands&>>();
    binders_.emplace_back([slot, read, held](const operands& on) {
      *held = read(on);
      return slot.bind_bytes(held.get(), sizeof *held);
    });
    return slot;
  }

  void compute(const jit::plan& plan, const operands& on) const {
    std::array<jit::binding, 5> bindings{};
    for (std::size_t slot = 0; slot < binders_.size(); ++slot) bindings.at(slot) = binders_[slot](on);
    plan.compute(on.count, std::span(bindings.data(), binders_.size()));
  }

 private:
  jit::iterator buffer(const item& type, void* operands::* memory, int shift) {
    jit::buffer<std::byte> items(type.type);
    binders_.emplace_back([items, memory, shift, bytes = type.bytes](const operands& on) {
      return items.bind_bytes(static_cast<std::byte*>(on.*memory) + std::ptrdiff_t{shift} * bytes,
                              on.count * bytes);
    });
    return items;
  }

  template <class T>
  jit::iterator typed_buffer(const std::function<std::span<const T>(const operands&)>& find) {
    jit::buffer<T> items;
    binders_.emplace_back([items, find](const operands& on) {
      const std::span<const T> memory = find(on);
      return items.bind_bytes(memory.data(), memory.size_bytes());
    });
    return items;
  }

  jit::iterator borders(const int32_t* segment_operands::* memory, int extra) {
    return typed_buffer<int32_t>(
        [=](const operands& on) { return std::span(on.segments.*memory, on.segments.count + extra); });
  }

  jit::size size_from(const std::function<int64_t(const operands&)>& read) {
    return bound(jit::size(), read);
  }

  std::vector<std::function<jit::binding(const operands&)>> binders_;
};

// Builds at the first call, which is not timed, so that a filter saves the other builds.
runner built_on_demand(const std::function<jit::plan(description&)>& build) {
  struct state {
    description described;
    std::optional<jit::plan> plan;
  };
  return [build, shared = std::make_shared<state>()](const operands& on) {
    if (!shared->plan) shared->plan = build(shared->described = {});
    shared->described.compute(*shared->plan, on);
  };
}

using input = std::function<jit::iterator(description&)>;

input array(const item& type, int shift = 0) {
  return [=](description& job) { return job.x(type, shift); };
}

input reversed(const item& type) {
  return [=](description& job) { return jit::reverse_iterator(job.x(type)); };
}

input mapped(const input& base, const jit::op& function) {
  return [=](description& job) { return jit::transform_iterator(base(job), function); };
}

jit::iterator zipped(description& job) {
  return jit::zip_iterator(job.x(item_of<float>()), job.y(item_of<float>()));
}

jit::iterator gathered(description& job) {
  return jit::permutation_iterator(job.x(item_of<int32_t>()), job.y(item_of<int32_t>()));
}

input large_flags() {
  return mapped(array(item_of<uint8_t>()), jit::make_op<int32_t>("[](uint8_t x) { return x > 100; }"));
}

jit::op multiply_pair() {
  return jit::make_op<float>("[](auto pair) { return pair.value_0 * pair.value_1; }");
}

runner scan(const input& in, const item& result, const jit::op& op = jit::plus{}) {
  return built_on_demand(
      [=](description& job) { return jit::build_inclusive_scan({}, in(job), job.out(result), op); });
}

runner scan(const item& type, const jit::op& op = jit::plus{}) { return scan(array(type), type, op); }

runner reduce(const input& in, const item& result, const jit::op& op = jit::plus{}) {
  return built_on_demand(
      [=](description& job) { return jit::build_reduce({}, in(job), job.out(result), op); });
}

runner reduce(const item& type, const jit::op& op = jit::plus{}) { return reduce(array(type), type, op); }

runner transform(const input& in, const item& result, const jit::op& op) {
  return built_on_demand(
      [=](description& job) { return jit::build_transform({}, in(job), job.out(result), op); });
}

void add_scans(runners& all) {
  const item i32 = item_of<int32_t>();
  const item f32 = item_of<float>();
  all["scan/i8"] = scan(item_of<int8_t>());
  all["scan/i16"] = scan(item_of<int16_t>());
  all["scan/i32"] = scan(i32);
  all["scan/i64"] = scan(item_of<int64_t>());
  all["scan/f16"] = scan(half());
  all["scan/f32"] = scan(f32);
  all["scan/f64"] = scan(item_of<double>());
  all["scan/i32_user_op"] =
      scan(item_of<uint32_t>(), jit::make_op<uint32_t>("[](uint32_t a, uint32_t b) { return a + b; }"));
  all["scan/i32_misaligned"] = scan(array(i32, 1), i32);
  all["scan/affine_8_bytes"] = scan(affine(), compose());
  all["scan/struct_12_bytes"] = scan(vector_of(3), add_vectors(3));
  all["scan/struct_32_bytes"] = scan(vector_of(8), add_vectors(8));
  all["scan/permutation_i32"] = scan(gathered, i32);
  all["scan/log_add_exp"] =
      scan(f32, make_op(f32, "[](float a, float b) { return fmaxf(a, b) + log1pf(expf(-fabsf(a - b))); }"));
  all["scan/zip_affine"] = built_on_demand([=](description& job) {
    return jit::build_inclusive_scan({}, zipped(job), jit::zip_iterator(job.out(f32), job.second_out(f32)),
                                     compose());
  });
  all["scan/reverse_i32"] = built_on_demand([=](description& job) {
    return jit::build_inclusive_scan({}, reversed(i32)(job), jit::reverse_iterator(job.out(i32)));
  });
  all["scan/transform_u8_to_i32"] = built_on_demand([=](description& job) {
    return jit::build_exclusive_scan({}, large_flags()(job), job.out(i32), jit::plus{}, job.value(0));
  });
  all["future_count/scan_i32"] = built_on_demand([=](description& job) {
    return jit::build_inclusive_scan({}, job.x(i32), job.out(i32), jit::plus{}, jit::no_init,
                                     {.future_count = job.future_count()});
  });
}

void add_reduces(runners& all) {
  const item i8 = item_of<int8_t>();
  const item i32 = item_of<int32_t>();
  const item f32 = item_of<float>();
  all["reduce/i8"] = reduce(i8);
  all["reduce/i32"] = reduce(i32);
  all["reduce/f32"] = reduce(f32);
  all["reduce/f64"] = reduce(item_of<double>());
  all["reduce/struct_12_bytes"] = reduce(vector_of(3), add_vectors(3));
  all["reduce/struct_16_bytes"] = reduce(vector_of(4), add_vectors(4));
  all["reduce/struct_32_bytes"] = reduce(vector_of(8), add_vectors(8));
  all["reduce/zip_dot_f32"] = reduce(mapped(zipped, multiply_pair()), f32);
  all["reduce/transform_f32_to_moments"] =
      reduce(mapped(array(f32), make_op(moments(), "[](float x) { return moments{x, x * x}; }")), moments(),
             make_op(moments(),
                     "[](moments a, moments b) { return moments{a.sum + b.sum, a.squares + b.squares}; }"));
  all["reduce/reverse_i32"] = reduce(reversed(i32), i32);
  all["reduce/i32_misaligned"] = reduce(array(i32, 1), i32);
  all["reduce/i8_misaligned"] = reduce(array(i8, 1), i8);
  all["reduce/transform_u8_to_i32"] = reduce(large_flags(), i32);
  all["reduce/transform_f16_to_f32"] =
      reduce(mapped(array(half()), make_op(f32, "[](float x) { return x * x; }")), f32);
  all["reduce/ordered_affine"] = reduce(affine(), compose());
}

void add_transforms(runners& all) {
  const item i8 = item_of<int8_t>();
  const item u32 = item_of<uint32_t>();
  const item f32 = item_of<float>();
  const item wide = vector_of(8);
  all["transform/i8"] = transform(array(i8), i8, increment(i8));
  all["transform/f32"] = transform(array(f32), f32, increment(f32));
  all["transform/zip_f32"] = transform(zipped, f32, multiply_pair());
  all["transform/reverse_i32"] = transform(reversed(u32), u32, increment(u32));
  all["transform/reverse_i8"] = transform(reversed(i8), i8, increment(i8));
  all["transform/permutation_i32"] = transform(gathered, item_of<int32_t>(), jit::identity{});
  all["transform/struct_32_bytes"] =
      transform(array(wide), wide,
                make_op(wide, "[](vector a) { for (int i = 0; i < 8; ++i) a.parts[i] *= 2; return a; }"));
  all["transform/binary_f32"] = built_on_demand([=](description& job) {
    return jit::build_transform({}, {job.x(f32), job.y(f32)}, job.out(f32),
                                make_op(f32, "[](float a, float b) { return a + b; }"));
  });
  all["for_each/scatter_i32"] = built_on_demand([](description& job) {
    const auto mark =
        jit::make_stateful_op<void, int32_t*>("[](int32_t* marks, int32_t index) { marks[index] = index; }");
    return jit::build_for_each({}, job.x(item_of<int32_t>()),
                               job.bound(mark, [](const operands& on) { return on.out<int32_t>(); }));
  });
  all["lower_bound/u32"] = built_on_demand([=](description& job) {
    return jit::build_lower_bound({}, job.y(u32), job.size(sorted_count), job.x(u32),
                                  job.out(item_of<int32_t>()));
  });
}

void add_segmented(runners& all) {
  const item i32 = item_of<int32_t>();
  for (const segmented_case& each : segmented_cases()) {
    const segment_form form = each.shape.form;
    all[each.reduce_name()] = built_on_demand([=](description& job) {
      return jit::build_segmented_reduce({}, job.x(i32), job.segments(form), job.out(i32));
    });
    all[each.scan_name()] = built_on_demand([=](description& job) {
      return jit::build_segmented_inclusive_scan({}, job.x(i32), job.segments(form), job.out(i32));
    });
  }
}

void add_keyed(runners& all) {
  const item i32 = item_of<int32_t>();
  all["scan_by_key/i32"] = built_on_demand([=](description& job) {
    return jit::build_inclusive_scan_by_key({}, job.keys(), job.x(i32), job.out(i32));
  });
  all["reduce_by_key/i32"] = built_on_demand([=](description& job) {
    return jit::build_reduce_by_key({}, job.keys(), job.x(i32), job.out(i32), job.second_out(i32),
                                    job.out_counts());
  });
  all["run_length_encode/i32"] = built_on_demand([=](description& job) {
    return jit::build_run_length_encode({}, job.keys(), job.out(i32), job.second_out(i32), job.out_counts());
  });
  all["unique/i32"] = built_on_demand(
      [=](description& job) { return jit::build_unique({}, job.keys(), job.out(i32), job.out_counts()); });
  all["unique_by_key/i32"] = built_on_demand([=](description& job) {
    return jit::build_unique_by_key({}, job.keys(), job.x(i32), job.out(i32), job.second_out(i32),
                                    job.out_counts());
  });
}

jit::op is_even() { return jit::make_op<bool>("[](auto x) { return (x & 1) == 0; }"); }

runner select_even(const item& type) {
  return built_on_demand([=](description& job) {
    return jit::build_select({}, job.x(type), job.out(type), job.out_counts(), is_even());
  });
}

void add_selections(runners& all) {
  const item i32 = item_of<int32_t>();
  all["select/half_of_i32"] = select_even(i32);
  all["select/half_of_u8"] = select_even(item_of<uint8_t>());
  all["partition/i32"] = built_on_demand([=](description& job) {
    return jit::build_partition({}, job.x(i32), job.out(i32), job.second_out(i32), job.out_counts(),
                                is_even());
  });
  all["three_way_partition/i32"] = built_on_demand([=](description& job) {
    const jit::op is_negative = jit::make_op<bool>("[](int32_t x) { return x < 0; }");
    return jit::build_three_way_partition({}, job.x(i32), job.out(i32), job.second_out(i32),
                                          job.third_out(i32), job.out_counts(), is_even(), is_negative);
  });
}

template <class Level>
runner even_histogram(const item& sample, int bin_count, Level lower, Level upper) {
  return built_on_demand([=](description& job) {
    const jit::bins bins = jit::even_bins(job.size(bin_count), job.value(lower), job.value(upper));
    return jit::build_histogram({}, job.x(sample), bins, job.out(item_of<int32_t>()));
  });
}

void add_statistics(runners& all) {
  const item f32 = item_of<float>();
  all["histogram/u8_256_bins"] = even_histogram(item_of<uint8_t>(), 256, 0, 256);
  all["histogram/f32_4096_bins"] = even_histogram(f32, 4096, 0.0F, 1.0F);
  all["histogram/f32_by_edges"] = built_on_demand([=](description& job) {
    const jit::bins bins = jit::bin_edges(job.y(f32), job.size(uneven_bins));
    return jit::build_histogram({}, job.x(f32), bins, job.out(item_of<int32_t>()));
  });
  all["arg_min/f32"] = built_on_demand(
      [=](description& job) { return jit::build_arg_min({}, job.x(f32), job.out(f32), job.out_counts()); });
}

void add_sorts(runners& all) {
  const item u32 = item_of<uint32_t>();
  const item u64 = item_of<std::uint64_t>();
  const auto of_keys = [](const item& key) {
    return built_on_demand(
        [=](description& job) { return jit::build_radix_sort({}, job.x(key), job.out(key)); });
  };
  const auto of_pairs = [&](const item& key) {
    return built_on_demand([=](description& job) {
      return jit::build_radix_sort_by_key({}, job.x(key), job.y(u32), job.out(key), job.second_out(u32));
    });
  };
  const auto of_segments = [&](segment_form form) {
    return built_on_demand([=](description& job) {
      return jit::build_segmented_sort({}, job.x(u32), job.segments(form), job.out(u32));
    });
  };
  all["radix_sort/u32"] = of_keys(u32);
  all["radix_sort/u64"] = of_keys(u64);
  all["radix_sort/f32_normal"] = of_keys(item_of<float>());
  all["radix_sort/f64_normal"] = of_keys(item_of<double>());
  all["radix_sort/u32_with_u32"] = of_pairs(u32);
  all["radix_sort/u64_with_u32"] = of_pairs(u64);
  all["merge_sort/u32"] =
      built_on_demand([=](description& job) { return jit::build_merge_sort({}, job.x(u32), job.out(u32)); });
  all["merge_sort/u64_with_u32"] = built_on_demand([=](description& job) {
    return jit::build_merge_sort_by_key({}, job.x(u64), job.y(u32), job.out(u64), job.second_out(u32));
  });
  all["arg_sort/u64"] =
      built_on_demand([=](description& job) { return jit::build_arg_sort({}, job.x(u64), job.out(u32)); });
  all["segmented_sort/short"] = all["segmented_sort/long"] = of_segments(segment_form::offsets);
  all["segmented_sort/rows"] = of_segments(segment_form::rows);
}

}  // namespace

runners c_abi_runners() {
  runners all;
  add_scans(all);
  add_reduces(all);
  add_transforms(all);
  add_segmented(all);
  add_keyed(all);
  add_selections(all);
  add_statistics(all);
  add_sorts(all);
  return all;
}

}  // namespace bench
