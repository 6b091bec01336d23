#include <algorithm>
#include <string>
#include <string_view>

#include <lanefold/jit.hpp>

#include "gpu/support/route.hpp"

template <>
inline lanefold::jit::type lanefold::jit::type_of<lanefold::test::interval>() {
  using test::interval;
  return struct_type<interval>("interval", {{"begin", &interval::begin}, {"end", &interval::end}});
}

namespace lanefold::test {
namespace {

jit::target gpu_target() {
  if (forced_architecture() == 0) return {};
  return {.arch = "compute_" + std::to_string(forced_architecture())};
}

jit::op plus_one() { return jit::make_op<std::uint32_t>("[](uint32_t item) { return item + 1; }"); }

jit::op joined() {
  return jit::make_op<interval>("joined", R"(
    interval joined(interval left, interval right) {
      return left.end == right.begin ? interval{left.begin, right.end} : interval{~0U, ~0U};
    })");
}

jit::call_options options_of(call how) { return {.stream = how.stream, .scratch = how.scratch}; }

class c_abi_route final : public route {
 public:
  void running_sum(const std::uint32_t* in, std::uint32_t* out, std::int64_t count, call how) const override {
    running_sum_.compute(count, {words_in_.bind(in, count), words_out_.bind(out, count)}, options_of(how));
  }

  void sum(const std::uint32_t* in, std::uint32_t* out, std::int64_t count, call how) const override {
    sum_.compute(count, {words_in_.bind(in, count), words_out_.bind(out, 1)}, options_of(how));
  }

  void add_one(const std::uint32_t* in, std::uint32_t* out, std::int64_t count, call how) const override {
    add_one_.compute(count, {words_in_.bind(in, count), words_out_.bind(out, count)}, options_of(how));
  }

  void running_join(const interval* in, interval* out, std::int64_t count, call how) const override {
    const std::int64_t rest = count - 1;
    const auto bindings = {init_.bind(in, 1), intervals_in_.bind(in + 1, rest),
                           intervals_out_.bind(out, rest), total_.bind(out + rest, 1)};
    running_join_.compute(rest, bindings, options_of(how));
  }

  void join(const interval* in, interval* out, std::int64_t count, call how) const override {
    join_.compute(count, {intervals_in_.bind(in, count), intervals_out_.bind(out, 1)}, options_of(how));
  }

  [[nodiscard]] std::size_t scratch_bytes(std::int64_t count) const override {
    return std::max({running_sum_.scratch_bytes(count), sum_.scratch_bytes(count),
                     running_join_.scratch_bytes(count), join_.scratch_bytes(count)});
  }

  [[nodiscard]] int architecture() const override {
    constexpr std::string_view directive = ".target sm_";
    const std::string_view ptx = running_sum_.ptx();
    return std::stoi(std::string(ptx.substr(ptx.find(directive) + directive.size(), 3)));
  }

  // Few tests need the rest, so they build their plans when called.

  void running_sum_in_place(std::uint8_t* items, std::int64_t count, call how) const override {
    const jit::buffer<std::uint8_t> bytes;
    const jit::plan plan = jit::build_inclusive_scan(target_, bytes, bytes);
    plan.compute(count, {bytes.bind(items, count)}, options_of(how));
  }

  void add_one_backwards(std::uint8_t* items, std::int64_t count, call how) const override {
    const jit::buffer<std::uint8_t> bytes;
    const jit::iterator backwards = jit::reverse_iterator(bytes);
    const jit::plan plan = jit::build_transform(target_, backwards, backwards, plus_one());
    plan.compute(count, {bytes.bind(items, count)}, options_of(how));
  }

  void sum_indices(std::uint64_t* out, std::int64_t count, call how) const override {
    const jit::counting_iterator<std::uint64_t> indices;
    const jit::buffer<std::uint64_t> result;
    const jit::plan plan = jit::build_reduce(target_, indices, result);
    plan.compute(count, {indices.bind(0), result.bind(out, 1)}, options_of(how));
  }

  void count_up(std::int64_t* total, std::int64_t count, call how) const override {
    const jit::plan plan = build_count_up(jit::discard_iterator<std::int64_t>());
    plan.compute(count, {ones_.bind(1), last_count_.bind(total, 1)}, options_of(how));
  }

  void count_up(std::uint8_t* digests, std::int64_t* total, std::int64_t count, call how) const override {
    const jit::buffer<std::uint8_t> bytes;
    const jit::op digest = jit::make_op<std::uint8_t>("[](int64_t count) { return count ^ (count >> 32); }");
    const jit::plan plan = build_count_up(jit::transform_output_iterator(bytes, digest));
    plan.compute(count, {ones_.bind(1), bytes.bind(digests, count), last_count_.bind(total, 1)},
                 options_of(how));
  }

 private:
  [[nodiscard]] jit::plan build_count_up(const jit::iterator& out) const {
    return jit::build_inclusive_scan(target_, ones_, out, jit::plus{}, jit::no_init, {.total = last_count_});
  }

  jit::target target_ = gpu_target();

  jit::buffer<const std::uint32_t> words_in_;
  jit::buffer<std::uint32_t> words_out_;
  jit::plan running_sum_ = jit::build_inclusive_scan(target_, words_in_, words_out_);
  jit::plan sum_ = jit::build_reduce(target_, words_in_, words_out_);
  jit::plan add_one_ = jit::build_transform(target_, words_in_, words_out_, plus_one());

  jit::buffer<const interval> intervals_in_;
  jit::buffer<interval> intervals_out_;
  jit::future<interval> init_;
  jit::buffer<interval> total_;
  jit::plan running_join_ =
      jit::build_exclusive_scan(target_, intervals_in_, intervals_out_, joined(), init_, {.total = total_});
  jit::plan join_ = jit::build_reduce(target_, intervals_in_, intervals_out_, joined());

  jit::constant_iterator<std::int64_t> ones_;
  jit::buffer<std::int64_t> last_count_;
};

}  // namespace

std::unique_ptr<route> make_c_abi_route() { return std::make_unique<c_abi_route>(); }

}  // namespace lanefold::test
