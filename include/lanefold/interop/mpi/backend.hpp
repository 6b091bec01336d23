#pragma once

#include <mpi.h>

namespace lanefold {

// The ranks of a communicator, which it does not own, and the back end on which this rank works. Calls
// return when every rank's work is done.
template <class Local>
class mpi_backend {
 public:
  mpi_backend(MPI_Comm communicator, const Local& local) : communicator_(communicator), local_(local) {}

  [[nodiscard]] MPI_Comm communicator() const { return communicator_; }
  [[nodiscard]] const Local& local() const { return local_; }

 private:
  MPI_Comm communicator_;
  Local local_;
};

}  // namespace lanefold
