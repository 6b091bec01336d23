// The same tests again, on the GPU. One translation unit reads Thrust's headers once.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "interop/ours_in_thrust_test.cpp"
#include "interop/thrust_in_ours_test.cpp"
// NOLINTEND(bugprone-suspicious-include)
