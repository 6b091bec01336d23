#include "device/arena.hpp"

#include <cuda_fp16.h>

#include "device/cuda_status.hpp"

namespace bench {
namespace {

using std::int64_t, std::size_t, std::uint32_t, std::uint64_t;

constexpr int grid_blocks = 4096;
constexpr int block_threads = 256;

// SplitMix64.
__device__ uint64_t random_bits(uint64_t index) {
  uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

__device__ float quarter(uint64_t index) { return static_cast<float>(random_bits(index) % 17) / 4 - 2; }
__device__ float sign(uint64_t index) { return random_bits(index) % 2 == 0 ? 1.0F : -1.0F; }

__device__ uint32_t random_word(random_data kind, uint64_t index, uint64_t seed) {
  const uint64_t draw = index + (seed << 40);
  switch (kind) {
    case random_data::bytes:
      return static_cast<uint32_t>(random_bits(draw));
    case random_data::f16:
      return uint32_t{__half_as_ushort(quarter(2 * draw))} << 16 | __half_as_ushort(quarter(2 * draw + 1));
    case random_data::f32:
      return __float_as_uint(quarter(draw));
    case random_data::f64:
      return index % 2 == 0 ? 0 : __double2hiint(quarter(draw));
    case random_data::signs:
      return __float_as_uint(sign(draw));
    case random_data::affine_maps:
      return __float_as_uint(index % 2 == 0 ? sign(draw) : quarter(draw));
    case random_data::nearby_indices: {
      const uint64_t shuffle = random_bits(index / 256);
      return static_cast<uint32_t>(index / 256 * 256 + (index * (shuffle | 1) + (shuffle >> 8)) % 256);
    }
  }
  return 0;
}

__device__ size_t first_index() { return size_t{blockIdx.x} * block_threads + threadIdx.x; }

__global__ void fill(uint32_t* words, size_t count, random_data kind, uint64_t seed) {
  for (size_t index = first_index(); index < count; index += size_t{grid_blocks} * block_threads) {
    words[index] = random_word(kind, index, seed);
  }
}

__global__ void compare(const uint32_t* actual, const uint32_t* expected, size_t count, comparison check,
                        unsigned long long* wrong) {
  for (size_t index = first_index(); index < count; index += size_t{grid_blocks} * block_threads) {
    const float wanted = __uint_as_float(expected[index]);
    const bool is_close = fabsf(__uint_as_float(actual[index]) - wanted) <= 1e-3F * fmaxf(fabsf(wanted), 1);
    const bool is_right = check == comparison::bitwise ? actual[index] == expected[index] : is_close;
    if (!is_right) atomicAdd(wrong, 1ULL);
  }
}

// Grows as needed and is never freed, so that a run costs no allocation.
class device_array {
 public:
  uint32_t* reserve(size_t bytes) {
    if (bytes > capacity_) {
      check(cudaFree(words_));
      words_ = nullptr;
      capacity_ = 0;
      check(cudaMalloc(&words_, bytes));
      capacity_ = bytes;
    }
    return words_;
  }

  uint32_t* filled(size_t bytes, random_data kind, uint64_t seed) {
    fill<<<grid_blocks, block_threads>>>(reserve(bytes), bytes / sizeof(uint32_t), kind, seed);
    return words_;
  }

  [[nodiscard]] uint32_t* words() const { return words_; }

 private:
  uint32_t* words_ = nullptr;
  size_t capacity_ = 0;
};

device_array x, y, peer_scratch, wrong_count;
device_array outputs[2], expected[2];

constexpr size_t slack_bytes = 64;
constexpr int poison = 0xab;

// With a few bytes past the end, which must stay poisoned.
size_t result_bytes(const workload& job, int64_t count) {
  const size_t bytes = static_cast<size_t>(job.is_reduce() ? 1 : count) * job.result_bytes;
  return (bytes + slack_bytes) / 4 * 4;
}

int output_count(const workload& job) { return job.has_two_outputs ? 2 : 1; }

}  // namespace

operands prepare(const workload& job, int64_t count) {
  constexpr size_t peer_scratch_bytes = size_t{1} << 30;
  const size_t bytes = static_cast<size_t>(count) * job.item_bytes + slack_bytes;
  const bool has_y = job.bytes_moved > job.item_bytes + (job.is_reduce() ? 0 : job.result_bytes);
  for (int output = 0; output < output_count(job); ++output) {
    check(cudaMemset(outputs[output].reserve(bytes), poison, result_bytes(job, count)));
    expected[output].reserve(bytes);
  }
  return {.count = count,
          .x_bytes = x.filled(bytes, job.x, 0),
          .y_bytes = has_y ? y.filled(bytes, job.y, 1) : nullptr,
          .out_bytes = outputs[0].words(),
          .second_out_bytes = outputs[1].words(),
          .peer_scratch = peer_scratch.reserve(peer_scratch_bytes),
          .peer_scratch_bytes = peer_scratch_bytes};
}

void keep_as_expected(const workload& job, const operands& on) {
  const size_t bytes = result_bytes(job, on.count);
  for (int output = 0; output < output_count(job); ++output) {
    check(cudaMemcpy(expected[output].words(), outputs[output].words(), bytes, cudaMemcpyDeviceToDevice));
    check(cudaMemset(outputs[output].words(), poison, bytes));
  }
}

int64_t count_wrong_words(const workload& job, const operands& on) {
  unsigned long long wrong = 0;
  auto* on_device = reinterpret_cast<unsigned long long*>(wrong_count.reserve(sizeof wrong));
  check(cudaMemset(on_device, 0, sizeof wrong));
  const size_t words = result_bytes(job, on.count) / sizeof(uint32_t);
  for (int output = 0; output < output_count(job); ++output) {
    compare<<<grid_blocks, block_threads>>>(outputs[output].words(), expected[output].words(), words,
                                            job.check, on_device);
  }
  check(cudaMemcpy(&wrong, on_device, sizeof wrong, cudaMemcpyDeviceToHost));
  return static_cast<int64_t>(wrong);
}

}  // namespace bench
