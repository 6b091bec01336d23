// What one rank does on its own back end in a sort or a group-by.
#pragma once

#include <memory>

#include <lanefold/groups.hpp>
#include <lanefold/interop/mpi/names.hpp>
#include <lanefold/interop/mpi/protocol/sort.hpp>
#include <lanefold/interop/mpi/staging.hpp>
#include <lanefold/search.hpp>
#include <lanefold/sort.hpp>
#include <lanefold/transform.hpp>

namespace lanefold::detail {

// What all three calls have in common: they keep their sorted keys, to search them.
template <class Backend, class Key, class Less>
class sorted_keys_work : public sort_steps {
 public:
  std::vector<key_window> find_ties(const std::vector<message>& keys) final {
    const staged_array<Backend, Key> queries(backend_, keys.front());
    const staged_array<Backend, int64> places(backend_, 2 * queries.size());
    lanefold::lower_bound(backend_, sorted_->data(), count_, queries.data(), places.data(), queries.size(),
                          order_);
    lanefold::upper_bound(backend_, sorted_->data(), count_, queries.data(), places.data() + queries.size(),
                          queries.size(), order_);
    const message found = places.read(places.size());
    const auto place_at = [&](int64 index) {
      return number_in(std::string_view(found).substr(index * sizeof(int64)));
    };
    std::vector<key_window> ties;
    ties.reserve(static_cast<std::size_t>(queries.size()));
    for (int64 index = 0; index < queries.size(); ++index)
      ties.push_back({place_at(index), place_at(queries.size() + index)});
    return ties;
  }

 protected:
  sorted_keys_work(const Backend& backend, const Less& order, int64 count)
      : backend_(backend), order_(order), count_(count) {}
  ~sorted_keys_work() = default;

  // Refuses now what the last step would, since other ranks may have written their outputs by then. Gives
  // room for the sorted keys.
  template <class... Operands>
  Key* begin(const Operands&... operands) {
    check_not_negative("the count", count_);
    sorted_ = std::make_unique<staged_array<Backend, Key>>(backend_, count_);
    check_operands(backend_, count_, caller_scratch{}, operands...);
    check_data(backend_, count_, no_check{}, operand{fixed_count{}, 1, operand_role::count}, operands...);
    return sorted_->data();
  }

  // Adds the first `count_` items of an array to the rows.
  template <class T>
  void add_column(sorted_rows& rows, const staged_array<Backend, T>& items) const {
    rows.columns.push_back(items.read(count_));
    rows.item_bytes.push_back(sizeof(T));
  }

  const Backend& backend_;
  Less order_;
  int64 count_;
  std::unique_ptr<staged_array<Backend, Key>> sorted_;
};

// `Keys` is a sorted_pair, and `Values` another or no_values.
template <class Backend, class Keys, class Values, class Less>
class sort_work final : public sorted_keys_work<Backend, value_of<decltype(Keys::in)>, Less> {
  using Key = value_of<decltype(Keys::in)>;

 public:
  sort_work(const Backend& backend, const Keys& keys, const Values& values, int64 count, const Less& order)
      : sort_work::sorted_keys_work(backend, order, count), keys_(keys), values_(values) {}

  call_summary sort_items(sorted_rows& rows) override {
    const Backend& backend = this->backend_;
    const int64 count = this->count_;
    call_summary call{.built_in = name_of_built_in<operator_type<Less>>(), .count = count};
    if constexpr (has_values<Values>) {
      using Item = value_of<decltype(Values::in)>;
      Key* const sorted = this->begin(operand{keys_.in, every_item, operand_role::keys},
                                      operand{values_.in, every_item, operand_role::input},
                                      operand{keys_.out, every_item, operand_role::sorted_keys},
                                      operand{values_.out, every_item, operand_role::selection});
      const staged_array<Backend, Item> items(backend, count);
      lanefold::sort_by_key(backend, keys_.in, values_.in, sorted, items.data(), count, this->order_);
      this->add_column(rows, *this->sorted_);
      this->add_column(rows, items);
      call.algorithm = "sort_by_key";
      call.keys = name_of_type<Key>();
      call.items = name_of_type<Item>();
    } else {
      Key* const sorted = this->begin(operand{keys_.in, every_item, operand_role::input},
                                      operand{keys_.out, every_item, operand_role::selection});
      lanefold::sort(backend, keys_.in, sorted, count, this->order_);
      this->add_column(rows, *this->sorted_);
      call.algorithm = "sort";
      call.items = name_of_type<Key>();
    }
    return call;
  }

  void write_results(const std::vector<message>& columns, const message& /*init*/) override {
    const Backend& backend = this->backend_;
    this->sorted_.reset();
    const staged_array<Backend, Key> keys(backend, columns.front());
    if constexpr (has_values<Values>) {
      const staged_array<Backend, value_of<decltype(Values::in)>> items(backend, columns.back());
      lanefold::sort_by_key(backend, keys.data(), items.data(), keys_.out, values_.out, keys.size(),
                            this->order_);
    } else {
      lanefold::sort(backend, keys.data(), keys_.out, keys.size(), this->order_);
    }
    keys.wait();
  }

 private:
  Keys keys_;
  Values values_;
};

// `Job` is the sorted_groups_job that the call would be on one device. Groups travel as their accumulators.
template <class Backend, class T, class Job>
class group_work final : public sorted_keys_work<Backend, key_of_job<Job>, less> {
  using Key = key_of_job<Job>;
  static constexpr bool starts_from_init = has_init<decltype(Job::init)>;

 public:
  group_work(const Backend& backend, const Job& job, int64 count)
      : group_work::sorted_keys_work(backend, less{}, count), job_(job) {}

  call_summary sort_items(sorted_rows& rows) override {
    const Backend& backend = this->backend_;
    const int64 count = this->count_;
    Key* const distinct =
        this->begin(operand{job_.groups.source, every_item, operand_role::keys},
                    operand{job_.in, every_item, operand_role::input},
                    open_ended(job_.out.keys, job_.out.count, count, operand_role::result_keys),
                    open_ended(job_.out.values, job_.out.count, count, operand_role::results),
                    operand{job_.out.count, 1, operand_role::result_count},
                    operand{job_.init, 1, operand_role::segment_init});
    const staged_array<Backend, T> folds(backend, count);
    const staged_array<Backend, int64> groups(backend, 1);
    lanefold::group_by(backend, job_.groups.source, job_.in, distinct, folds.data(), groups.data(), count,
                       job_.op, no_init, accumulator<T>);
    this->count_ = number_in(groups.read(1));
    this->add_column(rows, *this->sorted_);
    this->add_column(rows, folds);
    return {.algorithm = "group_by",
            .keys = name_of_type<Key>(),
            .accumulator = name_of_type<T>(),
            .built_in = name_of_built_in<decltype(job_.op)>(),
            .has_init = starts_from_init,
            .count = this->count_,
            .value = read_init()};
  }

  void write_results(const std::vector<message>& columns, const message& init) override {
    const Backend& backend = this->backend_;
    this->sorted_.reset();
    const staged_array<Backend, Key> keys(backend, columns.front());
    const staged_array<Backend, T> folds(backend, columns.back());
    const auto group_from = [&](const auto& start) {
      lanefold::group_by(backend, keys.data(), folds.data(), with_room(job_.out.keys),
                         with_room(job_.out.values), job_.out.count, keys.size(), job_.op, start,
                         accumulator<T>);
      keys.wait();
    };
    if constexpr (starts_from_init) {
      group_from(future(staged_array<Backend, T>(backend, init).data()));
    } else {
      group_from(no_init);
    }
  }

 private:
  template <class Out>
  static with_length<Out> with_room(const bounded_output<Out>& out) {
    return {out.items, out.capacity};
  }

  [[nodiscard]] message read_init() const {
    if constexpr (starts_from_init) {
      const staged_array<Backend, T> init(this->backend_, 1);
      lanefold::transform(this->backend_, job_.init, init.data(), 1, identity{});
      return init.read(1);
    } else {
      return {};
    }
  }

  Job job_;
};

}  // namespace lanefold::detail
