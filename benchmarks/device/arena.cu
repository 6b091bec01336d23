#include "device/arena.hpp"

#include <cuda_fp16.h>

#include <string>
#include <vector>

#include "device/cuda_status.hpp"

namespace bench {
namespace {

using std::int32_t, std::int64_t, std::size_t, std::uint32_t, std::uint64_t;

constexpr int grid_blocks = 4096;
constexpr int block_threads = 256;
constexpr size_t grid_threads = size_t{grid_blocks} * block_threads;
constexpr uint32_t poison = 0xabababab;

// SplitMix64.
__device__ uint64_t random_bits(uint64_t index) {
  uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

__device__ float quarter(uint64_t index) { return static_cast<float>(random_bits(index) % 17) / 4 - 2; }
__device__ float sign(uint64_t index) { return random_bits(index) % 2 == 0 ? 1.0F : -1.0F; }

__device__ double fraction(uint64_t index) {
  return (static_cast<double>(random_bits(index) >> 12) + 0.5) * 0x1p-52;
}

__device__ uint32_t word_of_key(random_data kind, uint64_t index) {
  const auto bits = static_cast<uint32_t>(random_bits(index));
  switch (kind) {
    case random_data::normal_f32:
      return __float_as_uint(static_cast<float>(normcdfinv(fraction(index))));
    case random_data::normal_f64:
      return static_cast<uint32_t>(__double_as_longlong(normcdfinv(fraction(index / 2))) >> index % 2 * 32);
    case random_data::below_a_million_u64:
      return index % 2 == 0 ? bits % 1'000'000 : 0;
    case random_data::zipf:
      return static_cast<uint32_t>(exp(20 * fraction(index)));
    case random_data::descending:
      return static_cast<uint32_t>(~index);
    case random_data::sixteen_values:
      return static_cast<uint32_t>(random_bits(bits % 16));
    case random_data::one_hot_bucket:
      return fraction(index) < 0.01 ? bits : (1U << 30) + bits % 65'536;
    default:
      return 7;
  }
}

__device__ uint32_t random_word(random_data kind, uint64_t index, uint64_t seed) {
  const uint64_t draw = index + (seed << 40);
  switch (kind) {
    case random_data::none:
      break;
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
    case random_data::fractions:
      return __float_as_uint(static_cast<float>(random_bits(draw) >> 40) / (1 << 24));
    case random_data::uneven_edges: {
      const float root = static_cast<float>(index) / uneven_bins;
      return __float_as_uint(root * root);
    }
    case random_data::ascending: {
      constexpr uint64_t spacing = (uint64_t{1} << 32) / sorted_count;
      return static_cast<uint32_t>(index * spacing + random_bits(draw) % spacing);
    }
    case random_data::own_indices:
      return static_cast<uint32_t>(index);
    default:
      return word_of_key(kind, index);
  }
  return 0;
}

__device__ size_t first_index() { return size_t{blockIdx.x} * block_threads + threadIdx.x; }

__global__ void fill(uint32_t* words, size_t count, random_data kind, uint64_t seed) {
  for (size_t index = first_index(); index < count; index += grid_threads) {
    words[index] = random_word(kind, index, seed);
  }
}

__global__ void compare(const uint32_t* actual, const uint32_t* expected, size_t count, comparison check,
                        unsigned long long* wrong) {
  for (size_t index = first_index(); index < count; index += grid_threads) {
    const float wanted = __uint_as_float(expected[index]);
    const bool is_close = fabsf(__uint_as_float(actual[index]) - wanted) <= 1e-3F * fmaxf(fabsf(wanted), 1);
    const bool is_right = check == comparison::bitwise ? actual[index] == expected[index] : is_close;
    if (!is_right) atomicAdd(wrong, 1ULL);
  }
}

__global__ void number_segments(int32_t* keys, size_t count, const int32_t* offsets, int32_t segment_count) {
  for (size_t index = first_index(); index < count; index += grid_threads) {
    // The item lies from offsets[low] up to offsets[high].
    int32_t low = 0;
    int32_t high = segment_count;
    while (high - low > 1) {
      const int32_t middle = low + (high - low) / 2;
      if (static_cast<size_t>(offsets[middle]) <= index) {
        low = middle;
      } else {
        high = middle;
      }
    }
    keys[index] = low;
  }
}

__global__ void move_reversed_tail(uint32_t* from, size_t count, const int64_t* head_count, uint32_t* to) {
  for (size_t index = first_index(); *head_count + index < count; index += grid_threads) {
    to[index] = from[count - 1 - index];
    from[count - 1 - index] = poison;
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
    if (kind == random_data::none) return nullptr;
    fill<<<grid_blocks, block_threads>>>(reserve(bytes), bytes / sizeof(uint32_t), kind, seed);
    return words_;
  }

  template <class T>
  const T* holding(const std::vector<T>& items) {
    const size_t bytes = items.size() * sizeof(T);
    check(cudaMemcpy(reserve(bytes), items.data(), bytes, cudaMemcpyHostToDevice));
    return reinterpret_cast<const T*>(words_);
  }

  [[nodiscard]] uint32_t* words() const { return words_; }

 private:
  uint32_t* words_ = nullptr;
  size_t capacity_ = 0;
};

// Keeps the latest segments, since the host takes far longer to lay them out than a run takes.
class segment_arrays {
 public:
  segment_operands laid_out(const segment_shape& shape, int64_t count) {
    if (shape.form == segment_form::none) return {};
    if (shape != shape_ || count != count_) {
      shape_ = {};  // In case the upload fails half way.
      latest_ = upload(shape, count);
      shape_ = shape;
      count_ = count;
    }
    return latest_;
  }

 private:
  segment_operands upload(const segment_shape& shape, int64_t count) {
    const std::vector<int32_t> offsets = offsets_of(shape, count);
    const auto segment_count = static_cast<int32_t>(offsets.size() - 1);
    segment_operands segments{
        .count = segment_count, .length = offsets[1], .offsets = offsets_.holding(offsets)};
    if (shape.form == segment_form::ranges) {
      const ranges shuffled = shuffled_ranges(offsets);
      segments.begins = begins_.holding(shuffled.begins);
      segments.ends = ends_.holding(shuffled.ends);
    } else {
      segments.begins = segments.offsets;
      segments.ends = segments.offsets + 1;
    }
    auto* keys = reinterpret_cast<int32_t*>(keys_.reserve(count * sizeof(int32_t)));
    number_segments<<<grid_blocks, block_threads>>>(keys, count, segments.offsets, segment_count);
    segments.keys = keys;
    return segments;
  }

  segment_shape shape_;
  int64_t count_ = 0;
  segment_operands latest_;
  device_array offsets_, begins_, ends_, keys_;
};

struct output {
  device_array actual;
  device_array expected;
};

device_array x, y, future_count, peer_scratch, wrong_count;
segment_arrays segments;
output outputs[3], out_counts;
std::string expected_run;

constexpr size_t slack_bytes = 64;

std::string run_name(const workload& job, const operands& on) {
  return job.name + "/" + std::to_string(on.count);
}

struct used_output {
  output* arrays;
  size_t bytes;
};

// What a job does not write of these bytes, such as the few past its results, must stay poisoned.
std::vector<used_output> outputs_of(const workload& job, int64_t count) {
  int64_t most_results = job.is_reduce() ? 1 : count;
  if (job.bins > 0) most_results = job.bins;
  const size_t bytes = (static_cast<size_t>(most_results) * job.result_bytes + slack_bytes) / 4 * 4;
  std::vector<used_output> used = {{&out_counts, slack_bytes}};
  for (int number = 0; number < job.outputs; ++number) used.push_back({&outputs[number], bytes});
  return used;
}

void poison_outputs(const workload& job, int64_t count) {
  for (const auto& [arrays, bytes] : outputs_of(job, count)) {
    check(cudaMemset(arrays->actual.reserve(bytes), poison & 0xff, bytes));
  }
}

}  // namespace

operands prepare(const workload& job, int64_t count) {
  // A peer's sort needs a copy of its keys and 32-bit values, and its arg_sort another of the keys.
  const size_t copied_bytes = job.is_sort() ? static_cast<size_t>(count) * (2 * job.item_bytes + 4) : 0;
  const size_t peer_scratch_bytes = (size_t{1} << 30) + copied_bytes;
  const size_t bytes = static_cast<size_t>(count) * job.item_bytes + slack_bytes;
  // The C ABI is told that each output has room for `count` results, also where a job writes fewer.
  const size_t output_bytes = static_cast<size_t>(count) * job.result_bytes + slack_bytes;
  for (int number = 0; number < job.outputs; ++number) outputs[number].actual.reserve(output_bytes);
  poison_outputs(job, count);
  operands on{.count = count,
              .x_bytes = x.filled(bytes, job.x, 0),
              .y_bytes = y.filled(bytes, job.y, 1),
              .out_bytes = outputs[0].actual.words(),
              .second_out_bytes = outputs[1].actual.words(),
              .third_out_bytes = outputs[2].actual.words(),
              .out_counts = reinterpret_cast<int64_t*>(out_counts.actual.words()),
              .future_count = nullptr,
              .segments = segments.laid_out(job.segments, count),
              .peer_scratch = peer_scratch.reserve(peer_scratch_bytes),
              .peer_scratch_bytes = peer_scratch_bytes};
  on.future_count = future_count.holding(std::vector{on.short_count()});
  return on;
}

bool has_expected(const workload& job, const operands& on) { return expected_run == run_name(job, on); }

void keep_as_expected(const workload& job, const operands& on) {
  expected_run.clear();
  for (const auto& [arrays, bytes] : outputs_of(job, on.count)) {
    check(
        cudaMemcpy(arrays->expected.reserve(bytes), arrays->actual.words(), bytes, cudaMemcpyDeviceToDevice));
  }
  poison_outputs(job, on.count);
  expected_run = run_name(job, on);
}

int64_t count_wrong_words(const workload& job, const operands& on) {
  unsigned long long wrong = 0;
  auto* on_device = reinterpret_cast<unsigned long long*>(wrong_count.reserve(sizeof wrong));
  check(cudaMemset(on_device, 0, sizeof wrong));
  for (const auto& [arrays, bytes] : outputs_of(job, on.count)) {
    compare<<<grid_blocks, block_threads>>>(arrays->actual.words(), arrays->expected.words(),
                                            bytes / sizeof(uint32_t), job.check, on_device);
  }
  check(cudaGetLastError());
  check(cudaMemcpy(&wrong, on_device, sizeof wrong, cudaMemcpyDeviceToHost));
  return static_cast<int64_t>(wrong);
}

void move_rest_to_second_output(const operands& on) {
  move_reversed_tail<<<grid_blocks, block_threads>>>(on.out<uint32_t>(), on.count, on.out_counts,
                                                     on.second_out<uint32_t>());
}

}  // namespace bench
