#include "storage/support/plans.hpp"

#include <array>
#include <fstream>
#include <memory>
#include <sstream>

namespace lanefold::test {
namespace {

void describe_mixed(lf_builder* builder, bool real_comes_first) {
  lf_field first{"real", lf_type_scalar(builder, LF_F32), 0};
  lf_field second{"whole", lf_type_scalar(builder, LF_I32), 0};
  if (!real_comes_first) std::swap(first, second);
  second.offset = 4;
  const std::array fields{first, second};
  lf_type_struct(builder, "mixed", 8, 4, fields.data(), fields.size());
}

const lf_op* describe_op(lf_builder* builder, const gather_recipe& recipe) {
  auto op = sized<lf_op_desc>();
  op.entry = recipe.entry.c_str();
  op.source = recipe.source.c_str();
  op.result = lf_type_scalar(builder, LF_I32);
  if (recipe.linked_file.empty()) return lf_op_create(builder, &op);

  auto file = sized<lf_code_desc>();
  file.path = recipe.linked_file.c_str();
  const lf_code* code = lf_code_create(builder, &file);
  op.code = &code;
  op.code_count = 1;
  return lf_op_create(builder, &op);
}

}  // namespace

owned_builder make_builder_for(const std::string& target, const std::string& prelude,
                               const std::string& option, std::uint32_t flags) {
  auto desc = sized<lf_target>();
  desc.flags = flags;
  if (target == "host") {
    desc.backend = LF_BACKEND_HOST;
  } else if (target == "simulator") {
    desc.backend = LF_BACKEND_SIMULATOR;
    desc.flags |= LF_TARGET_TINY_TILES;
  } else if (target != "cuda") {
    desc.arch = target.c_str();
  }
  const char* const only_option = option.c_str();
  desc.prelude = prelude.c_str();
  desc.options = &only_option;
  desc.option_count = option.empty() ? 0 : 1;

  lf_builder* made = nullptr;
  jit::check(lf_builder_create(&desc, &made));
  return {made, lf_builder_destroy};
}

owned_plan build_gather(const gather_recipe& recipe) {
  const owned_builder owner =
      make_builder_for(recipe.target, recipe.prelude, recipe.option, recipe.target_flags);
  lf_builder* const builder = owner.get();
  describe_mixed(builder, recipe.real_comes_first);
  const auto buffer = [&](lf_slot slot) {
    return lf_iter_buffer(builder, lf_type_scalar(builder, LF_I32), slot);
  };
  const lf_iter* gathered = lf_iter_permutation(builder, buffer(0), buffer(1));

  auto desc = sized<lf_transform_desc>();
  desc.in = &gathered;
  desc.in_count = 1;
  desc.out = buffer(2);
  desc.op = describe_op(builder, recipe);
  lf_plan* made = nullptr;
  jit::check(lf_transform_build(builder, &desc, &made));
  return {made, lf_plan_destroy};
}

std::vector<std::int32_t> run_gather(const owned_plan& plan, const std::vector<std::int32_t>& values) {
  const std::vector<std::int32_t> indices{1, 0};
  std::vector<std::int32_t> out(indices.size());
  compute(plan, std::ssize(out), {arg_of(values), arg_of(indices), arg_of(out)});
  return out;
}

void compute(const owned_plan& plan, std::int64_t count, const std::vector<lf_arg>& args,
             const lf_launch* launch) {
  auto call = sized<lf_call>();
  call.count = count;
  call.args = args.data();
  call.arg_count = args.size();
  call.launch = launch;
  jit::check(lf_plan_compute(plan.get(), &call));
}

std::string inspect(const owned_plan& plan, std::uint32_t what) {
  const char* text = nullptr;
  jit::check(lf_plan_inspect(plan.get(), what, &text));
  return text;
}

std::string save(const owned_plan& plan, const std::vector<const char*>& archs) {
  auto desc = sized<lf_save_desc>();
  desc.archs = archs.data();
  desc.arch_count = archs.size();
  void* data = nullptr;
  std::size_t bytes = 0;
  jit::check(lf_plan_save(plan.get(), &desc, &data, &bytes));
  const std::unique_ptr<void, decltype(&lf_free)> owner(data, lf_free);
  return {static_cast<const char*>(data), bytes};
}

owned_plan load(const std::string& saved, const char* arch) {
  auto desc = sized<lf_load_desc>();
  desc.arch = arch;
  lf_plan* made = nullptr;
  jit::check(lf_plan_load(saved.data(), saved.size(), &desc, &made));
  return {made, lf_plan_destroy};
}

bool is_nvrtc_loaded() { return read_bytes("/proc/self/maps").find("libnvrtc") != std::string::npos; }

std::string read_bytes(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void write_bytes(const std::filesystem::path& path, const std::string& bytes) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

}  // namespace lanefold::test
