// Moves the processor from one stack to another.
//
// A simulated thread switches at every shuffle, and swapcontext spends a system call on the signal mask each
// time. So it serves only where there is no assembly, or where LANEFOLD_SIMULATOR_UCONTEXT asks for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#if defined(__x86_64__) && !defined(LANEFOLD_SIMULATOR_UCONTEXT)

namespace lanefold::detail::simulation {

class saved_registers {
 public:
  // The first switch to these registers calls entry(argument), which must not return.
  void prepare(std::span<std::byte> stack, void (*entry)(void*), void* argument) {
    auto* frame = reinterpret_cast<first_frame*>(stack.data() + stack.size()) - 1;
    *frame = {.callee_saved = {}, .entry = entry, .return_address = nullptr};
    stack_pointer_ = frame;
    argument_ = argument;
  }

  void switch_to(saved_registers& next) {
    switch_stack(&stack_pointer_, next.stack_pointer_, next.argument_);
  }

 private:
  // What switch_stack expects to find. The null return address ends a debugger's backtrace.
  struct first_frame {
    void* callee_saved[6];
    void (*entry)(void*);
    void* return_address;
  };

  // The attributes keep instrumentation, which would need a frame, out of a function that has none.
  [[gnu::naked, gnu::no_instrument_function, gnu::no_profile_instrument_function]]
  __attribute__((no_stack_protector, no_sanitize("address", "thread", "undefined"))) static void switch_stack(
      void** /*save_to*/, void* /*resume_from*/, void* /*argument*/) {
    asm("pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15\n"
        "movq %rsp, (%rdi)\n"
        "movq %rsi, %rsp\n"
        "popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp\n"
        "movq %rdx, %rdi\n"
        "ret");
  }

  void* stack_pointer_ = nullptr;
  void* argument_ = nullptr;
};

}  // namespace lanefold::detail::simulation

#else

#include <ucontext.h>

namespace lanefold::detail::simulation {

class saved_registers {
 public:
  void prepare(std::span<std::byte> stack, void (*entry)(void*), void* argument) {
    entry_ = entry;
    argument_ = argument;
    getcontext(&context_);
    context_.uc_stack.ss_sp = stack.data();
    context_.uc_stack.ss_size = stack.size();
    context_.uc_link = nullptr;
    const auto self = reinterpret_cast<std::uintptr_t>(this);
    makecontext(&context_, reinterpret_cast<void (*)()>(&enter), 2, static_cast<unsigned>(self >> 32),
                static_cast<unsigned>(self));
  }

  void switch_to(saved_registers& next) { swapcontext(&context_, &next.context_); }

 private:
  // makecontext passes only ints.
  static void enter(unsigned high, unsigned low) {
    auto* self = reinterpret_cast<saved_registers*>(std::uintptr_t{high} << 32 | low);
    self->entry_(self->argument_);
  }

  ucontext_t context_{};
  void (*entry_)(void*) = nullptr;
  void* argument_ = nullptr;
};

}  // namespace lanefold::detail::simulation

#endif
