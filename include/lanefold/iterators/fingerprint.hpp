// Tells whether two iterators give the same indices, without reading any. Only the host's checks for overlap
// ask, so kernels get none of it.
#pragma once

#include <lanefold/iterators/access.hpp>

namespace lanefold::detail {

#if defined(LANEFOLD_JIT) || defined(__CUDA_ARCH__)

template <class State, class Visitor>
LANEFOLD_HOST_DEVICE void visit_state(const State&, const Visitor&) {}

template <class Iterator>
LANEFOLD_HOST_DEVICE uint64 fingerprint_of(const Iterator&) {
  return 0;
}

#else

// Its address stands for the type.
template <class T>
inline constexpr char type_mark = 0;

// Shows a generator's start or an adaptor's function to a visitor that takes states, as a leaf of no memory.
LANEFOLD_CALLS_USER_CODE
template <class State, class Visitor>
LANEFOLD_HOST_DEVICE void visit_state([[maybe_unused]] const State& state,
                                      [[maybe_unused]] const Visitor& visit) {
  if constexpr (takes_states<Visitor>) {
    leaf held{&type_mark<State>, 1, 1};
    // Copies of one object may differ in their padding, so only its type counts where it may have some.
    if constexpr (std::has_unique_object_representations_v<State> || is_one_of<State, float, double>) {
      const auto* bytes = reinterpret_cast<const uint8*>(&state);
      for (uint64 place = 0; place < sizeof state; ++place) held.route = mixed(held.route, bytes[place]);
    }
    visit(held);
  }
}

struct fingerprinter {
  uint64& hash;

  LANEFOLD_HOST_DEVICE void operator()(const leaf& part) const {
    hash = mixed(mixed(hash, part.first_address()), part.step);
    hash = mixed(mixed(hash, part.route), static_cast<uint64>(part.item_bytes));
  }
};

template <>
inline constexpr bool takes_states<fingerprinter> = true;

template <class Iterator>
LANEFOLD_HOST_DEVICE uint64 fingerprint_of(const Iterator& iterator) {
  uint64 hash = 0;
  access::for_each_leaf(iterator, fingerprinter{hash});
  return hash;
}

#endif

}  // namespace lanefold::detail
