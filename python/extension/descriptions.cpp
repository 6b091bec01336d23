// Fills in the descriptions of the algorithms. Python gives their members by the names in lanefold.h.
#include <map>
#include <stdexcept>

#include "bindings.hpp"

namespace lanefold::python {
namespace {

// Converts the members of one description, and keeps what they point to.
class member_reader {
 public:
  template <class Desc>
  Desc read(const nb::dict& given) {
    auto desc = sized<Desc>();
    std::size_t known = 0;
    const auto read_if_given = [&](auto& member, const char* name) {
      if (!given.contains(name)) return;
      convert(given[name], member);
      ++known;
    };
#define LANEFOLD_READ(member) \
  if constexpr (requires { desc.member; }) read_if_given(desc.member, #member)
    LANEFOLD_READ(flags);
    LANEFOLD_READ(kind);

    LANEFOLD_READ(in);
    LANEFOLD_READ(keys);
    LANEFOLD_READ(item_flags);
    LANEFOLD_READ(sorted);
    LANEFOLD_READ(edges);
    LANEFOLD_READ(segments);
    LANEFOLD_READ(offsets);
    LANEFOLD_READ(ends);
    LANEFOLD_READ(init);
    LANEFOLD_READ(future_count);

    LANEFOLD_READ(out);
    LANEFOLD_READ(out_keys);
    LANEFOLD_READ(out_lengths);
    LANEFOLD_READ(out_first);
    LANEFOLD_READ(out_second);
    LANEFOLD_READ(out_rest);
    LANEFOLD_READ(out_index);
    LANEFOLD_READ(out_count);
    LANEFOLD_READ(out_counts);
    LANEFOLD_READ(total);

    LANEFOLD_READ(op);
    LANEFOLD_READ(equal);
    LANEFOLD_READ(less);
    LANEFOLD_READ(predicate);
    LANEFOLD_READ(is_first);
    LANEFOLD_READ(is_second);

    LANEFOLD_READ(accumulator);
    LANEFOLD_READ(level);

    LANEFOLD_READ(count);
    LANEFOLD_READ(length);
    LANEFOLD_READ(width);
    LANEFOLD_READ(bin_count);
    LANEFOLD_READ(sorted_count);
    LANEFOLD_READ(lower);
    LANEFOLD_READ(upper);
    LANEFOLD_READ(begin_bit);
    LANEFOLD_READ(end_bit);
#undef LANEFOLD_READ
    if constexpr (requires { desc.in_count; }) desc.in_count = inputs_.size();
    if (known != given.size()) throw std::logic_error("a description was given a member that it lacks");
    return desc;
  }

 private:
  static void convert(nb::handle value, std::uint32_t& number) { number = nb::cast<std::uint32_t>(value); }

  template <class Piece>
  static void convert(nb::handle value, const Piece*& piece) {
    piece = reinterpret_cast<const Piece*>(nb::cast<std::uintptr_t>(value));
  }

  void convert(nb::handle value, const lf_iter* const*& inputs) {
    for (const nb::handle input : value) convert(input, inputs_.emplace_back());
    inputs = inputs_.data();
  }

  void convert(nb::handle value, const lf_segments*& segments) {
    segments_ = read<lf_segments>(nb::cast<nb::dict>(value));
    segments = &segments_;
  }

  std::vector<const lf_iter*> inputs_;
  lf_segments segments_{};
};

template <class Desc>
Desc description_for(lf_status (*)(lf_builder*, const Desc*, lf_plan**));

template <auto Build>
lf_plan* build_with(lf_builder* builder, const nb::dict& members) {
  member_reader reader;
  const auto desc = reader.read<decltype(description_for(Build))>(members);
  lf_plan* built = nullptr;
  check_without_gil([&] { return Build(builder, &desc, &built); });
  return built;
}

}  // namespace

lf_plan* build_algorithm(lf_builder* builder, const std::string& algorithm, const nb::dict& members) {
  static const std::map<std::string, lf_plan* (*)(lf_builder*, const nb::dict&)> algorithms{
      {"scan", build_with<lf_scan_build>},
      {"reduce", build_with<lf_reduce_build>},
      {"transform", build_with<lf_transform_build>},
      {"for_each", build_with<lf_for_each_build>},
      {"segmented_scan", build_with<lf_segmented_scan_build>},
      {"segmented_reduce", build_with<lf_segmented_reduce_build>},
      {"scan_by_key", build_with<lf_scan_by_key_build>},
      {"reduce_by_key", build_with<lf_reduce_by_key_build>},
      {"run_length_encode", build_with<lf_run_length_encode_build>},
      {"select", build_with<lf_select_build>},
      {"partition", build_with<lf_partition_build>},
      {"three_way_partition", build_with<lf_three_way_partition_build>},
      {"unique", build_with<lf_unique_build>},
      {"unique_by_key", build_with<lf_unique_by_key_build>},
      {"histogram", build_with<lf_histogram_build>},
      {"lower_bound", build_with<lf_lower_bound_build>},
      {"upper_bound", build_with<lf_upper_bound_build>},
      {"arg_min", build_with<lf_arg_min_build>},
      {"arg_max", build_with<lf_arg_max_build>},
      {"merge_sort", build_with<lf_merge_sort_build>},
      {"radix_sort", build_with<lf_radix_sort_build>},
      {"arg_sort", build_with<lf_arg_sort_build>}};
  return algorithms.at(algorithm)(builder, members);
}

}  // namespace lanefold::python
