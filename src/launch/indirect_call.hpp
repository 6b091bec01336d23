// Lets a plan write to temporary memory, so that its ops see the old items of an output.
#pragma once

#include <cstdint>
#include <vector>

#include <lanefold/backends/stand_in.hpp>
#include <lanefold/core/callback.hpp>

#include "launch/bound_call.hpp"

namespace lanefold::runtime {

// The slots that move to temporary memory along with an output. Outputs that share its stretch of memory move
// too, as copying it back would otherwise undo their results.
class moving_slots {
 public:
  moving_slots(const bound_call& bound, const detail::buffer_use& output);

  [[nodiscard]] const std::vector<slot_index>& slots() const { return slots_; }
  // What the call reads or writes through them, and what it writes.
  [[nodiscard]] const std::vector<detail::footprint>& used() const { return used_; }
  [[nodiscard]] const std::vector<detail::footprint>& written() const { return written_; }
  // From the first of those bytes to the last.
  [[nodiscard]] detail::footprint span() const { return {begin_, end_ - begin_}; }

 private:
  void add(const bound_call& bound, slot_index slot);

  std::vector<slot_index> slots_;
  std::vector<detail::footprint> used_;
  std::vector<detail::footprint> written_;
  std::uint64_t begin_ = UINT64_MAX;
  std::uint64_t end_ = 0;
};

// `run` binds the call anew, and comes here again if more of its outputs are bordered.
template <class Stream>
void call_indirectly(const Stream& stream, const bound_call& bound, detail::callback<call> run) {
  call moved = bound.given();
  if (bound.bordered().scratch) moved.scratch = {};
  if (bound.bordered().output == nullptr) return run(moved);

  constexpr std::uint64_t largest_alignment = 4096;
  const moving_slots moving(bound, *bound.bordered().output);
  const detail::stand_in results(stream, moving.span(), largest_alignment);

  std::vector<argument> arguments(moved.argument_count);
  for (slot_index slot = 0; slot < arguments.size(); ++slot) arguments[slot] = moved.argument_in(slot);
  for (const slot_index slot : moving.slots())
    arguments[slot].data = results.place_of(detail::address_of(arguments[slot].data));
  moved.arguments = reinterpret_cast<const std::byte*>(arguments.data());

  for (const detail::footprint& items : moving.used()) results.copy_in(items);
  run(moved);
  for (const detail::footprint& items : moving.written()) results.copy_back(items);
}

}  // namespace lanefold::runtime
