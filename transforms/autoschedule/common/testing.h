#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_TESTING_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_TESTING_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/program/outline.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/decision.h"

namespace tenon::autoschedule {

// With caches so small that sizes which the interpreter can run need every level of tiling.
inline CpuConfig TinyMachine() {
  return {{.vector_bytes = 16, .l1_bytes = 1024, .l2_bytes = 4096, .threads = 2}};
}

// The outermost loop of each top-level nest.
inline std::vector<Var> OutermostLoops(const Schedule& schedule) {
  std::vector<Var> loops;
  const Outline outline(schedule.func());
  for (const Stmt& stmt : outline.statements) {
    if (const auto* loop = stmt.As<For>()) loops.push_back(loop->var);
  }
  return loops;
}

inline std::vector<Nest> NestsOf(const Schedule& schedule) {
  std::vector<Nest> nests;
  for (const Var& loop : OutermostLoops(schedule)) nests.push_back(Must(Nest::At(schedule, loop)));
  return nests;
}

// A function of three N x N matrices, A, B and C.
inline PrimFunc MatrixFunc(std::string_view body, int size = 21) {
  return WideFunc(absl::StrCat(
      "N = ", size, "\n@T.prim_func\n",
      "def f(A: T.Buffer((N, N)), B: T.Buffer((N, N)), C: T.Buffer((N, N))):\n ", body));
}

// "yes" if the rule took some block, and otherwise its last refusal or "not tried".
inline std::string VerdictOf(const Schedule& schedule, std::string_view rule) {
  std::string verdict = "not tried";
  for (const Decision& decision : schedule.decisions()) {
    if (decision.rule != rule) continue;
    if (decision.refusal.ok()) return "yes";
    verdict = MessageOf(decision.refusal);
  }
  return verdict;
}

// The kinds of the loops round a block, outermost first.
inline std::vector<LoopKind> KindsAround(const Schedule& schedule, std::string_view block) {
  const Path path = Must(PathToBlock(schedule.func(), block));
  std::vector<LoopKind> kinds;
  for (const For* loop : LoopsOn(path)) kinds.push_back(loop->kind);
  return kinds;
}

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_TESTING_H_
