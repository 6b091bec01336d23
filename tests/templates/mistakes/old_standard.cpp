// Under C++17 this must give one error. See check.cmake.
// error: the headers need C++20
#include <lanefold/lanefold.hpp>
