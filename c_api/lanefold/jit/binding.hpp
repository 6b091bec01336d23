// Slots and bindings: a description leaves a slot open, and each call binds memory or a value to it.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include <lanefold.h>

namespace lanefold::jit {

namespace detail {

// A slot is known by its address, so descriptions need no shared numbering.
struct slot {
  const char* role;  // For messages: "a buffer".
};

using shared_slot = std::shared_ptr<const slot>;

inline shared_slot make_slot(const char* role) { return std::make_shared<const slot>(slot{role}); }

}  // namespace detail

// One argument of a compute call. Like a span, it refers to bytes that it does not own.
struct binding {
  const detail::slot* slot;
  lf_arg arg;
};

// A binding that holds its value. It converts to a `binding` as a string does to a string_view.
template <class Value>
class value_binding {
  static_assert(std::is_trivially_copyable_v<Value>, "a bound value is passed as bytes");

 public:
  value_binding(const detail::slot* slot, const Value& value) : slot_(slot), value_(value) {}

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator binding() const noexcept { return {slot_, {std::addressof(value_), sizeof(Value)}}; }

 private:
  const detail::slot* slot_;
  Value value_;
};

// An iterator, op or parameter that has a slot. Its copies share that slot.
class bindable {
 public:
  // For a type that is known only at run time.
  [[nodiscard]] binding bind_bytes(const void* data, std::size_t bytes) const noexcept {
    return {slot_.get(), {data, bytes}};
  }

 protected:
  explicit bindable(const char* role) : slot_(detail::make_slot(role)) {}

  [[nodiscard]] const detail::shared_slot& slot() const noexcept { return slot_; }

 private:
  friend class plan;
  detail::shared_slot slot_;
};

// One whose slot takes one value.
template <class Value>
class bindable_value : public bindable {
 public:
  [[nodiscard]] value_binding<Value> bind(const Value& value) const { return {slot().get(), value}; }

 protected:
  using bindable::bindable;
};

}  // namespace lanefold::jit
