// Memory that a back end can reach: on the GPU for cuda, else on the host. The only use of the CUDA runtime.
#pragma once

#include <cstddef>
#include <memory>

#include <lanefold/jit.hpp>

namespace csv {

namespace jit = lanefold::jit;

// Throws, naming what is missing, unless this program can use the back end.
void start_backend(jit::backend backend);

// Returns once the back end has done all the work given to it.
void wait_for(jit::backend backend);

class memory {
 public:
  memory(jit::backend backend, std::size_t bytes);

  template <class Item>
  [[nodiscard]] Item* as() const noexcept {
    return static_cast<Item*>(data_.get());
  }

  void write(const void* from, std::size_t bytes) const { copy(data_.get(), from, bytes); }
  void read(void* to, std::size_t bytes) const { copy(to, data_.get(), bytes); }

 private:
  void copy(void* to, const void* from, std::size_t bytes) const;

  jit::backend backend_;
  std::shared_ptr<void> data_;
};

}  // namespace csv
