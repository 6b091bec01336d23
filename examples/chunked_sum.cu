// The running sum of a series that passes through the GPU one chunk at a time.
//
// Each scan starts from the carry and leaves its total there. The carry never visits the host, so every
// chunk is enqueued without waiting for the one before. With no GPU, the same call runs on CPU threads.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <random>
#include <span>
#include <stdexcept>
#include <vector>

#include <lanefold/scan.hpp>

namespace lf = lanefold;

namespace {

using item = std::int64_t;
constexpr std::size_t chunk_items = 1 << 18;

template <class Backend>
void sum_chunk(const Backend& backend, item* chunk, std::int64_t count, item* carry) {
  lf::inclusive_scan(backend, chunk, chunk, count, lf::plus{}, lf::future(carry), lf::total(carry));
}

std::span<item> chunk_at(std::span<item> series, std::size_t first) {
  return series.subspan(first, std::min(chunk_items, series.size() - first));
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void sum_on_gpu(std::span<item> series) {
  cudaStream_t stream = nullptr;
  item* buffer = nullptr;
  item* carry = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaMalloc(&buffer, chunk_items * sizeof(item)));
  check(cudaMalloc(&carry, sizeof(item)));
  check(cudaMemsetAsync(carry, 0, sizeof(item), stream));
  // Copies of memory that is not pinned would make the host wait.
  check(cudaHostRegister(series.data(), series.size_bytes(), cudaHostRegisterDefault));

  for (std::size_t first = 0; first < series.size(); first += chunk_items) {
    const std::span<item> chunk = chunk_at(series, first);
    check(cudaMemcpyAsync(buffer, chunk.data(), chunk.size_bytes(), cudaMemcpyHostToDevice, stream));
    sum_chunk(lf::cuda_backend{stream}, buffer, std::ssize(chunk), carry);
    check(cudaMemcpyAsync(chunk.data(), buffer, chunk.size_bytes(), cudaMemcpyDeviceToHost, stream));
  }
  check(cudaStreamSynchronize(stream));

  check(cudaHostUnregister(series.data()));
  check(cudaFree(carry));
  check(cudaFree(buffer));
  check(cudaStreamDestroy(stream));
}

void sum_on_host(std::span<item> series) {
  item carry = 0;
  for (std::size_t first = 0; first < series.size(); first += chunk_items) {
    const std::span<item> chunk = chunk_at(series, first);
    sum_chunk(lf::host_backend{}, chunk.data(), std::ssize(chunk), &carry);
  }
}

bool has_gpu() {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
}

}  // namespace

int main() {
  std::mt19937 random;
  std::uniform_int_distribution<item> amount(-1000, 1000);
  std::vector<item> series(3'000'000);
  for (item& value : series) value = amount(random);

  std::vector<item> expected(series.size());
  std::partial_sum(series.begin(), series.end(), expected.begin());

  const bool on_gpu = has_gpu();
  if (on_gpu) {
    sum_on_gpu(series);
  } else {
    sum_on_host(series);
  }

  if (series != expected) {
    std::cerr << "The sums differ from a serial loop's.\n";
    return EXIT_FAILURE;
  }
  std::cout << "The sum on the " << (on_gpu ? "GPU" : "host") << " ends at " << series.back() << ".\n";
  return EXIT_SUCCESS;
}
