// What the sorts have in common on the host. They work on two copies of the keys, each beside its value.
#pragma once

#include <lanefold/algorithms/framework/host_buffer.hpp>
#include <lanefold/algorithms/framework/host_call.hpp>
#include <lanefold/algorithms/sort/sort_job.hpp>

namespace lanefold::detail {

template <class Keys, class Values>
struct sort_entry {
  typename Keys::item key;
  typename Values::item value;
};

template <class Keys>
struct sort_entry<Keys, no_values> {
  typename Keys::item key;
};

// sort(entries, alternate) gives the buffer in which it has left the sorted entries.
template <class Keys, class Values, class Sort>
void sort_entries(const Keys& keys, const Values& values, const host_call& call, const Sort& sort) {
  using entry = sort_entry<Keys, Values>;
  const host_buffer<entry> entries(call.count);
  const host_buffer<entry> alternate(call.count);
  const auto for_each_index = [&](const host_call& pass, const auto& visit) {
    for_each_block(pass, small_host_block_items(sizeof(entry)), block_order::any,
                   [&](const host_block& block, turnstile&) {
                     for (int64 index = block.first; index < block.end; ++index) visit(index);
                   });
  };

  for_each_index(call, [&](int64 index) {
    entries.data()[index].key = access::read(keys.in, index);
    if constexpr (has_values<Values>) entries.data()[index].value = access::read(values.in, index);
  });
  const entry* const sorted = sort(entries.data(), alternate.data());
  // Stopped halfway, a sort in place would lose items.
  for_each_index(call.to_the_end(), [&](int64 index) {
    access::write(keys.out, index, sorted[index].key);
    if constexpr (has_values<Values>) access::write(values.out, index, sorted[index].value);
  });
}

template <class T>
void exchange_buffers(T*& from, T*& to) {
  T* const written = to;
  to = from;
  from = written;
}

}  // namespace lanefold::detail
