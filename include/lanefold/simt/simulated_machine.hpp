// What kernel code asks of the simulator. It is an interface so that kernels compiled at run time need
// neither the simulator's source nor a standard header.
#pragma once

#include <lanefold/core/config.hpp>

namespace lanefold::detail {

// Every call speaks for the simulated thread that is running, and may switch to another.
class simulated_machine {
 public:
  virtual int thread_index() = 0;
  virtual int block_threads() = 0;
  virtual uint32 block_index() = 0;
  virtual uint8* shared_memory() = 0;

  virtual void sync_block() = 0;
  virtual void sync_warp() = 0;
  virtual uint32 shuffle(uint32 word, int source_lane) = 0;
  virtual uint32 ballot(bool vote) = 0;

  virtual uint64 atomic_load(const uint64* address) = 0;
  virtual void atomic_store(uint64* address, uint64 word) = 0;

  // Copies sixteen bytes, which arrive at any time up to this thread's next wait_for_copies.
  virtual void copy_async(void* shared, const void* global) = 0;
  virtual void wait_for_copies() = 0;

  // Called instead of an access that a GPU would fault on.
  virtual void report_misaligned(const void* address, int alignment) = 0;

  virtual bool has_teams() = 0;  // As the launch's schedule says.

 protected:
  ~simulated_machine() = default;
};

// A shared object that holds kernels may have a copy of its own, so each entry point sets it.
inline thread_local simulated_machine* current_machine = nullptr;

}  // namespace lanefold::detail
