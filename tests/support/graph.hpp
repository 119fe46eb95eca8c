// A CUDA graph that is made by capturing some calls.
#pragma once

#include "testing.hpp"

#include <reckon/stream.hpp>

namespace testing {

class graph {
public:
  /// Captures `work` in CUDA's strictest mode. Only the executable is kept, by default that of a
  /// clone, so the executable alone must keep the scratch alive.
  template <class Work>
  graph(const reckon::stream& stream, const Work& work, bool clone = true) {
    cudaGraph_t captured = nullptr;
    REQUIRE(cudaStreamBeginCapture(stream.native(), cudaStreamCaptureModeGlobal) == cudaSuccess);
    work();
    REQUIRE(cudaStreamEndCapture(stream.native(), &captured) == cudaSuccess);
    if (clone) {
      cudaGraph_t original = captured;
      REQUIRE(cudaGraphClone(&captured, original) == cudaSuccess);
      cudaGraphDestroy(original);
    }
    REQUIRE(cudaGraphInstantiate(&executable_, captured) == cudaSuccess);
    cudaGraphDestroy(captured);
  }
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph() { cudaGraphExecDestroy(executable_); }

  void launch(const reckon::stream& stream) const {
    REQUIRE(cudaGraphLaunch(executable_, stream.native()) == cudaSuccess);
  }

private:
  cudaGraphExec_t executable_ = nullptr;
};

} // namespace testing
