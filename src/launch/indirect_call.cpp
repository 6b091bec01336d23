#include "launch/indirect_call.hpp"

#include <algorithm>

namespace lanefold::runtime {
namespace {

// A layout needs its copy even if the caller has vouched for it.
detail::footprint bytes_of(detail::buffer_use use) {
  use.is_vouched_for = false;
  return use.bytes();
}

}  // namespace

moving_slots::moving_slots(const bound_call& bound, const detail::buffer_use& output) {
  const auto must_follow = [&](const detail::buffer_use& use) {
    const bool moves_already = std::ranges::count(slots_, bound.slot_of(use)) > 0;
    return use.is_written() && !moves_already && detail::meet(bytes_of(use), span());
  };
  const std::span<const detail::buffer_use> buffers = bound.buffers();
  add(bound, bound.slot_of(output));
  while (true) {
    const auto next = std::ranges::find_if(buffers, must_follow);
    if (next == buffers.end()) return;
    add(bound, bound.slot_of(*next));
  }
}

void moving_slots::add(const bound_call& bound, slot_index slot) {
  slots_.push_back(slot);
  for (const detail::buffer_use& use : bound.buffers()) {
    const detail::footprint items = bytes_of(use);
    if (bound.slot_of(use) != slot || items.run_bytes == 0) continue;
    used_.push_back(items);
    if (use.is_written()) written_.push_back(items);
    begin_ = std::min<std::uint64_t>(begin_, items.begin);
    end_ = std::max<std::uint64_t>(end_, items.end());
  }
}

}  // namespace lanefold::runtime
