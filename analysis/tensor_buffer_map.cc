#include "tenon/analysis/tensor_buffer_map.h"

#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"

namespace tenon {
namespace {

class Checker : public Visitor {
 public:
  void Visit(const Expr& expr) override {
    const Expr outer = std::exchange(place_.expr, expr);
    VisitChildren(expr);
    place_.expr = outer;
  }

  void Visit(const Stmt& stmt) override {
    const Place outer = std::exchange(place_, {stmt});
    VisitChildren(stmt);
    place_ = outer;
  }

  absl::Status Report(std::string_view step) const {
    if (!first_.buffer) return absl::OkStatus();
    return BrokenInvariant(
        absl::StrCat("after '", step, "', the tensor '", first_.buffer->origin->name(),
                     "' has two buffers: ", first_.Describe(), ", and ", second_.Describe()));
  }

 private:
  struct Place {
    std::string Describe() const {
      const std::string text = expr ? ToScript(expr) : stmt ? ToScript(stmt) : "the parameters";
      return absl::StrCat("'", buffer->name, "' in `", text.substr(0, text.find('\n')), "`");
    }

    Stmt stmt;
    Expr expr;
    Buffer buffer;
  };

  using Visitor::Define;
  void Define(const Buffer& buffer) override { Use(buffer); }

  void Use(const Buffer& buffer) override {
    if (!seen_.insert(buffer).second) return;
    // The buffer's layout may read other tensors.
    Visitor::Define(buffer);
    if (!buffer->origin || buffer->is_view) return;
    const Place here{place_.stmt, place_.expr, buffer};
    const auto [known, is_new] = places_.try_emplace(buffer->origin.get(), here);
    if (is_new || first_.buffer) return;
    first_ = known->second;
    second_ = here;
  }

  Place place_;
  absl::flat_hash_set<Buffer> seen_;
  absl::flat_hash_map<const Producer*, Place> places_;
  Place first_, second_;
};

template <class Root>
absl::Status Check(std::span<const Root> roots, std::string_view step) {
  Checker checker;
  for (const Root& root : roots) checker.Visit(root);
  return checker.Report(step);
}

}  // namespace

bool IsTensorBufferMapValid(const Expr& expr) { return CheckTensorBufferMap(expr, "").ok(); }
bool IsTensorBufferMapValid(const Stmt& stmt) { return CheckTensorBufferMap(stmt, "").ok(); }
bool IsTensorBufferMapValid(std::span<const Expr> exprs) { return Check(exprs, "").ok(); }
bool IsTensorBufferMapValid(std::span<const Stmt> stmts) { return Check(stmts, "").ok(); }

absl::Status CheckTensorBufferMap(const Expr& expr, std::string_view step) {
  return Check<Expr>({&expr, 1}, step);
}

absl::Status CheckTensorBufferMap(const Stmt& stmt, std::string_view step) {
  return Check<Stmt>({&stmt, 1}, step);
}

absl::Status CheckTensorBufferMap(std::span<const Expr> exprs, std::string_view step) {
  return Check(exprs, step);
}

absl::Status CheckTensorBufferMap(std::span<const Stmt> stmts, std::string_view step) {
  return Check(stmts, step);
}

absl::Status CheckTensorBufferMap(const PrimFunc& func, std::string_view step) {
  Checker checker;
  checker.VisitFunction(func);
  return checker.Report(step);
}

}  // namespace tenon
