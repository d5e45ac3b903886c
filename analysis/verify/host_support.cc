#include "tenon/analysis/verify/host_support.h"

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/semantics/c_functions.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"

namespace tenon {
namespace {

constexpr size_t kMaxFindings = 20;

bool IsCType(DataType type) { return !type.is_vector() && (!type.is_float() || type.bits >= 32); }

class Checker : public Visitor {
 public:
  Findings findings{kMaxFindings};

 private:
  void Report(const Span& span, std::string_view message, std::string_view hint = "") {
    if (!findings.is_full()) findings.Add(ErrorAt(span, message, hint));
  }

  void Report(const ProducerRef& producer, const Span& span) {
    Report(span, absl::StrCat("the tensor '", producer->name(), "' has no buffer"));
  }

  void CheckOwned(const Var& data, const Span& span) {
    if (owned_.insert(data).second)
      Report(span, absl::StrCat("nothing says how much memory is behind '", data.name(), "'"),
             "take it as a T.Buffer, or allocate it with T.alloc_buffer");
  }

  void CheckCCall(const Call& call, const Span& span) {
    const size_t floats =
        absl::c_count_if(call.args, [](const Expr& arg) { return arg.type().is_float(); });
    if (!IsCType(call.type) || !absl::c_all_of(call.args, [](const Expr& arg) {
          return IsCType(arg.type()) && arg.type() != kVoid;
        }))
      Report(span, "a C function takes and gives only integers, float32, float64 and pointers");
    if (floats > kMaxCFloats || call.args.size() - 1 - floats > kMaxCIntegers)
      Report(span, absl::StrCat("a C function takes at most ", kMaxCFloats, " floats and ",
                                kMaxCIntegers, " other arguments"));
  }

  void Visit(const Expr& expr) override {
    const Span& span = expr.span();
    if (const auto* load = expr.As<ProducerLoad>()) Report(load->producer, span);
    if (const auto* load = expr.As<FlatLoad>()) CheckOwned(load->data, span);
    if (const Call* call = AsCall(expr, Intrinsic::kCallExtern)) CheckCCall(*call, span);
    const auto* call = expr.As<Call>();
    if (call == nullptr || CanRun(call->callee)) return VisitChildren(expr);
    const std::string name = call->callee == Intrinsic::kOpaque
                                 ? NameOf(*call)
                                 : absl::StrCat("T.", InfoOf(call->callee).name);
    if (call->callee < Intrinsic::kStructGet)
      return Report(span, absl::StrCat(name, " cannot run until ReadScript has expanded it"));
    Report(span, absl::StrCat(name,
                              " belongs to TVM's own runtime or to one vendor's hardware: it can "
                              "be read and printed, but not run"));
  }

  void Visit(const Stmt& stmt) override {
    if (const auto* store = stmt.As<ProducerStore>()) Report(store->producer, stmt.span());
    if (const auto* realize = stmt.As<ProducerRealize>()) Report(realize->producer, stmt.span());
    if (const auto* store = stmt.As<FlatStore>()) CheckOwned(store->data, stmt.span());
    VisitChildren(stmt);
  }

  using Visitor::Define;
  void Define(const Buffer& buffer) override {
    if (buffer->is_view) CheckOwned(buffer->data, buffer->span);
    owned_.insert(buffer->data);
    Visitor::Define(buffer);
  }

  absl::flat_hash_set<Var> owned_;
};

}  // namespace

absl::Status CheckHostSupport(const PrimFunc& func) {
  Checker checker;
  checker.VisitFunction(func);
  return checker.findings.status();
}

std::vector<Expr> CCallsOf(const PrimFunc& func) {
  std::vector<Expr> calls;
  ForEachExpr(func.body, [&](const Expr& expr) {
    if (AsCall(expr, Intrinsic::kCallExtern)) calls.push_back(expr);
  });
  return calls;
}

}  // namespace tenon
