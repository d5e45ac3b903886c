#include "tenon/transforms/expand/expand.h"

#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/call_graph.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/try.h"
#include "tenon/transforms/expand/inline_calls.h"
#include "tenon/transforms/expand/lower_collectives.h"
#include "tenon/transforms/expand/lower_exits.h"
#include "tenon/transforms/expand/prepare_c_calls.h"
#include "tenon/transforms/expand/resolve_pointers.h"

namespace tenon {
namespace {

constexpr size_t kMaxCallDepth = 64;

class Expander {
 public:
  explicit Expander(const Module& module) : module_(module) {}

  // Lowers the function's exits and inlines its calls of the module's functions. Caches the result.
  absl::StatusOr<const Routine*> Flatten(const PrimFunc& func) {
    if (const auto done = routines_.find(&func); done != routines_.end()) return &done->second;
    if (func.result != kVoid && !func.result.is_number())
      return ErrorAt(func.span, "a function can return only a number");
    Routine routine{func};
    if (func.result != kVoid)
      routine.result = Buffer({.name = "result", .dtype = func.result, .span = func.span});
    callers_.push_back(&func);
    const auto find = [&](const Call& call, const Span& span) -> absl::StatusOr<const Routine*> {
      const PrimFunc* callee = FindCallee(module_, call);
      if (callee == nullptr) return nullptr;
      if (absl::c_any_of(callers_,
                         [&](const PrimFunc* caller) { return caller->name == callee->name; }))
        return ErrorAt(span, absl::StrCat("'", callee->name, "' calls itself"),
                       "calls are inlined, so write the recursion as a loop");
      if (callers_.size() > kMaxCallDepth)
        return ErrorAt(span,
                       absl::StrCat("calls are nested more than ", kMaxCallDepth, " deep here"));
      return Flatten(*callee);
    };
    routine.value = AsOneExpression(func);
    routine.func.body = TENON_TRY(
        InlineCalls(func.WithBody(TENON_TRY(LowerExits(func.body, routine.result))), find));
    callers_.pop_back();
    return &routines_.emplace(&func, std::move(routine)).first->second;
  }

 private:
  const Module& module_;
  std::vector<const PrimFunc*> callers_;
  std::map<const PrimFunc*, Routine> routines_;
};

}  // namespace

absl::StatusOr<PrimFunc> ExpandScript(const PrimFunc& func, const Module& module) {
  Expander expander(module);
  const Routine& routine = *TENON_TRY(expander.Flatten(func));
  PrimFunc expanded = routine.func;
  if (routine.result) {
    BufferNode result = *routine.result;
    while (absl::c_any_of(func.params,
                          [&](const Param& param) { return param.name() == result.name; }))
      result.name += '_';
    const Buffer& named =
        expanded.params
            .emplace_back(Var("result_handle", kHandle, func.span), Buffer(std::move(result)))
            .buffer;
    expanded.body = Substitute(expanded.body, {}, {{routine.result, named}});
    expanded.result = kVoid;
  }
  expanded.body = TENON_TRY(LowerCollectives(expanded.body));
  expanded = TENON_TRY(ResolvePointers(expanded));
  expanded.body = PrepareCCalls(expanded.body);
  return expanded.body == func.body
             ? expanded
             : expanded.WithBody(WithoutStaleRegions(func.body, expanded.body));
}

}  // namespace tenon
