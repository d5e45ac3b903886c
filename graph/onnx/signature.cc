#include "tenon/graph/onnx/signature.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/types.h"
#include "tenon/ir/data_type.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon::graph {
namespace {

absl::Status CheckInputs(std::string_view letters, const std::vector<ElementType>& types) {
  ElementType floats = ElementType::kUnknown;
  for (size_t n = 0; n < std::max(types.size(), letters.size()); ++n) {
    const char letter = n < letters.size() ? letters[n] : '-';
    if (n >= types.size() || types[n] == ElementType::kUnknown) {
      if (absl::ascii_isupper(letter)) return Refusal("its input ", n, " is left out");
      continue;
    }
    const char kind = absl::ascii_tolower(letter);
    if (kind == '-') return Refusal("Tenon does not take its input ", n);
    const DataType type = TENON_TRY(StoredTypeOf(types[n]));
    if (kind == 'f' && floats == ElementType::kUnknown && type.is_float()) floats = types[n];
    if (kind == 'f' ? types[n] != floats : kind == 'i' ? !type.is_integer() : type.is_bool())
      return Refusal("its input ", n, " cannot be of ", NameOf(types[n]));
  }
  return absl::OkStatus();
}

// How a signature that takes this value may spell the attribute.
std::vector<std::string> SpellingsOf(const std::string& name, const Attribute& value) {
  if (const auto* number = std::get_if<int64_t>(&value))
    return {name, absl::StrCat(name, "=", *number)};
  if (const auto* number = std::get_if<float>(&value))
    return {name + ".", absl::StrCat(name, "=", *number)};
  if (const auto* text = std::get_if<std::string>(&value)) return {absl::StrCat(name, "=", *text)};
  return {};
}

}  // namespace

absl::Status OperatorSignature::Check(const Node& node,
                                      const std::vector<ElementType>& types) const {
  const std::vector<std::string> taken = absl::StrSplit(attributes, ' ', absl::SkipEmpty());
  for (const auto& [name, value] : node.attributes) {
    if (absl::c_find_first_of(taken, SpellingsOf(name, value)) == taken.end())
      return Refusal("Tenon does not take its attribute '", Printable(name),
                     "', or not with that value");
  }
  return CheckInputs(inputs, types);
}

}  // namespace tenon::graph
