#include "tenon/driver/aot/c_header.h"

#include <cstddef>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "tenon/driver/aot/c_shapes.h"
#include "tenon/driver/aot/embedded.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/printer.h"

namespace tenon {
namespace {

constexpr std::string_view kTensorTypes =
    R"(#if !defined(DLPACK_DLPACK_H_) && defined(__has_include)
#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif
#endif

/* Where the compiler cannot find DLPack's header, this is a copy. It has the same guard, so the real one
 * may still be included later. Some generated headers declare just a part of it, under the second name. */
#if !defined(DLPACK_DLPACK_H_) && !defined(TENON_DLPACK_SUBSET_)
$0
#endif
)";

// Nothing in the result can end a comment, start one, or continue a line.
std::string InComment(std::string_view text) {
  std::string plain(text);
  absl::c_replace_if(plain, absl::ascii_iscntrl, ' ');
  return absl::StrReplaceAll(absl::StrReplaceAll(plain, {{"*/", "* /"}}),
                             {{"/*", "/ *"}, {"??", "? ? "}});
}

std::string CommentOn(const Param& param, bool is_output) {
  if (!param.buffer)
    return param.var.type().name() +
           (param.var.type().is_float() && param.var.type().bits == 16 ? ", as its bits" : "");
  const auto print = [](std::string* out, const Expr& extent) { out->append(ToScript(extent)); };
  return absl::StrCat(param.buffer->dtype.name(), "[",
                      absl::StrJoin(param.buffer->shape, ", ", print), "]",
                      is_output ? ", written" : "");
}

}  // namespace

std::string CHeaderFor(const PrimFunc& func) {
  const std::string symbol = SymbolOf(func);
  const std::vector<size_t> outputs = OutputsOf(func);
  std::string parameters;
  for (size_t i = 0; i < func.params.size(); ++i) {
    // Named only in the comment: in C, a name such as I or NULL may be a macro.
    absl::StrAppend(
        &parameters, ",\n    ", CTypeOf(func.params[i]), " /* ",
        InComment(absl::StrCat(func.params[i].name(), ": ",
                               CommentOn(func.params[i], absl::c_linear_search(outputs, i)))),
        " */");
  }
  return absl::Substitute(R"($4
#ifndef TENON_KERNEL_$0_H_
#define TENON_KERNEL_$0_H_

$1
$2
#ifdef __cplusplus
extern "C"
#endif
int32_t $0(
    TenonContext* context$3);
$5
#endif
)",
                          symbol, EmbeddedAbiHeader().front(),
                          absl::Substitute(kTensorTypes, EmbeddedDlpackHeader().front()),
                          parameters, kHeaderMark, CShapesFunctionFor(func));
}

}  // namespace tenon
