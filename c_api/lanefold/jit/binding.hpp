// Slots and bindings: a description leaves a slot open, and each call binds memory or a value to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include <lanefold.h>
#include <lanefold/core/integer_argument.hpp>

namespace lanefold::jit {

namespace detail {

using lanefold::detail::integer_argument;

class builder;

// Makes the type of a slot's value, or of its buffer's items.
using type_maker = std::function<const lf_type*(builder&)>;

// A slot is known by its address, so descriptions need no shared numbering.
struct slot {
  const char* role;      // For messages: "a buffer".
  bool is_size = false;  // A call's scratch may depend on it.
  std::uint32_t kind = LF_SLOT_VALUE;
  type_maker held{};  // Empty for a number of items or of bits.
};

using shared_slot = std::shared_ptr<const slot>;

}  // namespace detail

// One argument of a compute call. Like a span, it refers to bytes that it does not own.
class binding {
 public:
  binding() = default;  // For no slot.
  binding(const detail::slot* slot, lf_arg arg) noexcept : slot_(slot), arg_(arg) {}

 private:
  friend class plan;

  const detail::slot* slot_ = nullptr;
  lf_arg arg_{};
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
  explicit bindable(detail::slot described)
      : slot_(std::make_shared<const detail::slot>(std::move(described))) {}

  [[nodiscard]] const detail::shared_slot& slot() const noexcept { return slot_; }

 private:
  friend class plan;
  friend class detail::builder;
  detail::shared_slot slot_;
};

namespace detail {

// One whose slot takes one value.
template <class Value>
class bindable_value : public bindable {
 public:
  [[nodiscard]] value_binding<Value> bind(const Value& value) const { return {slot().get(), value}; }

 protected:
  bindable_value(const char* role, type_maker held) : bindable({.role = role, .held = std::move(held)}) {}
};

// One whose slot takes a number of items or of bits.
class bindable_count : public bindable {
 public:
  [[nodiscard]] value_binding<std::int64_t> bind(integer_argument count) const {
    return {slot().get(), count};
  }

 protected:
  explicit bindable_count(const char* role, bool is_size = false)
      : bindable({.role = role, .is_size = is_size}) {}
};

}  // namespace detail

// A number of segments, bins or sorted items, a length, a width or a bit, which each call binds.
class size : public detail::bindable_count {
 public:
  size() : bindable_count("a size", true) {}
};

}  // namespace lanefold::jit
