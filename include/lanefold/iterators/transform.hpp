#pragma once

#include <lanefold/iterators/adaptor.hpp>
#include <lanefold/iterators/captures.hpp>
#include <lanefold/iterators/fingerprint.hpp>
#include <lanefold/iterators/functor_box.hpp>

namespace lanefold {
namespace detail {

template <class Function, class Base>
LANEFOLD_HOST_DEVICE constexpr auto find_transformed_type() {
  if constexpr (has_hidden_signature<Function>) {
    static_assert(
        !has_hidden_signature<Function>,
        "lanefold: give this __device__ lambda a trailing return type, or make it __host__ __device__");
    return type_tag<int>{};
  } else if constexpr (callable<Function, value_of<Base>>) {
    return type_tag<result_of<Function, value_of<Base>>>{};
  } else {
    static_assert(callable<Function, value_of<Base>>,
                  "lanefold: a transform iterator's function cannot be called with its base's items");
    return type_tag<int>{};
  }
}

template <class Function, class Base>
using transformed_type = typename decltype(find_transformed_type<Function, Base>())::type;

}  // namespace detail

// Reads function(base[i]).
template <class Base, class Function>
class transform_iterator : public detail::iterator_adaptor<transform_iterator<Base, Function>, Base,
                                                           detail::transformed_type<Function, Base>,
                                                           detail::transformed_type<Function, Base>> {
  using result = detail::transformed_type<Function, Base>;

 public:
  transform_iterator() = default;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE transform_iterator(const Base& base, const Function& function)
      : transform_iterator::iterator_adaptor(base), box_{function} {}

  LANEFOLD_HOST_DEVICE result operator[](detail::int64 index) const {
    return detail::call(box_.function, detail::access::read(this->base_, index));
  }

 private:
  friend detail::access;

  template <class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor& visit) const {
    detail::visit_state(box_.function, visit);
    detail::visit_captures(box_.function, visit);
    detail::access::for_each_leaf(this->base_, detail::seen_as(detail::leaf_change::transformed{}, visit));
  }

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(const detail::packet_rows<Length, Rows>& rows) const {
    const auto items = detail::access::load(this->base_, rows);
    return detail::make_batch<result, Length, Rows>(
        [&](int row, int item) { return detail::call_in_kernel(box_.function, items[row][item]); });
  }

  detail::functor_box<Function> box_;
};

template <class Base, class Function>
transform_iterator(Base, Function) -> transform_iterator<Base, Function>;

}  // namespace lanefold
