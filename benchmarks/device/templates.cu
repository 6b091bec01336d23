// The workloads through Lanefold's templates.
#include <lanefold/lanefold.hpp>

#include "device/contenders.hpp"
#include "device/functors.cuh"

namespace lf = lanefold;

namespace bench {

// The CUDA back end with a tuning of the benchmark's choice.
struct tuned_backend : lf::cuda_backend {
  lf::detail::tuning tuning;
};

struct multiply_pair {
  __host__ __device__ float operator()(lf::tuple<float, float> pair) const {
    return lf::get<0>(pair) * lf::get<1>(pair);
  }
};

}  // namespace bench

template <>
struct lf::detail::kernel_backend<bench::tuned_backend> : kernel_backend<cuda_backend> {
  static tuning device_tuning(const bench::tuned_backend& backend) { return backend.tuning; }
};

namespace bench {
namespace {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint8_t;

template <class T, class Backend, class Op = lf::plus>
runner scan(Backend gpu, Op op = {}, int shift = 0) {
  return [=](const operands& on) { lf::inclusive_scan(gpu, on.x<T>() + shift, on.out<T>(), on.count, op); };
}

template <class T, class Backend, class Op = lf::plus>
runner reduce(Backend gpu, Op op = {}, int shift = 0) {
  return [=](const operands& on) { lf::reduce(gpu, on.x<T>() + shift, on.out<T>(), on.count, op); };
}

template <class T, class Backend, class Op = increment>
runner transform(Backend gpu, Op op = {}) {
  return [=](const operands& on) { lf::transform(gpu, on.x<T>(), on.out<T>(), on.count, op); };
}

template <class T>
auto reversed(const operands& on) {
  return lf::reverse_iterator(on.x<T>() + on.count);
}

auto zipped(const operands& on) { return lf::zip_iterator(on.x<float>(), on.y<float>()); }
auto gathered(const operands& on) { return lf::permutation_iterator(on.x<int32_t>(), on.y<int32_t>()); }
auto large_flags(const operands& on) { return lf::transform_iterator(on.x<uint8_t>(), is_large{}); }

template <class Backend>
void add_scans(runners& all, Backend gpu) {
  all["scan/i8"] = scan<int8_t>(gpu);
  all["scan/i16"] = scan<int16_t>(gpu);
  all["scan/i32"] = scan<int32_t>(gpu);
  all["scan/i64"] = scan<int64_t>(gpu);
  all["scan/f16"] = scan<__half>(gpu);
  all["scan/f32"] = scan<float>(gpu);
  all["scan/f64"] = scan<double>(gpu);
  all["scan/i32_user_op"] = scan<std::uint32_t>(gpu, add{});
  all["scan/i32_misaligned"] = scan<int32_t>(gpu, lf::plus{}, 1);
  all["scan/affine_8_bytes"] = scan<affine>(gpu, compose{});
  all["scan/struct_12_bytes"] = scan<vector<3>>(gpu, add_vectors{});
  all["scan/struct_32_bytes"] = scan<vector<8>>(gpu, add_vectors{});
  all["scan/log_add_exp"] = scan<float>(gpu, log_add_exp{});
  all["scan/zip_affine"] = [=](const operands& on) {
    const lf::zip_iterator out(on.out<float>(), on.second_out<float>());
    lf::inclusive_scan(gpu, zipped(on), out, on.count, compose{});
  };
  all["scan/reverse_i32"] = [=](const operands& on) {
    lf::inclusive_scan(gpu, reversed<int32_t>(on), lf::reverse_iterator(on.out<int32_t>() + on.count),
                       on.count);
  };
  all["scan/transform_u8_to_i32"] = [=](const operands& on) {
    lf::exclusive_scan(gpu, large_flags(on), on.out<int32_t>(), on.count, lf::plus{}, 0);
  };
  all["scan/permutation_i32"] = [=](const operands& on) {
    lf::inclusive_scan(gpu, gathered(on), on.out<int32_t>(), on.count);
  };
  all["future_count/scan_i32"] = [=](const operands& on) {
    lf::inclusive_scan(gpu, on.x<int32_t>(), on.out<int32_t>(), lf::future_count(on.future_count, on.count));
  };
}

template <class Backend>
void add_reduces(runners& all, Backend gpu) {
  all["reduce/i8"] = reduce<int8_t>(gpu);
  all["reduce/i32"] = reduce<int32_t>(gpu);
  all["reduce/f32"] = reduce<float>(gpu);
  all["reduce/f64"] = reduce<double>(gpu);
  all["reduce/struct_12_bytes"] = reduce<vector<3>>(gpu, add_vectors{});
  all["reduce/struct_16_bytes"] = reduce<vector<4>>(gpu, add_vectors{});
  all["reduce/struct_32_bytes"] = reduce<vector<8>>(gpu, add_vectors{});
  all["reduce/i32_misaligned"] = reduce<int32_t>(gpu, lf::plus{}, 1);
  all["reduce/i8_misaligned"] = reduce<int8_t>(gpu, lf::plus{}, 1);
  all["reduce/ordered_affine"] = reduce<affine>(gpu, compose{});
  all["reduce/zip_dot_f32"] = [=](const operands& on) {
    lf::reduce(gpu, lf::transform_iterator(zipped(on), multiply_pair{}), on.out<float>(), on.count);
  };
  all["reduce/transform_f32_to_moments"] = [=](const operands& on) {
    lf::reduce(gpu, lf::transform_iterator(on.x<float>(), moments_of{}), on.out<moments>(), on.count,
               add_moments{});
  };
  all["reduce/reverse_i32"] = [=](const operands& on) {
    lf::reduce(gpu, reversed<int32_t>(on), on.out<int32_t>(), on.count);
  };
  all["reduce/transform_u8_to_i32"] = [=](const operands& on) {
    lf::reduce(gpu, large_flags(on), on.out<int32_t>(), on.count);
  };
  all["reduce/transform_f16_to_f32"] = [=](const operands& on) {
    lf::reduce(gpu, lf::transform_iterator(on.x<__half>(), square_half{}), on.out<float>(), on.count);
  };
}

template <class Backend>
void add_transforms(runners& all, Backend gpu) {
  all["transform/i8"] = transform<int8_t>(gpu);
  all["transform/f32"] = transform<float>(gpu);
  all["transform/struct_32_bytes"] = transform<vector<8>>(gpu, double_vector{});
  all["transform/binary_f32"] = [=](const operands& on) {
    lf::transform(gpu, on.x<float>(), on.y<float>(), on.out<float>(), on.count, add{});
  };
  all["transform/zip_f32"] = [=](const operands& on) {
    lf::transform(gpu, zipped(on), on.out<float>(), on.count, multiply_pair{});
  };
  all["transform/reverse_i32"] = [=](const operands& on) {
    lf::transform(gpu, reversed<std::uint32_t>(on), on.out<std::uint32_t>(), on.count, increment{});
  };
  all["transform/reverse_i8"] = [=](const operands& on) {
    lf::transform(gpu, reversed<int8_t>(on), on.out<int8_t>(), on.count, increment{});
  };
  all["transform/permutation_i32"] = [=](const operands& on) {
    lf::transform(gpu, gathered(on), on.out<int32_t>(), on.count, lf::identity{});
  };
  all["for_each/scatter_i32"] = [=](const operands& on) {
    lf::for_each(gpu, on.x<int32_t>(), on.count, mark_index{on.out<int32_t>()});
  };
  all["lower_bound/u32"] = [=](const operands& on) {
    lf::lower_bound(gpu, on.y<std::uint32_t>(), sorted_count, on.x<std::uint32_t>(), on.out<int32_t>(),
                    on.count);
  };
}

// Calls call(segments) with the run's segments in the given form.
template <class Call>
void with_segments(segment_form form, const segment_operands& segments, const Call& call) {
  if (form == segment_form::ranges)
    return call(lf::range_segments(segments.begins, segments.ends, segments.count));
  if (form == segment_form::rows) return call(lf::fixed_segments(segments.length));
  if (form == segment_form::columns) return call(lf::column_segments(segments.length, segments.count));
  call(lf::offset_segments(segments.offsets, segments.count));
}

template <class Backend>
void add_segmented(runners& all, Backend gpu) {
  for (const segmented_case& each : segmented_cases()) {
    all[each.reduce_name()] = [gpu, form = each.shape.form](const operands& on) {
      with_segments(form, on.segments, [&](auto segments) {
        lf::segmented_reduce(gpu, on.x<int32_t>(), segments, on.out<int32_t>(), on.count);
      });
    };
    all[each.scan_name()] = [gpu, form = each.shape.form](const operands& on) {
      with_segments(form, on.segments, [&](auto segments) {
        lf::segmented_inclusive_scan(gpu, on.x<int32_t>(), segments, on.out<int32_t>(), on.count);
      });
    };
  }
}

template <class Backend>
void add_keyed(runners& all, Backend gpu) {
  all["scan_by_key/i32"] = [=](const operands& on) {
    lf::inclusive_scan_by_key(gpu, on.segments.keys, on.x<int32_t>(), on.out<int32_t>(), on.count);
  };
  all["reduce_by_key/i32"] = [=](const operands& on) {
    lf::reduce_by_key(gpu, on.segments.keys, on.x<int32_t>(), on.out<int32_t>(), on.second_out<int32_t>(),
                      on.out_counts, on.count);
  };
  all["run_length_encode/i32"] = [=](const operands& on) {
    lf::run_length_encode(gpu, on.segments.keys, on.out<int32_t>(), on.second_out<int32_t>(), on.out_counts,
                          on.count);
  };
  all["unique/i32"] = [=](const operands& on) {
    lf::unique(gpu, on.segments.keys, on.out<int32_t>(), on.out_counts, on.count);
  };
  all["unique_by_key/i32"] = [=](const operands& on) {
    lf::unique_by_key(gpu, on.segments.keys, on.x<int32_t>(), on.out<int32_t>(), on.second_out<int32_t>(),
                      on.out_counts, on.count);
  };
}

template <class T, class Backend>
runner select_even(Backend gpu) {
  return [=](const operands& on) {
    lf::select(gpu, on.x<T>(), on.out<T>(), on.out_counts, on.count, is_even{});
  };
}

template <class Backend>
void add_selections(runners& all, Backend gpu) {
  all["select/half_of_i32"] = select_even<int32_t>(gpu);
  all["select/half_of_u8"] = select_even<uint8_t>(gpu);
  all["partition/i32"] = [=](const operands& on) {
    lf::partition(gpu, on.x<int32_t>(), on.out<int32_t>(), on.second_out<int32_t>(), on.out_counts, on.count,
                  is_even{});
  };
  all["three_way_partition/i32"] = [=](const operands& on) {
    lf::three_way_partition(gpu, on.x<int32_t>(), on.out<int32_t>(), on.second_out<int32_t>(),
                            on.third_out<int32_t>(), on.out_counts, on.count, is_even{}, is_negative{});
  };
}

template <class Backend>
void add_statistics(runners& all, Backend gpu) {
  all["histogram/u8_256_bins"] = [=](const operands& on) {
    lf::histogram(gpu, on.x<uint8_t>(), lf::even_bins(256, 0, 256), on.out<int32_t>(), on.count);
  };
  all["histogram/f32_4096_bins"] = [=](const operands& on) {
    lf::histogram(gpu, on.x<float>(), lf::even_bins(4096, 0.0F, 1.0F), on.out<int32_t>(), on.count);
  };
  all["histogram/f32_by_edges"] = [=](const operands& on) {
    lf::histogram(gpu, on.x<float>(), lf::bin_edges(on.y<float>(), uneven_bins), on.out<int32_t>(), on.count);
  };
  all["arg_min/f32"] = [=](const operands& on) {
    lf::arg_min(gpu, on.x<float>(), on.out<float>(), on.out_counts, on.count);
  };
}

template <class Backend>
runners runners_on(Backend gpu) {
  runners all;
  add_scans(all, gpu);
  add_reduces(all, gpu);
  add_transforms(all, gpu);
  add_segmented(all, gpu);
  add_keyed(all, gpu);
  add_selections(all, gpu);
  add_statistics(all, gpu);
  return all;
}

}  // namespace

runners template_runners() { return runners_on(lf::cuda_backend{}); }

runners template_runners(const lf::detail::tuning& instead_of_the_devices) {
  return runners_on(tuned_backend{lf::cuda_backend{}, instead_of_the_devices});
}

}  // namespace bench
