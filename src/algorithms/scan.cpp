#include <lanefold/algorithms/scan/schedule.hpp>

#include "algorithms/fold.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {

blueprint generate_scan(builder& pieces, const scan_description& scan) {
  if (scan.is_exclusive && scan.fold.init == nullptr) refuse("an exclusive scan needs an init");
  const checked_fold checked = check_fold(pieces.types(), scan.fold, scan.total);

  entry_body body;
  std::vector<std::string> members = add_fold(body, scan.fold, false);
  const iterator no_total = discard_iterator(checked.accumulator);
  members.push_back(
      body.add_operand(scan.total != nullptr ? *scan.total : no_total, operand_role::total, item_use::one));
  const std::string job = body.add_variable(
      concatenate("lanefold::detail::scan_job<", body.types().spell(checked.accumulator), ", ",
                  scan.is_exclusive ? "true" : "false", ", ", types_of(members), ">{", join(members), "}"));

  const auto bytes = static_cast<int>(checked.accumulator.bytes);
  const detail::scheduler scheduler{
      {bytes, detail::packet_length_of(bytes)}, detail::scan_schedule, detail::scan_scratch_bound};
  return write_blueprint(pieces, body, checked.rules,
                         {.algorithm = "scan", .job = job, .scheduler = scheduler});
}

}  // namespace lanefold::runtime
