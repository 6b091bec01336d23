// Which bytes of an item are bools.
#pragma once

#include <lanefold/items/numbers.hpp>
#include <lanefold/items/record.hpp>

namespace lanefold::detail {

// An index_list of their offsets. Generated source gives those of its structs.
template <class T>
struct bool_bytes : type_tag<index_list<>> {};
template <>
struct bool_bytes<bool> : type_tag<index_list<0>> {};

#if !defined(LANEFOLD_JIT)

// A struct does not tell its fields' offsets, so two samples of it are built and compared as it is compiled.
// One has its bools set. The other has its integers set, which tells a bool from a bit-field.
template <bool SetsBools, class T>
constexpr T sample_of();

template <bool SetsBools, int Index>
struct sample_field {
  template <class T>
  constexpr operator T() const {
    return sample_of<SetsBools, T>();
  }
};

// The fields fill a C array without braces of its own.
#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wmissing-braces"
#endif
template <bool SetsBools, class T, int... Indices>
constexpr T sample_of_fields(index_list<Indices...>) {
  if constexpr (requires { T{sample_field<SetsBools, Indices>{}...}; }) {
    return T{sample_field<SetsBools, Indices>{}...};
  } else {
    return placeholder<T>();  // It is no constant, so no byte is taken for a bool.
  }
}
#if defined(__clang__)
#pragma clang diagnostic pop
#endif

template <bool SetsBools, class T>
struct sample_tuple {};
template <bool SetsBools, template <class...> class Tuple, class... Fields>
  requires is_zip_item<Tuple<Fields...>> && requires(Fields... fields) { Tuple<Fields...>{fields...}; }
struct sample_tuple<SetsBools, Tuple<Fields...>> {
  static constexpr Tuple<Fields...> make() { return Tuple<Fields...>{sample_of<SetsBools, Fields>()...}; }
};

template <bool SetsBools, class T>
constexpr T sample_of() {
  if constexpr (is_same<T, bool>) {
    return SetsBools;
  } else if constexpr (is_integer<T> || __is_enum(T)) {
    return static_cast<T>(SetsBools ? 0 : 1);
  } else if constexpr (requires { &sample_tuple<SetsBools, T>::make; }) {
    return sample_tuple<SetsBools, T>::make();
  } else if constexpr (__is_class(T) && __is_aggregate(T)) {
    return sample_of_fields<SetsBools, T>(make_index_list<count_initialisers<T>()>{});
  } else {
    return sample_of_fields<SetsBools, T>(index_list<>{});
  }
}

template <class T>
struct sample_bytes {
  uint8 bytes[sizeof(T)];
};

template <bool SetsBools, class T>
constexpr uint8 byte_of_sample(int offset) {
  return __builtin_bit_cast(sample_bytes<T>, (sample_of<SetsBools, T>())).bytes[offset];
}

// Reading a byte of padding is no constant expression.
template <class T, int Offset>
concept has_bool_at = requires {
  typename index_list<byte_of_sample<true, T>(Offset), byte_of_sample<false, T>(Offset)>;
} && byte_of_sample<true, T>(Offset) == 1 && byte_of_sample<false, T>(Offset) == 0;

template <int... First, int... Second>
index_list<First..., Second...> joined(index_list<First...>, index_list<Second...>);

template <class T, int First, int Count>
constexpr auto find_bool_bytes() {
  if constexpr (Count == 1) {
    return conditional<has_bool_at<T, First>, index_list<First>, index_list<>>{};
  } else {
    return decltype(joined(find_bool_bytes<T, First, Count / 2>(),
                           find_bool_bytes<T, First + Count / 2, Count - Count / 2>())){};
  }
}

template <class T>
  requires(__is_class(T) && __is_trivially_copyable(T) && !is_number<T>)
struct bool_bytes<T> : type_tag<decltype(find_bool_bytes<T, 0, sizeof(T)>())> {};

#endif

}  // namespace lanefold::detail
