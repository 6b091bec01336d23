#include "saved/positional_records.hpp"

#include <array>
#include <initializer_list>
#include <map>
#include <span>
#include <utility>

#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

// Each of the functions that are named after a record reads its fields, and gives its algorithm's name.
class migration {
 public:
  migration(const field_reader& in, builder& pieces) : in_(in), pieces_(pieces) {}

  algorithm_description read(std::string_view record) {
    using reader = std::string_view (migration::*)();
    static const std::map<std::string_view, reader> readers{
        {"reduce", &migration::reduce},
        {"scan", &migration::scan},
        {"transform", &migration::transform},
        {"segmented", &migration::segmented},
        {"scan_by_key", &migration::scan_by_key},
        {"reduce_by_key", &migration::reduce_by_key},
        {"run_length_encode", &migration::run_length_encode},
        {"select", &migration::select},
        {"unique", &migration::unique},
        {"histogram", &migration::histogram},
        {"search", &migration::search},
        {"for_each", &migration::for_each},
        {"extremum", &migration::extremum},
        {"merge_sort", &migration::merge_sort},
        {"radix_sort", &migration::radix_sort}};
    if (!readers.contains(record)) refuse("a record is of no known kind");
    algorithm_description migrated((this->*readers.at(record))());
    for (auto& [name, value] : members_) migrated.set(name, std::move(value));
    return migrated;
  }

 private:
  using enum member_kind;
  using names = std::initializer_list<std::string_view>;

  std::string_view reduce() {
    take(input, {"in", "out"});
    take(op, {"op"});
    take(input, {"init"});
    take(type, {"accumulator"});
    return "reduce";
  }

  std::string_view scan() {
    reduce();
    take(output, {"total"});
    take(flag, {"exclusive"});
    return "scan";
  }

  std::string_view transform() {
    take(inputs, {"in"});
    take(output, {"out"});
    take(op, {"op"});
    return "transform";
  }

  std::string_view segmented() {
    reduce();
    take_segments();
    const bool reduces = read_flag();
    take(flag, {"exclusive"});
    return reduces ? "segmented_reduce" : "segmented_scan";
  }

  std::string_view scan_by_key() {
    take_runs("keys");
    reduce();
    take(flag, {"exclusive"});
    return "scan_by_key";
  }

  std::string_view reduce_by_key() {
    take_runs("keys");
    reduce();
    take(output, {"out_keys", "out_count"});
    return "reduce_by_key";
  }

  std::string_view run_length_encode() {
    take_runs("in");
    take(output, {"out", "out_lengths", "out_count"});
    return "run_length_encode";
  }

  std::string_view select() {
    take(input, {"in", "item_flags"});
    if (take_list(op, std::array{"predicate", "is_second"}) == 2) {
      rename("predicate", "is_first");
      take_list(output, std::array{"out_first", "out_second", "out_rest"});
      take(output, {"out_counts"});
      return "three_way_partition";
    }
    const bool has_rest = take_list(output, std::array{"out", "out_rest"}) == 2;
    take(output, {"out_count"});
    return has_rest ? "partition" : "select";
  }

  std::string_view unique() {
    take_runs("keys");
    take(input, {"out_keys", "in", "out", "out_count"});
    return make_lone_keys_the_items() ? "unique" : "unique_by_key";
  }

  std::string_view histogram() {
    take(input, {"in", "out"});
    take(slot, {"bin_count"});
    take(input, {"edges"});
    take(type, {"level"});
    take(slot, {"lower", "upper"});
    take(flag, {"include_upper"});
    if (!members_.contains("level")) drop({"lower", "upper"});
    return "histogram";
  }

  std::string_view search() {
    take(input, {"sorted"});
    take(slot, {"sorted_count"});
    take(input, {"in", "out"});
    take(op, {"less"});
    return read_flag() ? "upper_bound" : "lower_bound";
  }

  std::string_view for_each() {
    take(input, {"in"});
    take(op, {"op"});
    return "for_each";
  }

  std::string_view extremum() {
    take(input, {"in", "out", "out_index"});
    return read_flag() ? "arg_max" : "arg_min";
  }

  std::string_view merge_sort() {
    const bool gives_indices = take_sorted_items();
    take(op, {"less"});
    const bool is_segmented = read_flag();
    take_segments();
    if (!is_segmented) drop({"length"});
    return gives_indices ? "arg_sort" : "merge_sort";
  }

  std::string_view radix_sort() {
    const bool gives_indices = take_sorted_items();
    take(flag, {"descending", "bit_range"});
    take(slot, {"begin_bit", "end_bit"});
    if (!members_.contains("bit_range")) drop({"begin_bit", "end_bit"});
    if (!gives_indices) return "radix_sort";
    if (members_.erase("descending") != 0) members_.emplace("less", &pieces_.keep(builtin_op("greater")));
    return "arg_sort";
  }

  void take_runs(std::string_view keys) {
    take(input, {keys});
    take(op, {"equal"});
  }

  // One slot held the number of segments or, with no offsets, their length.
  void take_segments() {
    take(input, {"offsets", "ends"});
    take(slot, {members_.contains("offsets") ? "segment_count" : "length"});
    const bool are_columns = read_flag();
    take(slot, {"width"});
    if (!are_columns) drop({"width"});
    if (members_.contains("ends")) rename("offsets", "begins");
  }

  // Whether it is an arg-sort, which had an output for values but no values.
  bool take_sorted_items() {
    take(input, {"keys", "out_keys", "in", "out"});
    const bool has_output_for_values = members_.contains("out");
    return make_lone_keys_the_items() && has_output_for_values;
  }

  bool make_lone_keys_the_items() {
    if (members_.contains("in")) return false;
    rename("keys", "in");
    rename("out_keys", "out");
    return true;
  }

  // Inputs and outputs are stored alike.
  void take(member_kind kind, names wanted) {
    for (const std::string_view name : wanted) {
      if (std::optional<member_value> value = in_.value(kind)) members_.emplace(name, std::move(*value));
    }
  }

  std::size_t take_list(member_kind kind, std::span<const char* const> places) {
    const std::size_t length = in_.list_length();
    if (length > places.size()) refuse("a record has too many parts");
    for (const char* name : places.first(length)) take(kind, {name});
    return length;
  }

  bool read_flag() { return in_.value(flag).has_value(); }

  void rename(std::string_view from, std::string_view to) {
    if (auto node = members_.extract(from)) members_.emplace(to, std::move(node.mapped()));
  }

  void drop(names unused) {
    for (const std::string_view name : unused) members_.erase(name);
  }

  const field_reader& in_;
  builder& pieces_;
  std::map<std::string_view, member_value> members_;
};

}  // namespace

algorithm_description migrate_record(std::string_view record, const field_reader& in, builder& pieces) {
  return migration(in, pieces).read(record);
}

}  // namespace lanefold::runtime
