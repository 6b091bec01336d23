// The state of the simulated threads, warps and blocks that are in flight.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <vector>

#include <lanefold/backends/simulator/fiber.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail::simulation {

// Fills memory that a kernel must write before it reads. As a float it is a NaN, and as a bool it is invalid.
inline constexpr uint8 poison = 0xFF;

// Exactly the bytes asked for, so that AddressSanitizer sees an access past the end.
class aligned_bytes {
 public:
  aligned_bytes() = default;
  explicit aligned_bytes(std::size_t size)
      : data_(static_cast<uint8*>(::operator new(size, alignment))), size_(size) {}

  [[nodiscard]] std::span<uint8> bytes() const { return {data_.get(), size_}; }

 private:
  static constexpr std::align_val_t alignment{256};  // That of the most aligned item.

  struct release {
    void operator()(uint8* data) const { ::operator delete(data, alignment); }
  };

  std::unique_ptr<uint8, release> data_;
  std::size_t size_ = 0;
};

enum class activity { running, at_block_barrier, at_warp_barrier, at_shuffle, at_ballot, spinning, returned };

inline const char* describe(activity what) {
  switch (what) {
    case activity::running:
      return "is running";
    case activity::at_block_barrier:
      return "waits at a block barrier";
    case activity::at_warp_barrier:
      return "waits at a warp barrier";
    case activity::at_shuffle:
      return "waits at a shuffle";
    case activity::at_ballot:
      return "waits at a ballot";
    case activity::spinning:
      return "spins on an atomic load";
    case activity::returned:
      break;
  }
  return "has returned";
}

struct block_state;
struct warp_state;

struct pending_copy {
  void* shared;
  const void* global;
};

struct thread_state {
  fiber* runs_on = nullptr;
  block_state* block = nullptr;
  warp_state* warp = nullptr;
  int index = 0;
  activity doing = activity::running;
  int fruitless_loads = 0;  // Atomic loads since the machine's store count was last seen to change.
  uint64 stores_seen = 0;
  std::vector<pending_copy> copies;

  [[nodiscard]] int lane() const { return index % warp_lanes; }
};

using lane_words = std::array<uint32, warp_lanes>;

struct warp_state {
  std::span<thread_state> lanes;
  std::vector<thread_state*> ready;    // Lanes that can take a turn.
  std::vector<thread_state*> arrived;  // Lanes that wait for the others at a warp operation.
  // A fast lane may offer its next word before a slow one has read the last, so operations alternate.
  std::array<lane_words, 2> words{};
  uint32 operations_done = 0;
};

// A place for one block. When the block ends, the next block of the launch takes it over.
struct block_state {
  uint32 index = 0;
  std::vector<thread_state> threads;
  std::vector<warp_state> warps;
  aligned_bytes shared;
  std::size_t at_barrier = 0;
  std::size_t returned = 0;
};

inline std::string name_of(const thread_state& thread) {
  return "block " + std::to_string(thread.block->index) + ", thread " + std::to_string(thread.index);
}

}  // namespace lanefold::detail::simulation
