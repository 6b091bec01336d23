// The histogram and extremum workloads through CUB, which counts a histogram's edges rather than its bins.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>

#include "device/peer_iterators.cuh"

namespace bench {
namespace peer {

template <class Sample, class Level>
runner even_histogram(int bins, Level lower, Level upper) {
  return [=](const operands& on) {
    std::size_t bytes = on.peer_scratch_bytes;
    check(cub::DeviceHistogram::HistogramEven(on.peer_scratch, bytes, on.x<Sample>(), on.out<int32_t>(),
                                              bins + 1, lower, upper, narrow_count(on)));
  };
}

}  // namespace peer

runners cub_statistics_runners() {
  using namespace peer;
  runners all;
  all["histogram/u8_256_bins"] = even_histogram<uint8_t>(256, 0, 256);
  all["histogram/f32_4096_bins"] = even_histogram<float>(4096, 0.0F, 1.0F);
  all["histogram/f32_by_edges"] = [](const operands& on) {
    std::size_t bytes = on.peer_scratch_bytes;
    check(cub::DeviceHistogram::HistogramRange(on.peer_scratch, bytes, on.x<float>(), on.out<int32_t>(),
                                               uneven_bins + 1, on.y<float>(), narrow_count(on)));
  };
  all["arg_min/f32"] = [](const operands& on) {
    std::size_t bytes = on.peer_scratch_bytes;
    check(cub::DeviceReduce::ArgMin(on.peer_scratch, bytes, on.x<float>(), on.out<float>(), on.out_counts,
                                    on.count));
  };
  return all;
}

}  // namespace bench
