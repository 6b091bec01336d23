// What an algorithm takes. Its checks, messages, saved record and build calls all follow from this.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string_view>
#include <vector>

#include <lanefold/backends/operand_role.hpp>

namespace lanefold::runtime {

using detail::operand_role;

// The values are those of the C ABI.
enum class member_kind : std::uint8_t { input = 1, inputs, output, op, type, slot, flag };

// How many items of an operand a call uses.
enum class item_use : std::uint8_t {
  count,
  one,
  two,
  any,
  up_to_count,  // As many as it has.
  // These follow from the call's sizes.
  extent,
  width,
  borders,
  segments_of_length,
  columns_of_segments,
  columns_of_lengths,
};

// What an input's items must be.
enum class item_domain : std::uint8_t { anything, integers, real_numbers, truths };

// The member of detail::call_sizes through which a schedule sees a slot.
enum class schedule_size : std::uint8_t { none, extent, width };

struct member {
  std::string_view name;  // A literal. It is in lanefold.h and in saved plans, so it is fixed once released.
  member_kind kind;
  const char* subject;  // What messages call it.
  bool is_required = true;
  std::string_view partner{};  // If set, this member is given exactly when that one is.
  bool is_of_segments = false;

  operand_role role = operand_role::input;
  item_use uses = item_use::count;
  item_domain domain = item_domain::anything;
  std::string_view source{};  // The input whose items an output takes.
  bool holds_counts = false;
  bool must_not_narrow = false;

  std::array<std::string_view, 2> arguments{};  // The inputs whose items a predicate takes.
  std::string_view default_op{};
  bool must_be_associative = false;
  int flag_bit = 0;  // In a C struct each flag takes the next bit, from this one on.
  bool is_order = false;

  schedule_size size = schedule_size::none;

  [[nodiscard]] member optional() const { return changed(&member::is_required, false); }
  [[nodiscard]] member with(std::string_view other) const {
    return optional().changed(&member::partner, other);
  }
  [[nodiscard]] member called(const char* text) const { return changed(&member::subject, text); }
  [[nodiscard]] member of(item_domain items) const { return changed(&member::domain, items); }
  [[nodiscard]] member like(std::string_view input) const { return changed(&member::source, input); }
  [[nodiscard]] member never_narrowed() const { return changed(&member::must_not_narrow, true); }
  [[nodiscard]] member at_bit(int bit) const { return changed(&member::flag_bit, bit); }
  [[nodiscard]] member associative() const { return changed(&member::must_be_associative, true); }
  [[nodiscard]] member of_segments() const { return optional().changed(&member::is_of_segments, true); }

  [[nodiscard]] member or_else(std::string_view built_in) const {
    return optional().changed(&member::default_op, built_in);
  }

 private:
  template <class Value>
  [[nodiscard]] member changed(Value member::* place, Value value) const {
    member copy = *this;
    copy.*place = value;
    return copy;
  }
};

// The words in which signatures are written.
namespace declare {

member input(std::string_view name, operand_role role = operand_role::input, item_use uses = item_use::count);
member inputs(std::string_view name);
member output(std::string_view name, operand_role role = operand_role::output,
              item_use uses = item_use::count);
// Counts and indices are 64-bit integers until they are stored.
member count_output(std::string_view name, operand_role role = operand_role::result_count,
                    item_use uses = item_use::one);
member future_count();
member function(std::string_view name);
member predicate(std::string_view name, const char* subject, std::string_view first,
                 std::string_view second = {});
// The "less" of a sort or a search.
member order(const char* subject, std::string_view first, std::string_view second);
member item_type(std::string_view name, const char* subject);
member slot(std::string_view name, const char* subject, schedule_size size = schedule_size::none);
member flag(std::string_view name, const char* subject);

// One member, or several that algorithms have in common.
struct members : std::vector<member> {
  using vector::vector;
  members(const member& one) : vector{one} {}  // NOLINT(google-explicit-constructor)
};

}  // namespace declare

struct job_source;

using job_writer = void (*)(job_source&);

struct signature {
  // Throws `unsupported` for a name that this release does not know.
  [[nodiscard]] const member& member_named(std::string_view wanted) const;

  const char* name;
  job_writer write_job;
  std::vector<member> members;
};

// Constructing one makes an algorithm known. The members are in the order of its struct in lanefold.h, and
// the flags in the order of their bits.
struct algorithm_definition {
  algorithm_definition(const char* name, job_writer writer, std::initializer_list<declare::members> groups);
};

const std::map<std::string_view, signature>& all_signatures();

// Throws `unsupported` likewise.
const signature& signature_named(std::string_view name);

}  // namespace lanefold::runtime
