// Stands in for an NVRTC that is too old, of which the library asks nothing but the version.

// NOLINTNEXTLINE(readability-identifier-naming): NVRTC's own name.
extern "C" [[gnu::visibility("default")]] int nvrtcVersion(int* major, int* minor) {
  *major = 12;
  *minor = 5;
  return 0;
}
