// Times the everyday calls on 1 GiB of items, and checks their results. A percentage is the bytes of the
// call's arrays, over its time, against a device copy's.
#include <thrust/device_vector.h>

#include <cstdint>
#include <cstdio>
#include <exception>
#include <span>
#include <string>

#include <lanefold/interop/thrust.hpp>
#include <lanefold/lanefold.hpp>

#include "rows.cuh"

namespace {

namespace lf = lanefold;
using std::int64_t;
using std::uint8_t;
using thrust::device_vector;

constexpr int64_t count = int64_t{1} << 28;
const lf::cuda_backend gpu;

template <class Expected>
__global__ void look_for_wrong_item(const int* items, int64_t length, Expected expected, int64_t* is_wrong) {
  const int64_t index = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < length && items[index] != expected(index)) *is_wrong = 1;
}

// It holds for about half of the indices, with no pattern.
__host__ __device__ bool coin(int64_t index) {
  const std::uint64_t product = static_cast<std::uint64_t>(index) * 0x9E37'79B9'7F4A'7C15;
  return ((product ^ product >> 31) * 0xD6E8'FEB8'6659'FD93) >> 63 != 0;
}

// Both `in` and `indices` count from zero.
struct arrays {
  bench::table& rows;
  device_vector<int> in = device_vector<int>(count);
  device_vector<int> indices = device_vector<int>(count);
  device_vector<int> out = device_vector<int>(count);
  device_vector<uint8_t> stencil = device_vector<uint8_t>(count);
  device_vector<int64_t> answer = device_vector<int64_t>(1);

  explicit arrays(bench::table& table) : rows(table) {
    lf::sequence(gpu, in, count);
    lf::sequence(gpu, indices, count);
  }

  // `bytes` are those of one item, over all arrays. A call that stops early has none.
  template <class Call, class IsRight>
  void row(const std::string& name, int bytes, const Call& call, const IsRight& is_right) {
    cudaMemset(out.data().get(), 0xFF, count * sizeof(int));
    answer[0] = -1;
    const double time = bench::microseconds(call);
    rows.add("everyday/" + name + "/templates", bytes * count, time, is_right());
  }

  template <class Expected>
  auto writes(Expected expected, int64_t length = count) {
    return [this, expected, length] {
      answer[0] = 0;
      look_for_wrong_item<<<count / 256, 256>>>(out.data().get(), length, expected, answer.data().get());
      return answer[0] == 0;
    };
  }

  auto answers(int64_t expected) {
    return [this, expected] { return answer[0] == expected; };
  }
};

void time_copies(arrays& on) {
  const auto counts = on.writes([] __device__(int64_t index) { return index; });
  const auto odd_or_seven = [] __host__ __device__(int64_t index) { return index % 2 != 0 ? index : 7; };
  const auto is_even = [] __device__(int item) { return item % 2 == 0; };
  on.row("copy", 8, [&] { lf::copy(gpu, on.in, on.out, count); }, counts);
  on.row(
      "fill", 4, [&] { lf::fill(gpu, on.out, count, 7); }, on.writes([] __device__(int64_t) { return 7; }));
  on.row("sequence", 4, [&] { lf::sequence(gpu, on.out, count); }, counts);
  on.row("tabulate", 4, [&] { lf::tabulate(gpu, on.out, count, odd_or_seven); }, on.writes(odd_or_seven));
  on.row("gather, in order", 12, [&] { lf::gather(gpu, on.in, on.indices, on.out, count); }, counts);
  on.row(
      "replace_if", 8, [&] { lf::replace_if(gpu, on.in, on.out, count, is_even, 7); },
      on.writes(odd_or_seven));
  on.row(
      "remove_if, half", 6, [&] { lf::remove_if(gpu, on.in, on.out, on.answer, count, is_even); },
      on.writes([] __device__(int64_t index) { return 2 * index + 1; }, count / 2));

  const lf::shuffle_iterator order(count, 1);
  const auto is_shuffled = on.writes([=] __device__(int64_t index) { return order[index]; });
  on.row("copy of a shuffle", 4, [&] { lf::copy(gpu, order, on.out, count); }, is_shuffled);
  on.row("gather by a shuffle", 8, [&] { lf::gather(gpu, on.in, order, on.out, count); }, is_shuffled);
}

// Each item is its own place, so it does not matter which of several is kept.
template <class PlaceOf>
void time_scatters(arrays& on, const std::string& order, PlaceOf place_of, int64_t places = count) {
  device_vector<int> indices(count);
  lf::tabulate(gpu, indices, count, place_of);
  const device_vector<int> items = indices;
  const auto counts = on.writes([] __device__(int64_t index) { return index; }, places);
  on.row("scatter, " + order, 12, [&] { lf::scatter(gpu, indices, items, on.out, count); }, counts);
  if (places < count) return;
  const lf::distinct_iterator promised(bench::raw(indices));
  on.row(
      "scatter, " + order + ", promised distinct", 12,
      [&] { lf::scatter(gpu, promised, items, on.out, count); }, counts);
}

void time_scatters(arrays& on) {
  const lf::shuffle_iterator order(count, 1);
  time_scatters(on, "in order", lf::identity{});
  time_scatters(on, "shuffled within each 256",
                [] __device__(int64_t index) { return index ^ (index >> 8) % 256; });
  time_scatters(on, "shuffled", [=] __device__(int64_t index) { return order[index]; });
  time_scatters(on, "to 1,000 places", [=] __device__(int64_t index) { return order[index] % 1000; }, 1000);
}

void time_conditional_calls(arrays& on, bool wants_all) {
  const std::string stencil = wants_all ? ", all of the stencil set" : ", a random half of it set";
  lf::tabulate(gpu, on.stencil, count, [=] __device__(int64_t index) { return wants_all || coin(index); });
  const auto is_right =
      on.writes([=] __device__(int64_t index) { return wants_all || coin(index) ? index : -1; });
  const auto same = [] __device__(int item) { return item; };
  on.row(
      "transform_if" + stencil, 9, [&] { lf::transform_if(gpu, on.in, on.stencil, on.out, count, same); },
      is_right);
  on.row(
      "gather_if" + stencil, 13, [&] { lf::gather_if(gpu, on.in, on.indices, on.stencil, on.out, count); },
      is_right);
  on.row(
      "scatter_if" + stencil, 13, [&] { lf::scatter_if(gpu, on.indices, on.in, on.stencil, on.out, count); },
      is_right);
}

void time_questions(arrays& on) {
  const auto find = [&](const char* name, int bytes, int64_t first) {
    const auto is_hit = [=] __device__(int item) { return item >= first; };
    on.row(name, bytes, [&] { lf::find_if(gpu, on.in, on.answer, count, is_hit); }, on.answers(first));
  };
  find("find_if, no hit", 4, count);
  find("find_if, hits from the middle", 0, count / 2);
  find("find_if, hits from a hundredth", 0, count / 100);
  find("find_if, hits from the start", 0, 0);

  const auto is_natural = [] __device__(int item) { return item >= 0; };
  on.row("all_of", 4, [&] { lf::all_of(gpu, on.in, on.answer, count, is_natural); }, on.answers(1));
  on.row("count_if", 4, [&] { lf::count_if(gpu, on.in, on.answer, count, is_natural); }, on.answers(count));
  on.row("equal", 8, [&] { lf::equal(gpu, on.in, on.indices, on.answer, count); }, on.answers(1));
  on.row("is_sorted", 4, [&] { lf::is_sorted(gpu, on.in, on.answer, count); }, on.answers(1));

  // Every byte of the output is 0xFF.
  const std::span bytes(reinterpret_cast<const uint8_t*>(on.out.data().get()), 4 * count);
  on.row("all_of, of bytes", 4, [&] { lf::all_of(gpu, bytes, on.answer, bytes.size()); }, on.answers(1));
  on.row(
      "count_if, of bytes", 4, [&] { lf::count_if(gpu, bytes, on.answer, bytes.size()); },
      on.answers(4 * count));

  int sum = 0;
  on.row(
      "reduce of 1,000 items, returned", 0, [&] { sum = lf::reduce(gpu, on.in, lf::returned<int>, 1000); },
      [&] { return sum == 499'500; });
}

void time_extrema(arrays& on) {
  const lf::discard_iterator nowhere;
  int* const out = on.out.data().get();
  on.row(
      "min_max", 4, [&] { lf::min_max(gpu, on.in, out, out + 1, count); },
      on.writes([] __device__(int64_t index) { return index * (count - 1); }, 2));

  // As floats these integers keep their order.
  const std::span reals(reinterpret_cast<const float*>(on.in.data().get()), count);
  float* const ends = reinterpret_cast<float*>(out);
  on.row(
      "min_max, of floats", 4, [&] { lf::min_max(gpu, reals, ends, ends + 1, count); },
      on.writes([] __device__(int64_t index) { return index * (count - 1); }, 2));
  on.row("is_sorted, of floats", 4, [&] { lf::is_sorted(gpu, reals, on.answer, count); }, on.answers(1));

  const auto by_magnitude = [] __device__(int a, int b) { return abs(a) < abs(b); };
  on.row(
      "arg_max, under an order", 4, [&] { lf::arg_max(gpu, on.in, nowhere, on.answer, count, by_magnitude); },
      on.answers(count - 1));
  on.row(
      "segmented_arg_max, rows of 1,024", 4,
      [&] { lf::segmented_arg_max(gpu, on.in, lf::fixed_segments(1024), nowhere, on.out, count); },
      on.writes([] __device__(int64_t) { return 1023; }, count / 1024));
}

}  // namespace

int main(int argc, char** argv) try {
  bench::table rows(argc, argv);
  arrays on(rows);
  time_copies(on);
  time_scatters(on);
  time_conditional_calls(on, true);
  time_conditional_calls(on, false);
  time_questions(on);
  time_extrema(on);
  return rows.exit_status();
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return EXIT_FAILURE;
}
