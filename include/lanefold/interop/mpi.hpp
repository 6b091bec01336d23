// Scan and reduce over a sequence that is spread across the ranks of an MPI communicator. See docs/mpi.md.
#pragma once

#include <cstddef>

#include <lanefold/interop/mpi/backend.hpp>
#include <lanefold/interop/mpi/fold.hpp>

namespace lanefold {

// Every rank makes the same call on its own `count` items, which follow those of all lower ranks. The init
// is rank 0's, and every rank gets the same total.

template <class Local, class In, class Out, class Count, class Op = plus, class Init = no_init_t,
          class... Options>
void inclusive_scan(mpi_backend<Local> backend, In in, Out out, Count count, Op op = {}, Init init = Init(),
                    Options... options) {
  detail::fold_across<detail::fold_kind::inclusive_scan>(backend, in, out, count, op, init, options...);
}

template <class Local, class In, class Out, class Count, class Op = plus, class Init = no_init_t,
          class... Options>
void exclusive_scan(mpi_backend<Local> backend, In in, Out out, Count count, Op op = {}, Init init = Init(),
                    Options... options) {
  detail::fold_across<detail::fold_kind::exclusive_scan>(backend, in, out, count, op, init, options...);
}

template <class Local, class In, class Out, class Count, class Op = plus, class Init = no_init_t,
          class... Options>
void reduce(mpi_backend<Local> backend, In in, Out out, Count count, Op op = {}, Init init = Init(),
            Options... options) {
  detail::fold_across<detail::fold_kind::reduce>(backend, in, out, count, op, init, options...);
}

// What this rank needs. No other rank takes part.
template <class Local, class Calls>
std::size_t scratch_bytes(mpi_backend<Local> backend, Calls calls) {
  return lanefold::scratch_bytes(backend.local(),
                                 [&](auto query) { calls(mpi_backend(backend.communicator(), query)); });
}

}  // namespace lanefold
