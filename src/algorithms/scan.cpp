#include <lanefold/algorithms/fold/scan/job.hpp>
#include <lanefold/algorithms/fold/scan/schedule.hpp>

#include "algorithms/fold.hpp"
#include "generate/packets.hpp"

namespace lanefold::runtime {

job_recipe write_job(builder& pieces, const scan_description& scan) {
  const bool is_exclusive = scan_kind(scan.fold, scan.is_exclusive) == detail::fold_kind::exclusive_scan;
  const checked_fold checked = check_fold(pieces.types(), scan.fold, scan.total);
  job_recipe recipe(pieces, "scan", checked.rules);
  recipe.scheduler = detail::scan_scheduler(checked.bytes());
  recipe.least_resident_blocks =
      detail::scan_resident_blocks(checked.bytes(), packets_of(*scan.fold.input).leaf_bytes);

  entry_body& body = recipe.body;
  std::vector<std::string> members = add_fold(body, scan.fold, item_use::count);
  const iterator no_total = discard_iterator(checked.accumulator);
  members.push_back(
      body.add_operand(scan.total != nullptr ? *scan.total : no_total, operand_role::total, item_use::one));
  recipe.job = body.add_aggregate(
      "scan_job", members,
      concatenate(body.types().spell(checked.accumulator), is_exclusive ? ", true" : ", false"));
  return recipe;
}

}  // namespace lanefold::runtime
