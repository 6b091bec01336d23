// Spells described types in C++, and defines the structs among them.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "describe/type.hpp"
#include "generate/source_writer.hpp"

namespace lanefold::runtime {

// Holds the user's structs and ops. It is inline, so the prelude sees its names, yet inside it they hide
// any global namesakes, such as CUDA's float2.
inline constexpr const char* user_namespace = "lanefold_user";

class type_definitions {
 public:
  // A spelling that is valid anywhere. The type, and those inside it, will be defined.
  std::string spell(const type& described);

  void write(source_writer& out, const std::set<const type*>& zip_items);

 private:
  std::string name_of_record(const type& record);
  std::string declare(const type& held, const std::string& name);
  void write_struct(source_writer& out, const type& record);
  void write_zip_record(source_writer& out, const type& record);

  std::vector<const type*> records_;  // Each after those that it needs.
};

}  // namespace lanefold::runtime
