#include "generate/generated_code.hpp"

#include <algorithm>
#include <vector>

#include "compile/device_linker.hpp"
#include "describe/source_text.hpp"
#include "generate/entry_point.hpp"
#include "generate/op_definition.hpp"
#include "generate/used_code.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

bool is_same_code(const linked_code& a, const linked_code& b) {
  return a.kind == b.kind && a.bytes == b.bytes;
}

// What calls the user's code, which decides what that code can use.
enum class caller { lone_threads, teams, custom_kernel };

// Writes all of the code but its entry point.
class code_writer {
 public:
  code_writer(builder& pieces, entry_body& body, caller called_by)
      : pieces_(pieces),
        where_(pieces.target()),
        body_(body),
        used_(where_, body.source_ops()),
        caller_(called_by) {
    generated_.module.counts_allocations = where_.counts_allocations;
    for (const linked_code* code : used_.linked()) note_needs_of(*code);
  }

  // CUB defines macros whose names the vocabulary has as constants, so it must come after that. To the
  // compiler and the cache it is like a header that the user includes.
  void include_last_with_cub() {
    includes_cub_ = true;
    generated_.user_includes.append("#include <cub/version.cuh>\n");
  }

  [[nodiscard]] bool can_inline_all() const {
    return std::ranges::all_of(used_.linked(),
                               [&](const linked_code* code) { return can_inline(code->kind, where_.debug); });
  }

  // `algorithm_header` is empty for a custom kernel.
  source_writer& write_definitions(std::string_view algorithm_header, const conversions& rules) {
    const std::vector<std::string_view> texts = user_texts();
    for (const std::string_view text : texts) note_includes(text);
    for (const op* function : used_.ops()) spell_types_of(*function);
    // Source may name a struct that no operand holds. The builder's other structs stay out, so that they
    // cannot make equal plans differ.
    for (const type* mentioned : pieces_.types().structs_mentioned_in(texts)) body_.types().spell(*mentioned);
    if (used_.calls_built_in()) body_.include("operators.hpp");

    std::vector<std::string> headers = body_.headers();
    if (!algorithm_header.empty() && !includes_cub_) headers.emplace(headers.begin(), algorithm_header);
    out_.line("#define LANEFOLD_ENTRY_UNIT");
    write_opening(out_, headers);
    if (includes_cub_) out_.line("#include <lanefold/", algorithm_header, ">");
    body_.types().write(out_, rules.zip_items());
    out_.user_text(where_.prelude, "prelude");
    for (const op* function : used_.ops()) write_op(out_, *function, used_, body_.types());
    return out_;
  }

  generated_code finish() && {
    const std::vector<const linked_code*>& linked = used_.linked();
    for (auto code = linked.begin(); code != linked.end(); ++code) {
      const auto is_same = [&](const linked_code* earlier) { return is_same_code(*earlier, **code); };
      if (std::none_of(linked.begin(), code, is_same)) add_link(**code);
    }
    generated_.source = out_.text();
    generated_.contract = body_.contract();
    return std::move(generated_);
  }

 private:
  void note_needs_of(const linked_code& code) {
    if (code.kind != code_kind::source && where_.backend != backend_kind::cuda) {
      fail(error_code::unsupported, "the linked code \"", code.name, "\" is ", describe_kind(code.kind),
           ", but the ", backend_name(where_.backend),
           " back end links only source: give the op an overload for \"host\"");
    }
    if (code.is_cooperative && caller_ != caller::custom_kernel) {
      fail(error_code::unsupported, "the linked code \"", code.name,
           "\" is cooperative, so only a custom kernel can link it");
    }
    generated_.is_cooperative = generated_.is_cooperative || code.is_cooperative;

    const auto is_repeat = [&](const linked_code* earlier) {
      return earlier->callbacks == code.callbacks && is_same_code(*earlier, code);
    };
    if (code.callbacks.exist() && std::ranges::none_of(with_callbacks_, is_repeat)) {
      with_callbacks_.push_back(&code);
      generated_.module.callbacks.push_back({.code_name = code.name, .functions = code.callbacks});
    }
  }

  [[nodiscard]] std::vector<std::string_view> user_texts() const {
    std::vector<std::string_view> texts{where_.prelude};
    for (const op* function : used_.ops()) {
      const op& chosen = used_.body_of(*function);
      texts.insert(texts.end(), {chosen.source, chosen.entry});
    }
    return texts;
  }

  void note_includes(std::string_view text) {
    if (const std::size_t length = include_section_length(text); length > 0) {
      generated_.user_includes.append(text.substr(0, length)).append("\n");
    }
  }

  void spell_types_of(const op& function) {
    if (function.result != nullptr) body_.types().spell(*function.result);
    if (function.state != nullptr) body_.types().spell(*function.state);
  }

  void write_opening(source_writer& out, const std::vector<std::string>& headers) const {
    out.line("#define LANEFOLD_JIT");
    if (caller_ == caller::lone_threads) out.line("#define LANEFOLD_WITHOUT_TEAMS");
    for (const std::string& header : headers) out.line("#include <lanefold/", header, ">");
    out.line("#include <generate/entry_support.hpp>");
    out.line("#include <generate/op_vocabulary.hpp>");
    if (caller_ == caller::teams) out.line("#include <generate/thread_vocabulary.hpp>");
    if (caller_ == caller::custom_kernel) out.line("#include <generate/kernel_vocabulary.hpp>");
    // So that the library can find the user's variables by name.
    if (generated_.module.is_private() && where_.backend != backend_kind::cuda) {
      out.line("#pragma GCC visibility push(default)");
    }
  }

  void add_link(const linked_code& code) {
    if (code.kind != code_kind::source) {
      generated_.links.push_back({.kind = code.kind, .name = code.name, .bytes = code.bytes});
      return;
    }
    source_writer unit;
    write_opening(unit, {});
    unit.user_text(code.bytes, code.name);
    note_includes(code.bytes);
    generated_.links.push_back({.kind = code.kind, .name = code.name, .bytes = unit.text()});
  }

  builder& pieces_;
  const target& where_;
  entry_body& body_;
  used_code used_;
  caller caller_;
  bool includes_cub_ = false;
  std::vector<const linked_code*> with_callbacks_;
  source_writer out_;
  generated_code generated_;
};

// Wraps the job in one that reads its count. Gives the count's variable.
std::string add_future_count(job_source& job) {
  std::string source = job.add("future_count");
  job.wrap("framework/counted", "counted_job", {source});
  return source;
}

std::string add_check_job(job_source& job, std::string count_source) {
  entry_body& body = job.body;
  body.include(job.code_header("framework/check"));
  if (count_source.empty()) count_source = body.add_variable("lanefold::detail::fixed_count{}");
  const std::string checks = types_of(body.checks());
  return body.add_variable(concatenate("lanefold::detail::check_job<", types_of({count_source}), ", ", checks,
                                       ">{", count_source, ", lanefold::tuple<", checks, ">(",
                                       join(body.checks()), ")}"));
}

// `count_source` is the variable of a future count, or empty.
repeat_check add_repeat_check(job_source& job, const output_route& route, const std::string& count_source) {
  entry_body& body = job.body;
  body.include(job.code_header("map/scatter"));
  std::string check =
      body.add_variable(concatenate("lanefold::detail::repeat_check_job<", types_of({route.output}), ">{",
                                    route.output, ", ", route.number, "}"));
  const bool follows_count = route.uses == item_use::count || route.uses == item_use::up_to_count;
  if (follows_count && !count_source.empty())
    check = body.add_aggregate("counted_job", {check, count_source});
  return {.job = check, .count = route.count};
}

}  // namespace

generated_code generate_code(job_source& job) {
  const backend_kind backend = job.pieces.target().backend;
  const std::string count_source = job.given.has("future_count") ? add_future_count(job) : "";
  const std::string checks = job.body.checks().empty() ? "" : add_check_job(job, count_source);
  entry_work work{.job = job.variable, .checks = checks, .resident_blocks = job.later_phases};
  std::vector<checked_route> checked_routes;
  if (!job.keeps_last_items) {
    for (const output_route& route : job.body.routes()) {
      work.repeat_checks.push_back(add_repeat_check(job, route, count_source));
      checked_routes.push_back({route.role, route.uses});
    }
  }

  const bool has_teams = job.given.has("team_size");
  if (has_teams && backend == backend_kind::simulator)
    job.body.add_statement("lanefold::detail::set_launch_shape(tiles);");

  code_writer writer(job.pieces, job.body, has_teams ? caller::teams : caller::lone_threads);
  if (job.includes_cub && backend == backend_kind::cuda) writer.include_last_with_cub();
  work.resident_blocks.insert(work.resident_blocks.begin(), job.least_resident_blocks);
  // A kernel that is held to few registers does not link with a function that was compiled apart for more.
  if (!writer.can_inline_all()) std::ranges::fill(work.resident_blocks, 0);
  write_algorithm_entry(writer.write_definitions(job.code_header(job.folder), job.rules), backend, job.body,
                        work);

  generated_code generated = std::move(writer).finish();
  generated.algorithm = job.given.declared().name;
  generated.module.phases = static_cast<int>(work.resident_blocks.size());
  generated.accumulator = job.accumulator;
  generated.scheduler = job.scheduler;
  generated.contract.check_count = job.check_count;
  generated.contract.checked_routes = std::move(checked_routes);
  return generated;
}

generated_code generate_kernel_code(builder& pieces, entry_body& body, const conversions& rules) {
  code_writer writer(pieces, body, caller::custom_kernel);
  write_kernel_entry(writer.write_definitions({}, rules), pieces.target().backend, body);

  generated_code generated = std::move(writer).finish();
  generated.algorithm = "kernel";
  return generated;
}

}  // namespace lanefold::runtime
