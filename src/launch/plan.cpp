#include "launch/plan.hpp"

#include <algorithm>

#include <lanefold/algorithms/framework/check/schedule.hpp>
#include <lanefold/algorithms/map/scatter/schedule.hpp>
#include <lanefold/backends/checked_mode.hpp>
#include <lanefold/backends/simulator/options.hpp>

#include "cache/tool_identity.hpp"
#include "compile/disassembler.hpp"
#include "generate/generate.hpp"
#include "launch/cuda_context.hpp"
#include "launch/profiler_range.hpp"
#include "system/environment.hpp"
#include "system/fork_guard.hpp"

namespace lanefold::runtime {
namespace {

program program_of(const generated_code& generated, const target& where, const architecture& arch) {
  program input{.backend = where.backend,
                .arch = where.backend == backend_kind::cuda ? arch : architecture{},
                .source = generated.source,
                .options = where.options,
                .user_includes = generated.user_includes,
                .links = generated.links,
                .debug = where.debug};
  for (const std::string& folder : folders_in_variable("LANEFOLD_INCLUDE_PATH")) {
    if (!folder.empty()) input.options.push_back("-I" + folder);
  }
  return input;
}

// Another architecture may choose overloads that `built` left out, and they may have headers of their own.
std::optional<header_set> headers_of_all_overloads(const builder& pieces, program built) {
  const auto is_overloaded = [](const op& function) { return !function.overloads.empty(); };
  if (built.backend != backend_kind::cuda || std::ranges::none_of(pieces.ops(), is_overloaded)) return {};
  for (const op& function : pieces.ops()) built.source.append("\n").append(function.source);
  for (const linked_code& code : pieces.code()) {
    if (code.kind == code_kind::source) built.source.append("\n").append(code.bytes);
  }
  return included_files(built);
}

// A named architecture gets its own tuning on any device, so newer cards can test an older one's path.
detail::tuning cuda_tuning(const target& where, const architecture& built) {
  const int number = where.arch ? where.arch->number : current_architecture();
  return built.outlives_its_generation() ? detail::tuning_for_later_cards_too(number)
                                         : detail::tuning_for(number);
}

}  // namespace

architecture architecture_to_build(const target& where) {
  if (where.backend != backend_kind::cuda) return {};
  if (where.arch) return *where.arch;
  return architecture_for_device(current_architecture());
}

program program_for(const description& described, const architecture& arch) {
  return program_of(generate(described, arch), described.pieces->target(), arch);
}

// A thread with no context will be given the first device when it computes.
int current_architecture() {
  const cuda_driver& api = driver();
  return api.facts(current_device(api).value_or(0)).architecture;
}

plan::plan(description described)
    : described_(std::move(described)),
      arch_(architecture_to_build(described_.pieces->target())),
      generated_(generate(described_, arch_)) {
  program input = program_of(generated_, described_.pieces->target(), arch_);
  inputs_ = input_watch(input);
  code_ = cached_binary(input);
  headers_of_all_overloads_ = headers_of_all_overloads(*described_.pieces, std::move(input));
  prepare_launcher();
}

plan::plan(description described, architecture arch, shared_binary code)
    : described_(std::move(described)),
      arch_(std::move(arch)),
      generated_(generate(described_, arch_)),
      code_(std::move(code)) {
  prepare_launcher();
}

void plan::prepare_launcher() {
  const target& where = described_.pieces->target();
  switch (where.backend) {
    case backend_kind::cuda:
      tuning_ = cuda_tuning(where, arch_);
      launcher_ = make_cuda_launcher(*code_, generated_.module, arch_, !where.arch);
      break;
    case backend_kind::host:
      launcher_ = make_host_launcher(*code_, generated_.module);
      break;
    case backend_kind::simulator:
      tuning_ = detail::tuning_for(simulator_options{.tiny_tiles = where.simulator.tiny_tiles});
      launcher_ = make_simulator_launcher(*code_, generated_.module, where.simulator);
      break;
  }
}

const header_set& plan::headers() const {
  return headers_of_all_overloads_ ? *headers_of_all_overloads_ : code_->headers;
}

const std::string& plan::sass() const {
  if (const fork_safe_lock lock(sass_mutex_); sass_) return *sass_;
  std::string text = disassemble(code_->cubin);
  const fork_safe_lock lock(sass_mutex_);
  if (!sass_) sass_ = std::move(text);
  return *sass_;
}

heap_counts plan::read_heap_counts(void* stream) const {
  if (!generated_.module.counts_allocations) {
    refuse("the plan keeps no heap counts: build it with LF_TARGET_COUNT_ALLOCATIONS");
  }
  return launcher_->read_heap_counts(stream);
}

detail::call_sizes plan::checked_sizes(const call& given) const {
  const detail::call_sizes sizes = sizes_of(generated_.contract, given);
  detail::check_sizes(generated_.scheduler.value_or(detail::scheduler{}), sizes);
  return sizes;
}

void plan::check_data(bound_call& bound, const detail::call_sizes& sizes) const {
  const std::vector<operand_role>& roles = generated_.contract.checked_roles;
  if (roles.empty()) return;
  const detail::finding found =
      launcher_->inspect(bound, tuning_ ? detail::check_schedule(sizes, *tuning_) : detail::schedule{});
  detail::refuse_if_faulty(found, roles.at(static_cast<std::size_t>(found.check)));
}

// On the host, the code does this by itself.
void plan::check_repeats(bound_call& bound, void* scratch) const {
  if (!tuning_) return;
  std::uint8_t number = 0;
  for (const checked_route& route : generated_.contract.checked_routes) {
    const std::int64_t count =
        std::ranges::find(bound.buffers(), route.role, &detail::buffer_use::role)->count;
    detail::schedule steps = detail::repeat_check_schedule(count, {}, *tuning_);
    steps.tiles.repeat_check = ++number;
    if (count > 1) launcher_->run(bound, steps, scratch);
  }
}

std::uint64_t plan::scratch_bytes(const call& given) const {
  const detail::call_sizes sizes = checked_sizes(given);
  if (!tuning_ || !generated_.scheduler) return 0;
  std::uint64_t bytes = generated_.scheduler->scratch_bound(sizes, generated_.scheduler->items, *tuning_);
  for (const checked_route& route : generated_.contract.checked_routes) {
    const std::int64_t most_items = items_used(route.uses, sizes.count, sizes);
    bytes = std::max(bytes, detail::repeat_check_scheduler.scratch_bound(most_items, {}, *tuning_));
  }
  return bytes;
}

const launch_shape& plan::shape_of(const call& given) const {
  if (generated_.scheduler) {
    refuse("only a custom kernel takes a launch shape: ", generated_.algorithm, " chooses its own");
  }
  if (given.shape == nullptr) refuse("a custom kernel needs a launch shape, but the call's `launch` is null");
  check_block(*given.shape);
  return *given.shape;
}

std::uint32_t plan::resident_blocks(const call& given) const {
  return launcher_->resident_blocks(given.stream, shape_of(given));
}

void plan::compute(call given) const {
  const profiler_range range(generated_.algorithm);
  if (described_.pieces->target().is_checked) given.waits_for_faults = true;
  try {
    launch(given);
  } catch (const detail::fault& found) {
    detail::refuse_fault(found);  // Code compiled for the CPU has no strings to do this with.
  }
}

void plan::launch(const call& given) const {
  const detail::call_sizes sizes = checked_sizes(given);
  bound_call bound(generated_.contract, given, sizes);
  if (!generated_.scheduler || given.shape != nullptr) {
    const launch_shape& shape = shape_of(given);
    check_grid(shape);
    launcher_->run_custom(bound, shape, generated_.is_cooperative);
    return;
  }

  detail::schedule steps{};
  void* scratch = nullptr;
  if (tuning_) {
    steps = generated_.scheduler->plan(bound.scheduled(sizes), generated_.scheduler->items, *tuning_);
    if (given.scratch.data != nullptr) {
      scratch = detail::aligned_scratch(given.scratch, scratch_bytes(given));
    }
  }
  if (bound.bordered().exists())
    return launcher_->run_indirectly(bound, [&](const call& moved) { launch(moved); });
  check_data(bound, sizes);
  check_repeats(bound, scratch);
  launcher_->run(bound, steps, scratch);
}

}  // namespace lanefold::runtime
