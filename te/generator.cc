#include "tenon/te/generator.h"

#include <iostream>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tenon/ir/script/printer.h"

namespace tenon::te {

int64_t Defines::Int(const std::string& name, int64_t otherwise) {
  const std::string text = Text(name, absl::StrCat(otherwise));
  if (int64_t value = 0; absl::SimpleAtoi(text, &value)) return value;
  problem_ = absl::StrCat("'", name, "' takes a whole number, not '", text, "'");
  return otherwise;
}

std::string Defines::Text(const std::string& name, const std::string& otherwise) {
  asked_.insert(name);
  const auto given = values_.find(name);
  return given != values_.end() ? given->second : otherwise;
}

int RunGenerator(int argc, const char* const* argv,
                 absl::FunctionRef<absl::StatusOr<PrimFunc>(Defines&)> generate) {
  const auto misuse = [](std::string_view problem) {
    std::cerr << "error: " << problem << "\n";
    return 2;
  };
  Defines defines;
  for (std::string_view word : std::span(argv, argc).subspan(1)) {
    if (!absl::StrContains(word, '=') || !absl::ConsumePrefix(&word, "-D"))
      return misuse(absl::StrCat("expected -DNAME=VALUE, not '", word, "'"));
    const std::pair<std::string, std::string> pair = absl::StrSplit(word, absl::MaxSplits('=', 1));
    defines.values_[pair.first] = pair.second;
  }
  const absl::StatusOr<PrimFunc> func = generate(defines);
  if (!defines.problem_.empty()) return misuse(defines.problem_);
  if (!func.ok()) {
    std::cerr << func.status().message() << "\n";
    return 1;
  }
  for (const auto& [name, value] : defines.values_) {
    if (!defines.asked_.contains(name))
      return misuse(absl::StrCat("the generator never asks for '", name, "'"));
  }
  return std::cout << ToScript(*func) << std::flush ? 0 : 1;
}

}  // namespace tenon::te
