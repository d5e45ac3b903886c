#include "tenon/transforms/schedule/primitives/decompose_padding.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {

absl::StatusOr<WithBlocks> SeparatePadding(const PrimFunc& func, std::string_view name,
                                           const Var& loop) {
  constexpr std::string_view kVerb = "decompose the padding of";
  const SimpleBlock simple = TENON_TRY(SimpleBlock::Find(func, name));
  const Path path = TENON_TRY(PathToLoop(func, loop));
  const Stmt& nest = path.back();
  if (InnermostBody(nest) != simple.path.back())
    return simple.Refuse(kVerb, "the loop must be of the perfect nest round it");

  const Stmt& store = simple.block().body;
  const Call* choice = AsCall(store.As<BufferStore>()->value, Intrinsic::kIfThenElse);
  if (simple.init || choice == nullptr || !IsPure(choice->args[0]) || !IsPure(choice->args[2]))
    return simple.Refuse(
        kVerb,
        "it must store T.if_then_else(test, value, padding), where only the value reads memory");
  Analyzer analyzer = AnalyzerAt(func, path);
  const std::vector<const For*> loops = LoopsOn(std::span(simple.path).subspan(path.size() - 1));
  if (EffectsOf(nest).reads.contains(simple.store.buffer->data) ||
      absl::c_any_of(loops, [&](const For* each) {
        return FindDependence(nest, each->var, analyzer).has_value();
      }))
    return simple.Refuse(kVerb, "it must write each element once, and read none of them");

  const auto storing = [&](const std::string& block_name, const Expr& value,
                           const Expr& condition) {
    return InsideLoops(
        loops, Edit<Block>(simple.path.back(), [&](Block& copy) {
          copy.name = block_name;
          copy.predicate = And(copy.predicate, Substitute(condition, AxisValues(copy)));
          copy.body = Edit<BufferStore>(store, [&](BufferStore& own) { own.value = value; });
          copy.reads = copy.writes = std::nullopt;
        }));
  };
  const std::string padding = UnusedBlockName(func, absl::StrCat(name, "_pad_const"));
  const Stmt both = Seq({Clone(storing(padding, choice->args[2], Expr())),
                         storing(simple.block().name, choice->args[1], choice->args[0])});
  return WithBlocks{ReplaceAt(func, path, both), {padding}};
}

}  // namespace tenon
