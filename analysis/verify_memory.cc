#include "tenon/analysis/verify_memory.h"

#include <ranges>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

constexpr std::string_view kDeviceTargets[] = {"vulkan",  "cuda", "nvptx",      "opencl",
                                               "metal",   "rocm", "opengl",     "webgpu",
                                               "sdaccel", "aocl", "aocl_sw_emu"};

bool IsThreadEnvironment(const Stmt& stmt) {
  if (const auto* attribute = stmt.As<Attribute>()) return RunsOnDevice(*attribute);
  return stmt.As<For>() && stmt.As<For>()->kind == LoopKind::kThreadBound;
}

class HostAccessFinder : public Visitor {
 public:
  explicit HostAccessFinder(const PrimFunc& func) {
    for (const Param& param : func.params) {
      if (param.var.type() == kHandle) arguments_[param.var] = param.name();
      if (param.buffer) arguments_[param.buffer->data] = param.name();
    }
    Visit(func.body);
  }

  std::vector<HostAccess> Take() { return std::move(found_); }

 private:
  void Visit(const Expr& expr) override {
    if (const Call* address = AsCall(expr, Intrinsic::kAddressOf))
      return VisitChildren(address->args[0]);
    if (const auto* let = expr.As<Let>()) Bind(let->var, let->value);
    if (const auto* load = expr.As<BufferLoad>())
      Record(load->buffer->data, load->indices, expr.span());
    if (const auto* load = expr.As<FlatLoad>()) Record(load->data, {load->index}, expr.span());
    VisitChildren(expr);
  }

  void Visit(const Stmt& stmt) override {
    if (IsThreadEnvironment(stmt)) return;
    statement_ = stmt;
    if (const auto* let = stmt.As<LetStmt>()) Bind(let->var, let->value);
    if (const auto* store = stmt.As<BufferStore>())
      Record(store->buffer->data, store->indices, stmt.span());
    if (const auto* store = stmt.As<FlatStore>()) Record(store->data, {store->index}, stmt.span());
    if (const auto* block = stmt.As<Block>()) {
      for (const BlockAxis& axis : block->axes) Bind(axis.var, axis.value);
      for (const MatchBuffer& match : block->matches)
        Bind(match.buffer->data, match.source.buffer->data);
    }
    if (stmt.As<For>()) loops_.push_back(stmt);
    VisitChildren(stmt);
    if (stmt.As<For>()) loops_.pop_back();
  }

  void Bind(const Var& var, const Expr& value) {
    values_[var] = value;
    Expr source = value;
    while (const Call* field = AsCall(source, Intrinsic::kStructGet)) source = Expr(field->args[0]);
    if (const Call* address = AsCall(source, Intrinsic::kAddressOf))
      source = Expr(address->args[0].As<BufferLoad>()->buffer->data);
    if (const auto found = arguments_.find(Var::From(source)); found != arguments_.end())
      arguments_[var] = std::string(found->second);
  }

  void AddFeeding(const Expr& expr, absl::flat_hash_set<Var>& feeding) const {
    for (const Var& var : VarsOf(expr)) {
      if (feeding.insert(var).second && values_.contains(var)) AddFeeding(values_.at(var), feeding);
    }
  }

  void Record(const Var& data, const std::vector<Expr>& indices, const Span& span) {
    const auto argument = arguments_.find(data);
    if (argument == arguments_.end()) return;
    if (std::exchange(reported_, statement_) != statement_) {
      absl::flat_hash_set<Var> feeding;
      for (const Expr& index : indices) AddFeeding(index, feeding);
      HostAccess& access = found_.emplace_back(HostAccess{span ? span : statement_.span()});
      for (const Stmt& loop : std::views::reverse(loops_)) {
        access.outermost_loop = loop;
        if (feeding.contains(loop.As<For>()->var)) access.loop_to_bind = loop.As<For>()->var;
      }
      if (!loops_.empty() && !access.loop_to_bind)
        access.loop_to_bind = loops_.front().As<For>()->var;
    }
    std::vector<std::string>& names = found_.back().arguments;
    if (!absl::c_linear_search(names, argument->second)) names.push_back(argument->second);
  }

  absl::flat_hash_map<Var, std::string> arguments_;  // The argument behind each pointer.
  VarMap values_;
  std::vector<Stmt> loops_;
  Stmt statement_;
  Stmt reported_;
  std::vector<HostAccess> found_;
};

}  // namespace

absl::StatusOr<std::vector<HostAccess>> FindHostAccesses(const PrimFunc& func) {
  if (!func.target) {
    return ErrorAt(func.span,
                   absl::StrCat("cannot verify the memory of '", func.name, "': it has no target"),
                   "name one, as in T.func_attr({\"target\": T.target(\"vulkan\")})");
  }
  if (!absl::c_linear_search(kDeviceTargets, func.target->kind) ||
      !HasDefaultCallingConvention(func))
    return std::vector<HostAccess>();
  return HostAccessFinder(func).Take();
}

absl::Status ReportHostAccesses(const std::vector<HostAccess>& accesses) {
  Findings findings;
  for (const HostAccess& access : accesses) {
    const std::string names = absl::StrCat("'", absl::StrJoin(access.arguments, "', '"),
                                           access.arguments.size() == 1 ? "' is" : "' are");
    const std::string fix =
        access.loop_to_bind
            ? absl::StrCat("bind the loop over '", access.loop_to_bind.name(),
                           "' to threads, with T.thread_binding(..., thread=\"threadIdx.x\")")
            : "put it in a loop such as T.thread_binding(1, thread=\"threadIdx.x\")";
    const std::string where = access.loop_to_bind
                                  ? absl::StrCat(": the loop over '", access.loop_to_bind.name(),
                                                 "' is not bound to threads")
                                  : "";
    findings.Add(
        ErrorAt(access.span,
                absl::StrCat(names, " in the device's memory, but the host would run this", where),
                absl::StrCat(fix, ", or leave the whole nest to --schedule auto")));
  }
  return findings.status();
}

absl::Status VerifyMemory(const PrimFunc& func) {
  return ReportHostAccesses(TENON_TRY(FindHostAccesses(func)));
}

absl::Status VerifyMemory(const Module& module) {
  Findings findings;
  for (const PrimFunc& func : module.functions) findings.Add(VerifyMemory(func));
  return findings.status();
}

}  // namespace tenon
