#include <cstddef>
#include <string>
#include <string_view>

#include "absl/log/absl_check.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "tenon/driver/read_script.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/printer.h"

namespace tenon {

// A script is refused, or gives functions whose text reads back and prints the same.

namespace {

void TryScript(std::string_view text) {
  const absl::StatusOr<Module> module = ReadScriptAsWritten(text);
  if (!module.ok()) return;
  ReadScript(text).IgnoreError();
  const std::string printed = ToScript(*module);
  const absl::StatusOr<Module> again = ReadScriptAsWritten(printed);
  // Printing adds a root block and spells named expressions out, which may pass a limit.
  if (absl::StrContains(again.status().message(), " deep")) return;
  ABSL_CHECK_OK(again) << printed;
  ABSL_CHECK_EQ(ToScript(*again), printed);
}

}  // namespace
}  // namespace tenon

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  tenon::TryScript({data, size});
  return 0;
}
