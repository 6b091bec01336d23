// The sorts through Lanefold's templates. They are apart from the other workloads because they include CUB.
#include <lanefold/lanefold.hpp>
#include <lanefold/sort.hpp>

#include "device/contenders.hpp"

namespace bench {
namespace {

namespace lf = lanefold;
using std::uint32_t, std::uint64_t;

template <class Key>
void sort_keys(const operands& on) {
  lf::radix_sort(lf::cuda_backend{}, on.x<Key>(), on.out<Key>(), on.count);
}

template <class Key>
void sort_pairs(const operands& on) {
  lf::radix_sort_by_key(lf::cuda_backend{}, on.x<Key>(), on.y<uint32_t>(), on.out<Key>(),
                        on.second_out<uint32_t>(), on.count);
}

}  // namespace

runners template_sort_runners() {
  const lf::cuda_backend gpu{};
  runners all;
  all["radix_sort/u32"] = sort_keys<uint32_t>;
  all["radix_sort/u64"] = sort_keys<uint64_t>;
  all["radix_sort/f32_normal"] = sort_keys<float>;
  all["radix_sort/f64_normal"] = sort_keys<double>;
  all["radix_sort/u32_with_u32"] = sort_pairs<uint32_t>;
  all["radix_sort/u64_with_u32"] = sort_pairs<uint64_t>;
  all["merge_sort/u32"] = [=](const operands& on) {
    lf::merge_sort(gpu, on.x<uint32_t>(), on.out<uint32_t>(), on.count);
  };
  all["merge_sort/u64_with_u32"] = [=](const operands& on) {
    lf::merge_sort_by_key(gpu, on.x<uint64_t>(), on.y<uint32_t>(), on.out<uint64_t>(),
                          on.second_out<uint32_t>(), on.count);
  };
  all["arg_sort/u64"] = [=](const operands& on) {
    lf::arg_sort(gpu, on.x<uint64_t>(), on.out<uint32_t>(), on.count);
  };
  all["segmented_sort/short"] = all["segmented_sort/long"] = [=](const operands& on) {
    lf::segmented_sort(gpu, on.x<uint32_t>(), lf::offset_segments(on.segments.offsets, on.segments.count),
                       on.out<uint32_t>(), on.count);
  };
  all["segmented_sort/rows"] = [=](const operands& on) {
    lf::segmented_sort(gpu, on.x<uint32_t>(), lf::fixed_segments(on.segments.length), on.out<uint32_t>(),
                       on.count);
  };
  return all;
}

}  // namespace bench
