#include "tenon/ir/script/statements/dialect.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace tenon::script {
namespace {

// Syntax that marks the oldest dialect. Tenon prints T.load and T.store too, but the wrong guess is
// harmless there, since it never prints an integer `/`.
bool IsOnlyInOldest(const Syntax& part) {
  if (part.form == Form::kSubscript)
    return part[0].word == "Buffer" || (part[0].form == Form::kMember && part[0].word == "data");
  const std::string_view name = part.word;
  return part.form == Form::kMember && (name == "var" || name == "load" || name == "store" ||
                                        name == "buffer_decl" || name == "preflattened_buffer");
}

}  // namespace

Dialect DialectOf(const Syntax& definition, bool imports_tirx) {
  const auto has_keyword = [&](std::string_view word) {
    bool found = false;
    ForEachPart(definition[0], [&](const Syntax& part) {
      found = found || (part.form == Form::kKeyword && part.word == word);
    });
    return found;
  };
  if (has_keyword("python")) return Dialect::kPython;
  if (imports_tirx || has_keyword("s_tir")) return Dialect::kTirx;
  // Every function of TVM 0.8 takes only handles, and is annotated `-> None`.
  bool is_oldest = definition[3].word == "None" && !definition[1].parts.empty() &&
                   absl::c_all_of(definition[1].parts, [](const Syntax& parameter) {
                     return parameter[1].word == "handle";
                   });
  ForEachPart(definition,
              [&](const Syntax& part) { is_oldest = is_oldest || IsOnlyInOldest(part); });
  return is_oldest ? Dialect::kOldest : Dialect::kTir;
}

bool ImportsTirx(std::string_view file) {
  for (std::string_view line : absl::StrSplit(file, '\n')) {
    line = absl::StripLeadingAsciiWhitespace(
        absl::StripPrefix(absl::StripLeadingAsciiWhitespace(line), "#"));
    if (!line.starts_with("from tvm") && !line.starts_with("import tvm")) continue;
    if (absl::StrContains(line, "script") &&
        absl::StrContains(line.substr(0, line.find('#')), "tirx"))
      return true;
  }
  return false;
}

}  // namespace tenon::script
