// Turns descriptions into the handles of the C ABI.
//
// A description holds a function that makes its handle afresh for each plan. So it belongs to no back end,
// cannot dangle, may be shared between threads, and each plan numbers just the slots that it uses.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <lanefold.h>
#include <lanefold/jit/binding.hpp>
#include <lanefold/jit/library.hpp>

namespace lanefold::jit::detail {

// C would see only the text before a NUL, and then compile something other than what was given.
inline const char* c_string(const std::string& text) {
  if (text.find('\0') == std::string::npos) return text.c_str();
  throw error(error_code::invalid, "source and names cannot hold a NUL byte; save UTF-16 text as UTF-8");
}

inline const char* c_string_or_null(const std::string& text) {
  return text.empty() ? nullptr : c_string(text);
}

inline std::vector<const char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size());
  std::transform(texts.begin(), texts.end(), pointers.begin(), c_string);
  return pointers;
}

// A struct of the C ABI with its size set, and every other member at its default.
template <class Struct>
Struct sized() noexcept {
  Struct made{};
  made.size = sizeof made;
  return made;
}

// A view of a target, as the C ABI takes it.
class c_target {
 public:
  explicit c_target(const target& where) : options_(c_strings(where.options)) {
    desc_.backend = static_cast<std::uint32_t>(where.backend);
    desc_.arch = c_string_or_null(where.arch);
    desc_.prelude = c_string_or_null(where.prelude);
    desc_.options = options_.data();
    desc_.option_count = options_.size();
    if (where.tiny_tiles) desc_.flags |= LF_TARGET_TINY_TILES;
    if (where.line_info) desc_.flags |= LF_TARGET_LINE_INFO;
    if (where.debug) desc_.flags |= LF_TARGET_DEBUG;
    if (where.count_allocations) desc_.flags |= LF_TARGET_COUNT_ALLOCATIONS;
    if (where.checked) desc_.flags |= LF_TARGET_CHECKED;
    desc_.seed = where.seed;
  }

  c_target(const c_target&) = delete;
  c_target& operator=(const c_target&) = delete;

  [[nodiscard]] const lf_target* get() const noexcept { return &desc_; }

 private:
  std::vector<const char*> options_;
  lf_target desc_ = sized<lf_target>();
};

// How to make an lf_type, an lf_code, an lf_op or an lf_iter.
template <class Handle>
class description {
 public:
  using maker = std::function<const Handle*(builder&)>;

  explicit description(maker steps) : maker_(std::make_shared<const maker>(std::move(steps))) {}

 private:
  friend class builder;
  std::shared_ptr<const maker> maker_;
};

// How to fill in a struct of the C ABI, or some of an algorithm's members.
template <class Struct>
class struct_description {
 public:
  using maker = std::function<void(builder&, Struct&)>;

  explicit struct_description(maker steps) : maker_(std::move(steps)) {}

 private:
  friend class builder;

  maker maker_;
};

class builder {
 public:
  explicit builder(const target& where) {
    lf_builder* created = nullptr;
    check(lf_builder_create(c_target(where).get(), &created));
    handle_.reset(created);
  }

  [[nodiscard]] lf_builder* get() const noexcept { return handle_.get(); }

  // Null on failure, which the C builder remembers and the build reports.
  template <class Handle>
  const Handle* make(const description<Handle>& described) {
    const auto& maker = described.maker_;
    if (!maker)
      throw error(error_code::invalid, "a type, code, op or iterator was used after it was moved from");
    if (!made_.contains(maker)) {
      // The library's limits on depth come only once the innermost part is made, which could exhaust the
      // stack.
      if (++depth_ > deepest)
        throw error(error_code::unsupported, "a description is nested above the limit of its depth");
      made_.emplace(maker, (*maker)(*this));
      --depth_;
    }
    return static_cast<const Handle*>(made_.at(maker));
  }

  template <class Description>
  auto make(const std::optional<Description>& described) {
    return described ? make(*described) : nullptr;
  }

  template <class Description>
  auto make(const std::vector<Description>& list) {
    std::vector<decltype(make(list.front()))> handles;
    handles.reserve(list.size());
    for (const Description& described : list) handles.push_back(make(described));
    return handles;
  }

  template <class Struct>
  void fill(const struct_description<Struct>& described, Struct& made) {
    described.maker_(*this, made);
  }

  // Slots are numbered in the order of their first use.
  lf_slot number(const shared_slot& slot) {
    const auto position = std::find(slots_.begin(), slots_.end(), slot) - slots_.begin();
    if (position == std::ssize(slots_)) slots_.push_back(slot);
    return static_cast<lf_slot>(position);
  }

  lf_slot number(const bindable& owner) { return number(owner.slot_); }

  [[nodiscard]] const std::vector<shared_slot>& slots() const noexcept { return slots_; }

  // For what the C ABI refers to but does not own. The plan holds it until it is destroyed.
  void* keep_for_plan(std::shared_ptr<void> object) { return kept_.emplace_back(std::move(object)).get(); }

  [[nodiscard]] const std::vector<std::shared_ptr<void>>& kept() const noexcept { return kept_; }

 private:
  static constexpr int deepest = 256;  // More than the limits for iterators, ops, code and types add up to.

  int depth_ = 0;
  std::unique_ptr<lf_builder, void (*)(lf_builder*)> handle_{nullptr, lf_builder_destroy};
  std::map<std::shared_ptr<const void>, const void*> made_;
  std::vector<shared_slot> slots_;
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace lanefold::jit::detail
