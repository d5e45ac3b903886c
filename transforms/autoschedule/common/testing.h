#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_TESTING_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_TESTING_H_

#include <iterator>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/parts.h"

namespace tenon::autoschedule {

// With caches so small that sizes which the interpreter can run need every level of tiling.
inline Setting TinyMachine() {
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
  absl::c_transform(OutermostLoops(schedule), std::back_inserter(nests),
                    [&](const Var& loop) { return Must(Nest::At(schedule, loop)); });
  return nests;
}

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_TESTING_H_
