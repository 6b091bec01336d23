// Passes for the NVRTC of CUDA 12.9, knowing sm_75 alone. The real one, which it links, does all the rest.

// NOLINTBEGIN(readability-identifier-naming): NVRTC's own names.
extern "C" {

int nvrtcVersion(int* major, int* minor) {
  *major = 12;
  *minor = 9;
  return 0;
}

int nvrtcGetNumSupportedArchs(int* count) {
  *count = 1;
  return 0;
}

int nvrtcGetSupportedArchs(int* architectures) {
  architectures[0] = 75;
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
