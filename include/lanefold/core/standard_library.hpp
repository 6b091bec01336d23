// The function objects, iterator concepts and mutex of the standard library. libstdc++'s public headers
// for them bring in its containers, algorithms and streams, which nvcc would then parse three times.
#pragma once

#include <cstddef>

#include <lanefold/core/config.hpp>  // It refuses C++17, which lacks some of these.

#if defined(__GLIBCXX__) && __has_include(<bits/ranges_cmp.h>) && __has_include(<bits/std_mutex.h>)
#include <bits/ranges_cmp.h>
#include <bits/std_mutex.h>
#include <bits/stl_function.h>

#include <string>  // It holds the iterator concepts.
#else
#include <functional>
#include <iterator>
#include <mutex>
#endif
