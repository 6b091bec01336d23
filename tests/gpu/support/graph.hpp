// Captures calls in a CUDA graph.
#pragma once

#include <gtest/gtest.h>

#include "gpu/support/cuda_handles.hpp"

namespace lanefold::test {

using executable_graph = owner<cudaGraphExec_t, cudaGraphExecDestroy>;

// The strictest mode: any call that could wait for the device fails the capture.
template <class Calls>
executable_graph capture_graph(cudaStream_t stream, const Calls& calls) {
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_NO_THROW(calls());
  cudaGraph_t captured = nullptr;
  must(cudaStreamEndCapture(stream, &captured));
  const owner<cudaGraph_t, cudaGraphDestroy> graph(captured);

  cudaGraphExec_t executable = nullptr;
  must(cudaGraphInstantiate(&executable, graph.get()));
  return executable_graph(executable);
}

}  // namespace lanefold::test
