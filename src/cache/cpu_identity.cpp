#include "cache/cpu_identity.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#else
#include <sys/auxv.h>
#include <sys/utsname.h>
#endif

#include "cache/encoding.hpp"
#include "system/fork_guard.hpp"

namespace lanefold::runtime {
namespace {

#if defined(__x86_64__)

struct cpuid_leaf {
  explicit cpuid_leaf(unsigned leaf, unsigned subleaf = 0) {
    __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx);
  }

  // They stay zero if the CPU has no such leaf.
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
};

// A CPU may have vector registers that the operating system has not turned on.
unsigned enabled_register_sets(const cpuid_leaf& basic) {
  if ((basic.ecx & bit_OSXSAVE) == 0) return 0;
  unsigned sets = 0;
  asm("xgetbv" : "=a"(sets) : "c"(0) : "edx");
  return sets;
}

// What -march=native goes by. The registers left out differ from one core to the next.
std::string describe_cpu() {
  const cpuid_leaf vendor(0);
  const cpuid_leaf basic(1);
  const cpuid_leaf structured(7);
  const cpuid_leaf newer(7, 1);
  const cpuid_leaf extended(0x80000001);
  encoder facts;
  for (const unsigned word : {vendor.ebx, basic.eax, basic.ecx, basic.edx, structured.ebx, structured.ecx,
                              structured.edx, newer.eax, newer.edx, extended.ecx, extended.edx}) {
    facts.u32(word);
  }
  facts.u32(enabled_register_sets(basic));
  return facts.take();
}

#else

std::string describe_cpu() {
  utsname system{};
  uname(&system);
  encoder facts;
  facts.string(system.machine);
  facts.u64(getauxval(AT_HWCAP));
  facts.u64(getauxval(AT_HWCAP2));
  return facts.take();
}

#endif

}  // namespace

const std::string& cpu_identity() {
  const fork_guard guard;
  static const auto* const identity = new std::string(describe_cpu());
  return *identity;
}

}  // namespace lanefold::runtime
