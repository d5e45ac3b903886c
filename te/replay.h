#ifndef TENON_TE_REPLAY_H_
#define TENON_TE_REPLAY_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/te/graph.h"

namespace tenon::te {

// Does what the stages' plans say to `func`, which has their plain loops, as steps of a
// tenon::Schedule. Returns that schedule's text.
absl::StatusOr<std::string> Replay(const std::vector<Node>& nodes, const PrimFunc& func);

}  // namespace tenon::te

#endif  // TENON_TE_REPLAY_H_
