// What an algorithm needs on the host: its count, and threads. The threads come through an interface, so
// that code compiled at run time needs neither OpenMP nor a standard header.
#pragma once

#include <lanefold/algorithms/framework/check/finding.hpp>
#include <lanefold/algorithms/framework/host_heap.hpp>
#include <lanefold/core/integers.hpp>

namespace lanefold::detail {

// Lets blocks take turns in index order.
class turnstile {
 public:
  // Returns once all earlier blocks have passed; false if one of them failed instead.
  virtual bool wait(int64 block) = 0;
  virtual void pass(int64 block) = 0;

 protected:
  ~turnstile() = default;
};

enum class block_order {
  any,      // Each thread takes a range of blocks, the same on every call, which keeps its cache warm.
  in_turn,  // Blocks start in index order, so that they can wait for one another.
};

struct block_task {
  block_order order;
  const void* context;
  void (*run)(const void* context, int64 block, turnstile& turns);
  bool may_stop = true;  // The caller may interrupt the task between blocks.
};

// Runs a task once for each block, and rethrows what a block throws.
using host_team = void (*)(int64 block_count, block_task task);

struct host_call {
  int64 count;
  host_team team;
  finding* found = nullptr;  // If set, compiled code runs its checks instead of its job.
  bool may_stop = true;
  const host_heap* heap = nullptr;  // Compiled code makes it its own `current_heap`.

  [[nodiscard]] host_call with_count(int64 other) const { return {other, team}; }
  [[nodiscard]] host_call to_the_end() const { return {count, team, nullptr, false}; }
};

struct host_block {
  int64 index;
  int64 first;
  int64 end;
};

// A block stays in a core's cache between two passes. Its size never depends on the number of threads,
// and so neither does any result.
constexpr int64 host_block_items(int item_bytes) { return (128 << 10) / larger(item_bytes, 4); }

// Blocks that need no turns are cheap, and smaller ones share out more evenly.
constexpr int64 small_host_block_items(int item_bytes) { return host_block_items(item_bytes) / 4; }

// Calls body(host_block, turnstile&) for each block of the call's items.
template <class Body>
void for_each_block(const host_call& call, int64 block_items, block_order order, const Body& body) {
  const auto run_block = [&](int64 index, turnstile& turns) {
    const int64 first = index * block_items;
    body(host_block{index, first, first + smaller(block_items, call.count - first)}, turns);
  };
  const auto run = [](const void* context, int64 index, turnstile& turns) {
    (*static_cast<decltype(&run_block)>(context))(index, turns);
  };
  call.team(divide_up(call.count, block_items), block_task{order, &run_block, run, call.may_stop});
}

}  // namespace lanefold::detail
