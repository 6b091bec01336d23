// Temporary memory that takes a call's results, so that its functions see the old items of the output.
#pragma once

#include <lanefold/backends/footprint.hpp>
#include <lanefold/backends/stream_scratch.hpp>

namespace lanefold::detail {

// It is laid out as the memory that it stands in for, so iterators need only another origin. Beyond what
// stream_memory asks, `Stream` has these, in stream order:
//   void copy(void* to, const void* from, uint64 bytes);
//   void copy_rows(void* to, const void* from, uint64 bytes, uint64 rows, uint64 pitch);
template <class Stream>
class stand_in {
 public:
  // Addresses keep their remainder by `alignment`, which is a power of two.
  stand_in(const Stream& stream, const footprint& original, uint64 alignment)
      : stream_(stream), memory_(stream, original.end() - original.begin + alignment) {
    const uint64 start = address_of(memory_.data());
    shift_ = start + (original.begin - start) % alignment - original.begin;
  }

  [[nodiscard]] void* place_of(uint64 original) const { return reinterpret_cast<void*>(original + shift_); }

  void copy_in(const footprint& items) const {
    copy(place_of(items.begin), reinterpret_cast<void*>(items.begin), items);
  }

  void copy_back(const footprint& items) const {
    copy(reinterpret_cast<void*>(items.begin), place_of(items.begin), items);
  }

 private:
  static constexpr uint64 max_cuda_pitch = 0x7fff'ffff;

  // The gaps between the runs are left alone, since other work may be writing there.
  void copy(void* to, const void* from, const footprint& items) const {
    if (items.run_bytes == 0) return;
    if (items.runs > 1 && items.step <= max_cuda_pitch)
      return stream_.copy_rows(to, from, items.run_bytes, items.runs, items.step);
    for (uint64 run = 0; run < items.runs; ++run) {
      const uint64 offset = run * items.step;
      stream_.copy(static_cast<uint8*>(to) + offset, static_cast<const uint8*>(from) + offset,
                   items.run_bytes);
    }
  }

  const Stream& stream_;
  stream_memory<Stream> memory_;
  uint64 shift_;
};

}  // namespace lanefold::detail
