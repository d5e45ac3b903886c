#include "tenon/driver/aot/ffi_exports.h"

#include <cstdint>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/substitute.h"
#include "tenon/driver/compile.h"
#include "tenon/runtime/ffi.h"

namespace tenon {

std::string FfiExportsFor(const PrimFunc& func) {
  std::string parameters;
  for (const Param& param : func.params) {
    const DLDataType type = param.var.type().ToDLPack();
    absl::SubstituteAndAppend(&parameters, "{\"$0\", $1, $2}, ", absl::CEscape(param.name()),
                              param.buffer ? FfiParameter::kTensor : int32_t{type.code},
                              int{type.bits});
  }
  std::string source = absl::Substitute(R"(
int $0(void*, void* const*);
int TenonCallFromFfi(const void*, const void*, int, void*);
static const struct { const char* name; int code, bits; } parameters[] = {$1{0, 0, 0}};
static const struct { int (*entry)(void*, void* const*); const void* parameters; int count; }
    kernel = {$0, parameters, $2};
)",
                                        PackedSymbolOf(func), parameters, func.params.size());
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  for (const std::string& name : std::set<std::string>{"main", func.name, SymbolOf(func)}) {
    if (!absl::c_all_of(name, is_plain)) continue;
    absl::SubstituteAndAppend(&source, R"(
int __tvm_ffi_$0(void* self, const void* arguments, int count, void* result) {
  (void)self;
  return TenonCallFromFfi(&kernel, arguments, count, result);
}
)",
                              name);
  }
  return source;
}

}  // namespace tenon
