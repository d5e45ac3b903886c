#include "tenon/transforms/gpu/form_matrix_products.h"

#include <array>
#include <cstddef>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/divergence.h"
#include "tenon/analysis/reductions/matrix_units.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/threads/kernels.h"

namespace tenon {
namespace {

// The element that `factor` widens, or null.
const BufferLoad* ElementIn(const Expr& factor) {
  const auto* cast = factor.As<Cast>();
  const auto* load = cast != nullptr ? cast->value.As<BufferLoad>() : nullptr;
  return load != nullptr && !load->mask && load->indices.size() == 1 ? load : nullptr;
}

bool IsFirstThread(const Expr& condition, const Var& thread) {
  const auto* test = condition.As<Binary>();
  return test != nullptr && test->a == thread &&
         ((test->op == BinaryOp::kEq && IsInt(test->b, 0)) ||
          (test->op == BinaryOp::kLt && IsInt(test->b, 1)));
}

// Null unless the loops are a matrix product that only the first thread does.
Stmt MatchProduct(Stmt body, const Var& thread) {
  std::array<const For*, 3> loops{};
  for (const For*& loop : loops) {
    loop = body.As<For>();
    if (loop == nullptr || !IsInt(loop->min, 0) || AsInt(loop->extent).value_or(0) < 1)
      return Stmt();
    body = loop->body;
  }
  const auto* branch = body.As<If>();
  if (branch == nullptr || branch->else_body || !IsFirstThread(branch->condition, thread))
    return Stmt();
  const auto* store = branch->then_body.As<BufferStore>();
  const std::optional<ProductTerm> factors =
      store != nullptr ? MatchSumOfProducts(*store) : std::nullopt;
  const BufferLoad* a = factors ? ElementIn(factors->a) : nullptr;
  const BufferLoad* b = factors ? ElementIn(factors->b) : nullptr;
  if (a == nullptr || b == nullptr || store->indices.size() != 1 ||
      factors->a.type() != store->buffer->dtype)
    return Stmt();
  const auto [i, j, k] = loops;
  if (!Mentions(a->indices, i->var)) std::swap(a, b);
  const auto of_sum = TileAt(store->buffer, store->indices[0], i->var, j->var);
  const auto of_a = TileAt(a->buffer, a->indices[0], i->var, k->var);
  const auto of_b = TileAt(b->buffer, b->indices[0], k->var, j->var);
  if (!of_sum || !of_a || !of_b || Mentions(of_sum->start, k->var) ||
      Mentions(of_a->start, j->var) || Mentions(of_b->start, i->var))
    return Stmt();
  return Stmt(MatrixProduct{*of_sum, *of_a, *of_b, *AsInt(i->extent), *AsInt(j->extent), k->extent,
                            /*group=*/1, branch->condition},
              branch->then_body.span());
}

// `before` is the statement ahead of the product, or null.
absl::Status CheckCooperation(const MatrixProduct& product, const Stmt& before, const Stmt& kernel,
                              const GpuDescription& gpu) {
  const For& threads = *Launch::Of(kernel).threads[0];
  TENON_TRY(SubgroupPlan::For(product, AsInt(threads.extent).value_or(0), gpu));
  // The barrier shows that all threads come here, and lets them see the tiles.
  if (!before || !IsBarrier(before)) return ErrorAt({}, "no barrier stands right before it");
  const Divergence divergence(kernel);
  for (const MatrixTile& tile : {product.sum, product.a, product.b}) {
    if ((divergence.Of(tile.start) & divergence.AxisOfLoop(threads.var)) != 0)
      return ErrorAt({}, "the threads do not agree on where its tiles are");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<PrimFunc> FormMatrixProducts(const PrimFunc& func, const GpuDescription& gpu,
                                            std::vector<Diagnostic>& notes) {
  return MapKernels(func, [&](const Stmt& kernel, Analyzer& /*analyzer*/) {
    const Launch launch = Launch::Of(kernel);
    if (launch.threads.size() != 1 || !IsInt(launch.threads[0]->min, 0)) return kernel;
    return RewriteEach<Sequence>(kernel, [&](const Sequence& sequence, const Stmt& stmt) {
      std::vector<Stmt> stmts = sequence.stmts;
      for (size_t n = 0; n < stmts.size(); ++n) {
        const Stmt product = MatchProduct(stmts[n], launch.threads[0]->var);
        if (!product) continue;
        const absl::Status fit = CheckCooperation(*product.As<MatrixProduct>(),
                                                  n > 0 ? stmts[n - 1] : Stmt(), kernel, gpu);
        if (fit.ok()) stmts[n] = product;
        if (!fit.ok())
          notes.push_back({Diagnostic::kNote,
                           absl::StrCat("this matrix product runs on one thread: ", ReasonOf(fit)),
                           "", LocationOf(product.span())});
      }
      return stmts == sequence.stmts ? stmt : Seq(stmts);
    });
  });
}

}  // namespace tenon
