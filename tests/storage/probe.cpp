// Another process, for tests of what outlives one. It builds or loads a gather, and reports on one line.
//
// Each argument is name=value: a member of gather_recipe, or
//   fault=KIND    see support/faults.hpp
//   load=FILE     loads the plan instead of building it
//   save=FILE     saves it, with each of the architectures given as also=ARCH
//   values=N      gathers from N, N + 1 and N + 2

#include <chrono>
#include <iostream>
#include <map>

#include "storage/support/faults.hpp"
#include "storage/support/plans.hpp"

namespace lanefold::test {
namespace {

class arguments {
 public:
  arguments(int count, char** words) {
    for (const std::string word : std::vector(words + 1, words + count)) {
      const std::size_t equals = word.find('=');
      values_[word.substr(0, equals)].push_back(word.substr(equals + 1));
    }
  }

  [[nodiscard]] std::string last(const std::string& name, const std::string& otherwise = {}) const {
    return values_.contains(name) ? values_.at(name).back() : otherwise;
  }

  [[nodiscard]] std::vector<const char*> all(const std::string& name) const {
    std::vector<const char*> texts;
    if (!values_.contains(name)) return texts;
    for (const std::string& value : values_.at(name)) texts.push_back(value.c_str());
    return texts;
  }

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

gather_recipe recipe_of(const arguments& given) {
  const gather_recipe usual;
  return {.target = given.last("target", usual.target),
          .entry = given.last("entry", usual.entry),
          .source = given.last("source"),
          .prelude = given.last("prelude"),
          .option = given.last("option"),
          .linked_file = given.last("linked_file"),
          .real_comes_first = given.last("real_comes_first") != "no"};
}

void probe(const arguments& given) {
  const gather_recipe recipe = recipe_of(given);
  const bool is_cuda = recipe.target != "host" && recipe.target != "simulator";
  const std::string saved = given.last("load");
  bring_on_fault(given.last("fault"));

  const auto start = std::chrono::steady_clock::now();
  const owned_plan plan = saved.empty() ? build_gather(recipe)
                                        : load(read_bytes(saved), is_cuda ? recipe.target.c_str() : nullptr);
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;

  std::cout << "compiles=" << lf_compile_count() << " nvrtc=" << (is_nvrtc_loaded() ? "loaded" : "absent");
  if (is_cuda) {
    const std::string ptx = inspect(plan, LF_INSPECT_PTX);
    const std::size_t line = ptx.find(".target ");
    std::cout << " " << ptx.substr(line, ptx.find('\n', line) - line);
  } else {
    const int first = std::stoi(given.last("values", "5"));
    const std::vector<std::int32_t> out = run_gather(plan, {first, first + 1, first + 2});
    std::cout << " result=" << out[0] << "," << out[1];
  }
  std::cout << " milliseconds=" << elapsed.count() << "\n";
  if (!given.last("save").empty()) write_bytes(given.last("save"), save(plan, given.all("also")));
}

}  // namespace
}  // namespace lanefold::test

int main(int argc, char** argv) {
  try {
    lanefold::test::probe({argc, argv});
    return 0;
  } catch (const lanefold::error& failure) {
    std::cout << "status=" << static_cast<int>(failure.code()) << " " << failure.what() << "\n";
    return 1;
  }
}
