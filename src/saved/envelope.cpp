#include "saved/envelope.hpp"

#include "cache/checksum.hpp"
#include "cache/encoding.hpp"
#include "saved/description_format.hpp"

namespace lanefold::runtime {
namespace {

// The first and last bytes do not survive being handled as text.
constexpr std::string_view envelope_mark = "\x89LFPLAN\n";

}  // namespace

std::string seal_envelope(std::string_view contents) {
  encoder out;
  out.raw(envelope_mark);
  out.u32(saved_format_version);
  out.string(contents);
  out.u64(checksum(out.bytes()));
  return out.take();
}

std::string_view open_envelope(std::string_view bytes) {
  if (!bytes.starts_with(envelope_mark))
    refuse("the data is not a saved plan: it does not begin as one does");
  decoder in(bytes.substr(envelope_mark.size()), saved_plan_subject);
  const std::uint32_t version = in.u32();
  const std::string_view contents = in.string();
  const std::uint64_t expected = in.u64();
  in.expect_end();
  if (checksum(bytes.substr(0, bytes.size() - sizeof expected)) != expected)
    in.damaged("its checksum is wrong");

  if (version == 0) in.damaged("its format version is 0");
  if (version > saved_format_version) {
    fail(error_code::unsupported, "the saved plan has format version ", version,
         ", from a later release: this one reads up to version ", saved_format_version);
  }
  return contents;
}

}  // namespace lanefold::runtime
