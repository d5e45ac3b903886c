#ifndef TENON_TE_LOWER_H_
#define TENON_TE_LOWER_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/te/schedule.h"
#include "tenon/te/state.h"
#include "tenon/te/to_prim_func.h"

namespace tenon::te {

// A function of `args`, for tenon::Compile. It reads the placeholders among them and writes the
// other tensors; the stages in between are its temporaries. It also updates those of `states`.
//
// The function holds the plain loops, and carries the schedule as text. So the interpreter and the
// proofs see what the formulas say, and a printed function compiles to the same code.
absl::StatusOr<PrimFunc> Lower(const Schedule& schedule, const std::vector<Arg>& args,
                               const std::string& name = "main",
                               const std::vector<Binding>& bindings = {},
                               const std::vector<State>& states = {});

// With no schedule but the automatic one.
absl::StatusOr<PrimFunc> Lower(const std::vector<Arg>& args, const std::string& name = "main",
                               const std::vector<Binding>& bindings = {},
                               const std::vector<State>& states = {});

}  // namespace tenon::te

#endif  // TENON_TE_LOWER_H_
