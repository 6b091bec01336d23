// The C ABI's typed build functions. Each struct holds its size, its flags and then the other members of its
// algorithm's signature in order, so one reader serves them all.

#include <algorithm>
#include <cstddef>
#include <string>

#include "build.hpp"
#include "describe/new_plans.hpp"

using namespace lanefold;
using namespace lanefold::c_api;

namespace {

class struct_reader {
 public:
  struct_reader(const lf_builder& builder, const char* algorithm, std::span<const std::byte> bytes)
      : builder_(builder), described_(algorithm), bytes_(bytes) {}

  runtime::algorithm_description read(const std::string& subject) {
    next<std::uint32_t>();  // The size.
    read_flags(subject);
    for (const runtime::member& each : described_.declared().members) read_member(each);
    if (offset_ > bytes_.size()) runtime::fail(error_code::internal, subject, " differs from its signature");
    // Algorithms that share a struct may leave its last members unused.
    while (offset_ < bytes_.size()) {
      if (next<const void*>() != nullptr) runtime::refuse(subject, " sets a member that it does not take");
    }
    runtime::check_new_plan(described_);
    return described_;
  }

 private:
  void read_flags(const std::string& subject) {
    const auto flags = next<std::uint32_t>();
    std::uint32_t known = 0;
    int bit = 0;
    for (const runtime::member& each : described_.declared().members) {
      if (each.kind != runtime::member_kind::flag) continue;
      bit = std::max(bit, each.flag_bit);
      if ((flags >> bit & 1) != 0) described_.set(each.name, {});
      known |= 1U << bit++;
    }
    check_flags(flags, known, subject.c_str());
  }

  void read_member(const runtime::member& wanted) {
    using enum runtime::member_kind;
    lf_member given{};
    given.name = wanted.name.data();
    if (wanted.is_of_segments) {
      if (wanted.name == "offsets") read_segments(next<const lf_segments*>());  // One pointer stands for all.
      return;
    }
    switch (wanted.kind) {
      case input:
      case output:
        given.iter = next<const lf_iter*>();
        break;
      case op:
        given.op = next<const lf_op*>();
        break;
      case type:
        given.type = next<const lf_type*>();
        break;
      case slot:
        return read_slot(wanted);
      case inputs:
        return read_inputs(given);
      case flag:
        return;
    }
    set_member(builder_, described_, given);
  }

  // Zero is a slot too, so a slot that may be left out is there if its partner is.
  void read_slot(const runtime::member& wanted) {
    const auto slot = next<lf_slot>();
    if (wanted.is_required || described_.has(wanted.partner)) {
      described_.set(wanted.name, checked_slot(slot));
    } else if (slot != 0) {
      runtime::refuse("`", wanted.name, "` needs ",
                      described_.declared().member_named(wanted.partner).subject,
                      ": without it, leave the slot zero");
    }
  }

  void read_inputs(lf_member given) {
    const auto* const first = next<const lf_iter* const*>();
    const auto count = next<std::size_t>();
    for (const lf_iter* each :
         checked_array(first, count, "the array of inputs", runtime::limits::transform_inputs)) {
      given.iter = each;
      set_member(builder_, described_, given);
    }
  }

  void read_segments(const lf_segments* segments) {
    if (segments == nullptr) return;
    const lf_segments given = read_versioned(segments, "the description of the segments");
    check_flags(given.reserved, 0, "the segments' `reserved` member");
    if (given.kind == 0) runtime::refuse("the segments have no kind");
    if (given.kind > LF_SEGMENTS_ROWS)
      runtime::fail(error_code::unsupported, "unknown kind of segments ", given.kind);

    const bool are_ranges = given.kind == LF_SEGMENTS_RANGES;
    const bool have_offsets =
        are_ranges || given.kind == LF_SEGMENTS_OFFSETS || given.kind == LF_SEGMENTS_ROWS;
    const bool are_columns = given.kind == LF_SEGMENTS_COLUMNS || given.kind == LF_SEGMENTS_ROWS;
    const bool has_stray_member =
        (have_offsets ? given.length != 0 : given.offsets != nullptr || given.count != 0) ||
        (!are_ranges && given.ends != nullptr) || (!are_columns && given.width != 0);
    if (has_stray_member) runtime::refuse("the segments set a member that their kind does not use");

    if (have_offsets) {
      described_.set(are_ranges ? "begins" : "offsets",
                     &builder_.iterators.required(given.offsets, "the input of offsets"));
      described_.set("segment_count", checked_slot(given.count));
    } else {
      described_.set("length", checked_slot(given.length));
    }
    if (are_ranges) described_.set("ends", &builder_.iterators.required(given.ends, "the input of ends"));
    if (are_columns) described_.set("width", checked_slot(given.width));
  }

  template <class Value>
  Value next() {
    if (offset_ % alignof(Value) != 0) check_flags(next<std::uint32_t>(), 0, "the `reserved` member");
    Value value{};
    constexpr std::size_t size = sizeof(Value);  // NOLINT(bugprone-sizeof-expression): handles are pointers.
    if (offset_ + size <= bytes_.size()) std::memcpy(static_cast<void*>(&value), &bytes_[offset_], size);
    offset_ += size;
    return value;
  }

  const lf_builder& builder_;
  runtime::algorithm_description described_;
  std::span<const std::byte> bytes_;
  std::size_t offset_ = 0;
};

template <class Desc>
lf_status build_from_struct(const char* algorithm, lf_builder* builder, const Desc* desc, lf_plan** out) {
  return build_plan(builder, out, [&](const lf_builder& owner) {
    const std::string subject = runtime::concatenate("the ", algorithm, "'s description");
    const Desc given = read_versioned(desc, subject.c_str());
    return struct_reader(owner, algorithm, std::as_bytes(std::span(&given, 1))).read(subject);
  });
}

}  // namespace

lf_status lf_scan_build(lf_builder* builder, const lf_scan_desc* desc, lf_plan** out) {
  return build_from_struct("scan", builder, desc, out);
}

lf_status lf_reduce_build(lf_builder* builder, const lf_reduce_desc* desc, lf_plan** out) {
  return build_from_struct("reduce", builder, desc, out);
}

lf_status lf_transform_build(lf_builder* builder, const lf_transform_desc* desc, lf_plan** out) {
  return build_from_struct("transform", builder, desc, out);
}

lf_status lf_adjacent_difference_build(lf_builder* builder, const lf_adjacent_difference_desc* desc,
                                       lf_plan** out) {
  return build_from_struct("adjacent_difference", builder, desc, out);
}

lf_status lf_gather_rows_build(lf_builder* builder, const lf_gather_rows_desc* desc, lf_plan** out) {
  return build_from_struct("gather_rows", builder, desc, out);
}

lf_status lf_for_each_build(lf_builder* builder, const lf_for_each_desc* desc, lf_plan** out) {
  return build_from_struct("for_each", builder, desc, out);
}

lf_status lf_team_transform_build(lf_builder* builder, const lf_team_transform_desc* desc, lf_plan** out) {
  return build_from_struct("team_transform", builder, desc, out);
}

lf_status lf_team_for_each_build(lf_builder* builder, const lf_team_for_each_desc* desc, lf_plan** out) {
  return build_from_struct("team_for_each", builder, desc, out);
}

lf_status lf_segmented_scan_build(lf_builder* builder, const lf_segmented_desc* desc, lf_plan** out) {
  return build_from_struct("segmented_scan", builder, desc, out);
}

lf_status lf_segmented_reduce_build(lf_builder* builder, const lf_segmented_desc* desc, lf_plan** out) {
  return build_from_struct("segmented_reduce", builder, desc, out);
}

lf_status lf_scan_by_key_build(lf_builder* builder, const lf_scan_by_key_desc* desc, lf_plan** out) {
  return build_from_struct("scan_by_key", builder, desc, out);
}

lf_status lf_reduce_by_key_build(lf_builder* builder, const lf_reduce_by_key_desc* desc, lf_plan** out) {
  return build_from_struct("reduce_by_key", builder, desc, out);
}

lf_status lf_run_length_encode_build(lf_builder* builder, const lf_run_length_encode_desc* desc,
                                     lf_plan** out) {
  return build_from_struct("run_length_encode", builder, desc, out);
}

lf_status lf_select_build(lf_builder* builder, const lf_select_desc* desc, lf_plan** out) {
  return build_from_struct("select", builder, desc, out);
}

lf_status lf_partition_build(lf_builder* builder, const lf_partition_desc* desc, lf_plan** out) {
  return build_from_struct("partition", builder, desc, out);
}

lf_status lf_three_way_partition_build(lf_builder* builder, const lf_three_way_partition_desc* desc,
                                       lf_plan** out) {
  return build_from_struct("three_way_partition", builder, desc, out);
}

lf_status lf_unique_build(lf_builder* builder, const lf_unique_desc* desc, lf_plan** out) {
  return build_from_struct("unique", builder, desc, out);
}

lf_status lf_unique_by_key_build(lf_builder* builder, const lf_unique_by_key_desc* desc, lf_plan** out) {
  return build_from_struct("unique_by_key", builder, desc, out);
}

lf_status lf_histogram_build(lf_builder* builder, const lf_histogram_desc* desc, lf_plan** out) {
  return build_from_struct("histogram", builder, desc, out);
}

lf_status lf_lower_bound_build(lf_builder* builder, const lf_search_desc* desc, lf_plan** out) {
  return build_from_struct("lower_bound", builder, desc, out);
}

lf_status lf_upper_bound_build(lf_builder* builder, const lf_search_desc* desc, lf_plan** out) {
  return build_from_struct("upper_bound", builder, desc, out);
}

lf_status lf_lower_bound_by_row_build(lf_builder* builder, const lf_row_search_desc* desc, lf_plan** out) {
  return build_from_struct("lower_bound_by_row", builder, desc, out);
}

lf_status lf_upper_bound_by_row_build(lf_builder* builder, const lf_row_search_desc* desc, lf_plan** out) {
  return build_from_struct("upper_bound_by_row", builder, desc, out);
}

lf_status lf_arg_min_build(lf_builder* builder, const lf_extremum_desc* desc, lf_plan** out) {
  return build_from_struct("arg_min", builder, desc, out);
}

lf_status lf_arg_max_build(lf_builder* builder, const lf_extremum_desc* desc, lf_plan** out) {
  return build_from_struct("arg_max", builder, desc, out);
}

lf_status lf_find_if_build(lf_builder* builder, const lf_find_if_desc* desc, lf_plan** out) {
  return build_from_struct("find_if", builder, desc, out);
}

lf_status lf_is_sorted_build(lf_builder* builder, const lf_is_sorted_desc* desc, lf_plan** out) {
  return build_from_struct("is_sorted", builder, desc, out);
}

lf_status lf_sort_build(lf_builder* builder, const lf_sort_desc* desc, lf_plan** out) {
  return build_from_struct("sort", builder, desc, out);
}

lf_status lf_merge_sort_build(lf_builder* builder, const lf_merge_sort_desc* desc, lf_plan** out) {
  return build_from_struct("merge_sort", builder, desc, out);
}

lf_status lf_radix_sort_build(lf_builder* builder, const lf_radix_sort_desc* desc, lf_plan** out) {
  return build_from_struct("radix_sort", builder, desc, out);
}

lf_status lf_arg_sort_build(lf_builder* builder, const lf_arg_sort_desc* desc, lf_plan** out) {
  return build_from_struct("arg_sort", builder, desc, out);
}

lf_status lf_top_k_build(lf_builder* builder, const lf_top_k_desc* desc, lf_plan** out) {
  return build_from_struct("top_k", builder, desc, out);
}
