#include <lanefold/algorithms/fold/segmented/schedule.hpp>

#include "algorithms/fold.hpp"
#include "algorithms/runs.hpp"

namespace lanefold::runtime {
namespace {

job_recipe start_recipe(builder& pieces, const char* name, const conversions& rules, int accumulator_bytes) {
  job_recipe recipe(pieces, name, rules);
  recipe.folder = "segmented";
  recipe.scheduler = detail::key_scheduler(accumulator_bytes);
  return recipe;
}

// `adaptor` names a function that the results' iterator goes through, if any.
std::string add_keyed_output(job_recipe& recipe, const iterator& keys, const iterator& out_keys,
                             const iterator& out, const iterator& out_count, std::string_view adaptor = {}) {
  check_writable(out_keys, "the output of keys");
  recipe.rules.check_store(*keys.item, out_keys, "the keys and their output");
  entry_body& body = recipe.body;
  const std::string key_output = body.add_bounded_output(out_keys, operand_role::result_keys);
  const std::string output = body.add_bounded_output(out, operand_role::results, adaptor);
  const std::string count = add_count_output(recipe, out_count, operand_role::result_count, item_use::one);
  return body.add_variable(concatenate("lanefold::detail::keyed_output<",
                                       types_of({key_output + ".items", output + ".items", count}), ">{",
                                       join({key_output, output, count}), "}"));
}

}  // namespace

job_recipe write_job(builder& pieces, const scan_by_key_description& scan) {
  const detail::fold_kind kind = scan_kind(scan.fold, scan.is_exclusive);
  const checked_fold checked = check_fold(pieces.types(), scan.fold, nullptr, {scan.runs.keys.piece});
  job_recipe recipe = start_recipe(pieces, "scan_by_key", checked.rules, checked.bytes());

  entry_body& body = recipe.body;
  const std::string runs = add_runs(body, scan.runs);
  const std::string output = body.add_operand(*scan.fold.output, operand_role::output);
  recipe.job =
      add_segmented_job(body, checked.accumulator, kind, runs, add_segment_fold(body, scan.fold, output));
  return recipe;
}

job_recipe write_job(builder& pieces, const reduce_by_key_description& reduce) {
  const auto& [runs, fold, out_keys, out_count] = reduce;
  const checked_fold checked =
      check_fold(pieces.types(), fold, nullptr, {runs.keys.piece, out_keys.piece, out_count.piece});
  job_recipe recipe = start_recipe(pieces, "reduce_by_key", checked.rules, checked.bytes());

  entry_body& body = recipe.body;
  const std::string cuts = add_runs(body, runs);
  const std::string output = add_keyed_output(recipe, *runs.keys, *out_keys, *fold.output, *out_count);
  recipe.job = add_segmented_job(body, checked.accumulator, detail::fold_kind::reduce, cuts,
                                 add_segment_fold(body, fold, output));
  return recipe;
}

// A sum of ones by key.
job_recipe write_job(builder& pieces, const run_length_description& encode) {
  const auto& [runs, out_keys, out_lengths, out_count] = encode;
  // As in the templates' has_narrow_lengths.
  const type& stored = *out_lengths->item;
  const bool is_narrow =
      out_lengths->kind == iterator_kind::buffer && stored.is_integer() && stored.bytes <= 4;
  const type& length = pieces.types().scalar(is_narrow ? scalar_kind::u32 : scalar_kind::i64);
  const conversions rules({runs.keys.piece, out_keys.piece, out_lengths.piece, out_count.piece});
  check_writable(*out_lengths, "the output of lengths");
  rules.check_store(length, *out_lengths, "the lengths and their output");
  job_recipe recipe = start_recipe(pieces, "run_length_encode", rules, static_cast<int>(length.bytes));

  entry_body& body = recipe.body;
  body.include("algorithms/fold/segmented/run_lengths.hpp");
  const char* adaptor = is_narrow ? "narrow_length_output" : "exact_output";
  const std::string cuts = add_runs(body, runs, operand_role::input);
  recipe.job =
      add_segmented_job(body, length, detail::fold_kind::reduce, cuts,
                        {body.add_iterator("constant", {body.add_variable(length.name + "{1}")}),
                         add_keyed_output(recipe, *runs.keys, *out_keys, *out_lengths, *out_count, adaptor),
                         is_narrow ? body.add_variable("lanefold::detail::add_narrow_lengths{}")
                                   : body.add_op(builtin_op("plus")),
                         body.add_variable("lanefold::no_init_t{}")});
  return recipe;
}

}  // namespace lanefold::runtime
