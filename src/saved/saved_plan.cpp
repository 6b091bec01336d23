#include "saved/saved_plan.hpp"

#include <map>
#include <tuple>

#include "cache/binary_cache.hpp"
#include "cache/binary_encoding.hpp"
#include "cache/cpu_identity.hpp"
#include "cache/digests.hpp"
#include "saved/description_format.hpp"
#include "saved/envelope.hpp"

namespace lanefold::runtime {
namespace {

struct saved_contents {
  description described;
  header_set headers;
  bool has_our_kernels = false;
  // Encoded binaries, by the name of an architecture or the identity of a CPU. Code is empty unless it has
  // our kernels, as it would give wrong results under the schedules of another release.
  std::map<std::string_view, std::string_view> builds{};

  [[nodiscard]] backend_kind backend() const { return described.pieces->target().backend; }
};

saved_contents read_contents(std::string_view bytes, const std::optional<architecture>& wanted) {
  decoder in(open_envelope(bytes), saved_plan_subject);
  saved_contents contents{.described = decode_description(in.string(), wanted),
                          .headers = decode_headers(in),
                          .has_our_kernels = in.string() == kernel_digest()};
  for (std::size_t left = in.count(); left > 0; --left) {
    const std::string_view platform = in.string();
    const std::string_view code = in.string();
    contents.builds.emplace(platform, contents.has_our_kernels ? code : std::string_view{});
  }
  in.expect_end();
  return contents;
}

// Whether code for `built` runs on every device that `wanted` stands for.
bool serves(const architecture& built, const architecture& wanted) {
  if (built.name() == wanted.name()) return true;
  if (wanted.is_virtual && !built.outlives_its_generation()) return false;
  return built.runs_on(wanted.number);
}

std::optional<architecture> best_saved_architecture(const saved_contents& contents,
                                                    const architecture& wanted) {
  // Machine code spares the driver a compile, and a newer architecture has the better code paths.
  const auto merit = [&](const architecture& built) {
    return std::tuple(built.name() == wanted.name(), !built.is_virtual, built.number);
  };
  std::optional<architecture> best;
  for (const auto& [name, code] : contents.builds) {
    const architecture built = parse_architecture(name);
    if (serves(built, wanted) && (!best || merit(built) > merit(*best))) best = built;
  }
  return best;
}

std::string why_no_code_suits(const saved_contents& contents, const architecture& wanted) {
  if (!contents.has_our_kernels) return "was saved by a release with other kernels";
  if (contents.backend() != backend_kind::cuda) return "holds code for another CPU or system";
  std::string held;
  for (const auto& [name, code] : contents.builds) held.append(" ").append(name);
  return "holds no code for " + wanted.name() + " (only for" + held + ")";
}

// `saved` is the architecture that would have been loaded. Source for sm_90a may not compile for sm_90.
loaded_plan rebuild(saved_contents contents, const architecture& wanted,
                    const std::optional<architecture>& saved = {}) {
  try {
    const bool needs_suffix = saved && !saved->suffix.empty();
    const architecture arch =
        needs_suffix ? *saved : architecture_to_build(contents.described.pieces->target());
    const program wanted_program = program_for(contents.described, arch);
    shared_binary code = cached_binary(wanted_program, contents.headers);
    return {.described = std::move(contents.described), .arch = arch, .code = std::move(code)};
  } catch (const error& failure) {
    if (failure.code() != error_code::unavailable) throw;
    fail(error_code::incompatible, "the saved plan ", why_no_code_suits(contents, wanted),
         ", and cannot be built again: ", failure.what());
  }
}

loaded_plan load_for_cuda(saved_contents contents, const architecture& wanted) {
  const std::optional<architecture> arch = best_saved_architecture(contents, wanted);
  if (!arch || !contents.has_our_kernels) return rebuild(std::move(contents), wanted, arch);
  shared_binary code = adopt_binary(contents.builds.at(arch->name()), backend_kind::cuda, contents.headers);
  return {.described = std::move(contents.described), .arch = *arch, .code = std::move(code)};
}

shared_binary code_for_this_cpu(const saved_contents& contents) {
  const auto build = contents.builds.find(cpu_identity());
  if (build == contents.builds.end() || !contents.has_our_kernels) return nullptr;
  try {
    return adopt_binary(build->second, contents.backend(), contents.headers);
  } catch (const error& failure) {
    if (failure.code() != error_code::link_failed) throw;
    return nullptr;  // It needs newer system libraries than these.
  }
}

loaded_plan load_for_cpu(saved_contents contents) {
  shared_binary code = code_for_this_cpu(contents);
  if (code == nullptr) return rebuild(std::move(contents), {});
  return {.described = std::move(contents.described), .arch = {}, .code = std::move(code)};
}

}  // namespace

std::string save_plan(const plan& saved, std::span<const architecture> more_architectures) {
  const bool is_cuda = saved.described().pieces->target().backend == backend_kind::cuda;
  if (!is_cuda && !more_architectures.empty()) refuse("only the CUDA back end takes an architecture");
  if (saved.has_callbacks()) {
    fail(error_code::unsupported, "a plan whose linked code has callbacks cannot be saved");
  }

  const header_set& headers = saved.headers();
  std::map<std::string, std::string> builds{
      {is_cuda ? saved.arch().name() : cpu_identity(), encode_binary(saved.code())}};
  for (const architecture& arch : more_architectures) {
    if (builds.contains(arch.name())) continue;
    builds.emplace(arch.name(), encode_binary(*cached_binary(program_for(saved.described(), arch), headers)));
  }

  encoder out;
  out.string(encode_description(saved.described()));
  encode_headers(out, headers);
  out.string(kernel_digest());
  out.count(builds.size());
  for (const auto& [platform, code] : builds) {
    out.string(platform);
    out.string(code);
  }
  return seal_envelope(out.bytes());
}

loaded_plan load_plan(std::string_view bytes, const std::optional<architecture>& wanted) {
  saved_contents contents = read_contents(bytes, wanted);
  if (contents.backend() != backend_kind::cuda) {
    if (wanted) refuse("only the CUDA back end takes an architecture, and the saved plan is for another");
    return load_for_cpu(std::move(contents));
  }
  if (wanted) return load_for_cuda(std::move(contents), *wanted);
  return load_for_cuda(std::move(contents),
                       {.number = current_architecture(), .suffix = {}, .is_virtual = false});
}

}  // namespace lanefold::runtime
