#include "tenon/analysis/well_formed.h"

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/match_buffer.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"

namespace tenon {
namespace {

constexpr size_t kMaxFindings = 20;

class Checker : public Visitor {
 public:
  explicit Checker(FreeNames free_names) : allows_free_names_(free_names == FreeNames::kAllowed) {}

  absl::Status status() const { return findings_.status(); }

 private:
  void Require(bool holds, std::string_view message, std::string_view hint = "") {
    if (!holds && !findings_.is_full()) findings_.Add(ErrorAt(span_, message, hint));
  }

  void Visit(const Expr& expr) override {
    if (const Var var = Var::From(expr)) {
      if (allows_free_names_ && !defined_.contains(var)) return;
      if (!vars_in_scope_.contains(var) && reported_.insert(var).second) {
        Require(false, absl::StrCat("'", var.name(), "' has no value here"),
                "a size must be a parameter or be in an argument's shape, and a block's header "
                "cannot use a name that its body loads");
      }
      Require(allows_free_names_ || !unaddressable_.contains(var),
              absl::StrCat("'", var.name(), ".data' needs an offset"),
              "give its T.match_buffer an offset_factor or a variable as elem_offset");
      return;
    }
    const Span outer = std::exchange(span_, expr.span() ? expr.span() : span_);
    if (const auto* load = expr.As<BufferLoad>())
      CheckAccess(load->buffer, load->indices, load->mask);
    Require(!MatchAtomic(expr) || expr == whole_value_,
            "an atomic update cannot be part of an expression", "give its result a name first");
    if (const auto* let = expr.As<Let>()) {
      const auto [earlier, is_new] = let_values_.try_emplace(let->var, let->value);
      if (!is_new && StructurallyEqual(earlier->second, let->value)) defined_.erase(let->var);
      InScope([&] { VisitChildren(expr); });
    } else {
      VisitChildren(expr);
    }
    span_ = outer;
  }

  void Visit(const Stmt& stmt) override {
    if (stmt.span()) span_ = stmt.span();
    const bool in_sequence = std::exchange(in_sequence_, stmt.As<Sequence>() != nullptr);
    stmt.Match([&](const auto& node) { Check(node); });
    if (in_sequence && IsDefinition(stmt)) {
      VisitChildren(stmt);
    } else {
      InScope([&] { VisitChildren(stmt); });
    }
    in_sequence_ = in_sequence;
  }

  void InScope(absl::FunctionRef<void()> visit) {
    const size_t vars = var_stack_.size();
    const size_t buffers = buffer_stack_.size();
    visit();
    for (; var_stack_.size() > vars; var_stack_.pop_back()) vars_in_scope_.erase(var_stack_.back());
    for (; buffer_stack_.size() > buffers; buffer_stack_.pop_back())
      buffers_in_scope_.erase(buffer_stack_.back());
  }

  void Define(const Var& var) override {
    // Sibling blocks may each bind the same declared size.
    Require(defined_.insert(var).second ||
                (matched_sizes_.contains(var) && !vars_in_scope_.contains(var)),
            absl::StrCat("'", var.name(), "' is defined twice"));
    if (vars_in_scope_.insert(var).second) var_stack_.push_back(var);
  }

  void Define(const Buffer& buffer) override {
    const Span outer = std::exchange(span_, buffer->span ? buffer->span : span_);
    for (const Expr& extent : buffer->shape) RequireIndex(extent, "a dimension");
    Visitor::Define(buffer);
    buffers_in_scope_.insert(buffer);
    buffer_stack_.push_back(buffer);
    span_ = outer;
  }

  void Use(const Buffer& buffer) override {
    if (allows_free_names_ || buffers_in_scope_.contains(buffer) ||
        !reported_.insert(buffer->data).second)
      return;
    Require(false, absl::StrCat("the buffer '", buffer->name, "' has no memory here"),
            "make it a parameter, or declare it with T.alloc_buffer");
  }

  void RequireIndex(const Expr& expr, std::string_view what) {
    Require(expr.type().is_integer() && !expr.type().is_vector(),
            absl::StrCat(what, " must be an integer"));
  }

  void RequireCondition(const Expr& condition) {
    Require(!condition || condition.type() == kBool, "a condition must be a bool");
  }

  void CheckAccess(const Buffer& buffer, const std::vector<Expr>& indices, const Expr& mask) {
    Require(indices.size() == buffer->shape.size(), "an access needs one index for each dimension");
    for (const Expr& index : indices) {
      Require(index.type().is_integer() && (&index == &indices.back() || !index.type().is_vector()),
              "an index must be an integer, and only the last can be a vector");
    }
    Require(!mask || mask.type() == kBool.with_lanes(AccessType(buffer->dtype, indices).lanes),
            "a mask needs a bool for each lane");
  }

  template <class Node>
  void Check(const Node& /*node*/) {}
  void Check(const If& s) { RequireCondition(s.condition); }
  void Check(const While& s) { RequireCondition(s.condition); }

  void Check(const Assert& s) {
    RequireCondition(s.condition);
    const std::vector<std::string_view> pieces = absl::StrSplit(s.message, "{}");
    Require(s.values.size() <= Assert::kMaxValues && s.values.size() < pieces.size(),
            "an assertion has too many values");
  }

  void Check(const Evaluate& s) { whole_value_ = s.value; }
  void Check(const LetStmt& s) {
    whole_value_ = s.value;
    Require(s.var.type() == s.value.type(), "a let changes its value's type");
  }

  void Check(const BufferStore& s) {
    CheckAccess(s.buffer, s.indices, s.mask);
    Require(s.value.type() == AccessType(s.buffer->dtype, s.indices),
            absl::StrCat("a ", s.value.type().name(), " is stored in '", s.buffer->name, "'"));
  }

  void Check(const MatrixProduct& s) {
    RequireIndex(s.depth, "a product's depth");
    RequireCondition(s.condition);
    for (const MatrixTile& tile : {s.sum, s.a, s.b}) {
      RequireIndex(tile.start, "a tile's start");
      Require(tile.buffer->shape.size() == 1 && !tile.buffer->dtype.is_vector(),
              "a tile must be in a buffer of scalars with one dimension");
    }
  }

  void Check(const FlatStore& s) {
    Require(s.value.type() == AccessType(s.element, {s.index}),
            "a flat store changes its value's type");
  }

  void Check(const For& s) {
    RequireIndex(s.var, "a loop variable");
    Require(s.min.type() == s.var.type() && s.extent.type() == s.var.type(),
            "a loop's bounds need the type of its variable");
  }

  void Check(const Block& block) {
    RequireCondition(block.predicate);
    for (const BlockAxis& axis : block.axes) {
      Require(axis.var.type().is_integer() && axis.value.type() == axis.var.type(),
              absl::StrCat("the value of the axis '", axis.var.name(),
                           "' must be an integer of its type"));
    }
    for (const MatchBuffer& match : block.matches) CheckMatch(match);
  }

  void CheckMatch(const MatchBuffer& match) {
    const Span outer = std::exchange(span_, match.buffer->span);
    const std::vector<Expr>& shape = match.buffer->shape;
    const std::vector<Range>& ranges = match.source.ranges;
    Require(match.buffer->dtype == match.source.buffer->dtype,
            "a matched buffer needs the type of its source");
    Require(shape.size() <= ranges.size(),
            "a matched buffer cannot have more dimensions than its source");
    if (shape.size() <= ranges.size()) {
      const size_t dropped = ranges.size() - shape.size();
      for (size_t d = 0; d < ranges.size(); ++d) {
        const Expr extent = d < dropped ? Index(1) : CastTo(kInt64, shape[d - dropped]);
        Require(
            Analyzer().Decide(Eq(extent, CastTo(kInt64, ranges[d].extent))) != Verdict::kRefuted,
            absl::StrCat("dimension ", d, " of the region does not match the buffer's shape"),
            "only leading dimensions of extent 1 can be dropped");
      }
      Require(MatchedSizes(match).size() == match.sizes.size(),
              "the region does not determine every size of this buffer");
    }
    matched_sizes_.insert(match.sizes.begin(), match.sizes.end());
    if (!absl::c_linear_search(match.sizes, match.buffer->elem_offset))
      unaddressable_.insert(match.buffer->data);
    span_ = outer;
  }

  bool allows_free_names_;
  Findings findings_{kMaxFindings};
  Span span_;
  Expr whole_value_;  // Of the latest LetStmt or Evaluate: the one place for an atomic update.
  bool in_sequence_ = false;
  absl::flat_hash_set<Var> defined_;
  absl::flat_hash_set<Var> reported_;
  absl::flat_hash_set<Var> matched_sizes_;
  absl::flat_hash_set<Var> unaddressable_;
  VarMap let_values_;
  absl::flat_hash_set<Var> vars_in_scope_;
  absl::flat_hash_set<Buffer> buffers_in_scope_;
  std::vector<Var> var_stack_;
  std::vector<Buffer> buffer_stack_;
};

}  // namespace

absl::Status CheckWellFormed(const PrimFunc& func, FreeNames free_names) {
  Checker checker(free_names);
  checker.VisitFunction(func);
  return checker.status();
}

}  // namespace tenon
