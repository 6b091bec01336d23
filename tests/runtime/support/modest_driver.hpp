// A stand-in for the driver of a machine that tests seldom get: CUDA 12.9, and three cards with no memory
// pools. It runs no kernel. It keeps the driver's documented rules, and a record of what it was asked.
#pragma once

#include <utility>
#include <vector>

namespace lanefold::test {

struct driver_state {
  enum card : unsigned char { sm_120, sm_75, sm_72 };

  static constexpr int multiprocessors = 100;
  static constexpr int green_multiprocessors = 8;
  static constexpr int blocks_per_multiprocessor = 2;

  // The addresses of these are the handles of streams.
  char green_stream = 0;
  char capturing_stream = 0;

  card device = sm_120;               // That of every context.
  unsigned long long context_id = 1;  // Raising it makes the context again, at the same address.
  bool another_thread_captures = false;
  bool blocking_stream_captures = false;

  int libraries = 0;
  int allocations = 0;
  int launches = 0;
  std::vector<std::pair<void (*)(void*), void*>> held_by_graphs;

  void destroy_graphs() {
    for (const auto& [release, data] : std::exchange(held_by_graphs, {})) release(data);
  }
};

driver_state& modest_driver();

}  // namespace lanefold::test
