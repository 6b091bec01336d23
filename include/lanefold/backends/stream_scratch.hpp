// Scratch for launches on CUDA streams, over either of CUDA's APIs.
//
// A launch needs scratch in which no word bears its tag. Allocating and clearing it would cost more than
// a small launch does, so a stream keeps a buffer and each launch takes a new tag.
#pragma once

#include <lanefold/core/standard_library.hpp>

#include <lanefold/algorithms/framework/check/finding.hpp>
#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/backends/allocator.hpp>

namespace lanefold::detail {

// Without a memory pool, an allocation cannot become part of a graph.
[[noreturn]] inline void refuse_capture_without_pools() {
  throw_error(error_code::unsupported,
              {"this device has no memory pools, so a call that a graph captures must be given scratch"});
}

// `Stream` is a stream on the current device. Its functions throw on failure, except `release`:
//   allocator memory();              the caller's
//   handle();                        for that allocator
//   bool is_capturing();
//   uint64 id();                     these two are unique for the life of the process
//   uint64 context_id();
//   void* allocate(uint64 bytes);    these three in stream order
//   void clear(void*, uint64 bytes);
//   void release(void*);
//   void read(void* to, const void* from, uint64 bytes);    waits for the stream
//
// This is memory for work that is enqueued while it lives. A graph must own its memory, since an allocator
// would lend it out again between replays.
template <class Stream>
class stream_memory {
 public:
  stream_memory(const Stream& stream, uint64 bytes)
      : stream_(stream),
        lent_(stream.memory(), is_given(stream.memory()) && !stream.is_capturing() ? bytes : 0,
              stream.handle()),
        own_(bytes > 0 && lent_.data() == nullptr ? stream.allocate(bytes) : nullptr) {}
  stream_memory(const stream_memory&) = delete;
  stream_memory& operator=(const stream_memory&) = delete;
  ~stream_memory() {
    if (own_ != nullptr) stream_.release(own_);
  }

  [[nodiscard]] void* data() const { return own_ != nullptr ? own_ : lent_.data(); }

 private:
  const Stream& stream_;
  allocation lent_;
  void* own_;
};

template <class Stream>
class stream_scratch {
 public:
  // Calls enqueue(tiling) for each step, with the records and the tag filled in. `given` is aligned
  // scratch, or null.
  template <class Enqueue>
  static void launch(const Stream& stream, const schedule& plan, void* given, const Enqueue& enqueue) {
    const auto enqueue_with = [&](void* records, uint32 tag) {
      for (int step = 0; step < plan.steps; ++step) enqueue(plan.tiles_of_launch(step, records, tag));
    };
    if (plan.scratch_bytes == 0) return enqueue_with(nullptr, first_tag);

    // A graph may be replayed anywhere and always with the same tag, so it cannot use a kept buffer.
    const bool fits_kept = !plan.has_plain_scratch && plan.scratch_bytes <= kept_bytes;
    if (given == nullptr && !is_given(stream.memory()) && fits_kept && !stream.is_capturing()) {
      if (kept_buffer* kept = find_kept(stream)) {
        const std::lock_guard lock(kept->mutex);
        const uint32 tag = kept->next_tag(stream);
        return enqueue_with(kept->records, tag);
      }
    }

    const stream_memory owned(stream, given == nullptr ? plan.scratch_bytes : 0);
    void* records = given != nullptr ? given : owned.data();
    if (!plan.has_plain_scratch) stream.clear(records, plan.scratch_bytes);
    enqueue_with(records, first_tag);
  }

  // Calls launch_check(scratch), and waits for what it finds.
  template <class Launch>
  static finding inspect(const Stream& stream, const Launch& launch_check) {
    if (stream.is_capturing()) {
      throw_error(error_code::unsupported,
                  {"a checked call waits for its stream, so no graph can capture it"});
    }
    const stream_memory owned(stream, sizeof(check_memory));
    stream.clear(owned.data(), sizeof(check_memory));  // Its padding is read back too.
    launch_check(owned.data());
    check_memory found{};
    stream.read(&found, owned.data(), sizeof found);
    return found.first;
  }

  // Calls launch_job(verdict), and waits for the fault that its kernels leave there, if any.
  template <class Launch>
  static fault wait_for_verdict(const Stream& stream, const Launch& launch_job) {
    const stream_memory owned(stream, sizeof(fault));
    stream.clear(owned.data(), sizeof(fault));
    launch_job(static_cast<fault*>(owned.data()));
    fault found;
    stream.read(&found, owned.data(), sizeof found);
    return found;
  }

 private:
  static constexpr uint32 first_tag = 1;
  static constexpr uint64 kept_bytes = 4 << 20;
  // Nothing reports a stream's end, so buffers are never freed. Later streams allocate on every call.
  static constexpr int max_kept_buffers = 32;

  struct kept_buffer {
    std::mutex mutex;  // Threads may share a stream.
    uint64 stream_id = 0;
    uint64 context_id = 0;
    void* records = nullptr;
    uint32 tag = 0;

    uint32 next_tag(const Stream& stream) {
      if (records == nullptr) records = stream.allocate(kept_bytes);
      if (tag == 0) stream.clear(records, kept_bytes);  // It is new, or the tags have run out.
      const uint32 taken = tag + 1;
      tag = taken == ~uint32{0} ? 0 : taken;
      return taken;
    }
  };

  // A default stream is another one in each context, and a context may take its memory with it.
  static kept_buffer* find_kept(const Stream& stream) {
    static std::mutex mutex;
    static kept_buffer buffers[max_kept_buffers];
    static int used = 0;

    const uint64 stream_id = stream.id();
    const uint64 context_id = stream.context_id();
    const std::lock_guard lock(mutex);
    for (int index = 0; index < used; ++index) {
      kept_buffer& kept = buffers[index];
      if (kept.stream_id == stream_id && kept.context_id == context_id) return &kept;
    }
    if (used == max_kept_buffers) return nullptr;
    buffers[used].stream_id = stream_id;
    buffers[used].context_id = context_id;
    return &buffers[used++];
  }
};

}  // namespace lanefold::detail
