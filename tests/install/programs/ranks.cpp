#include <cstdlib>

#include <lanefold/interop/mpi.hpp>

namespace {

bool counts_the_ranks() {
  const lanefold::mpi_backend ranks(MPI_COMM_WORLD, lanefold::host_backend{});
  const int one = 1;
  int sum = 0;
  lanefold::reduce(ranks, &one, &sum, 1);

  int rank_count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  return sum == rank_count;
}

}  // namespace

int main() {
  MPI_Init(nullptr, nullptr);
  const bool is_right = counts_the_ranks();
  MPI_Finalize();
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
