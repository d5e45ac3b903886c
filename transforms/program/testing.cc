#include "tenon/transforms/program/testing.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/program.h"
#include "tenon/support/lists.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/program/bind_constants.h"
#include "tenon/transforms/program/partition.h"

namespace tenon {

Program ProgramOf(std::string_view text, const PartitionOptions& options) {
  const PrimFunc func = WideFunc(text);
  std::vector<ConstantArgument> weights;
  for (const Param& param : func.params) {
    if (!param.name().starts_with('W')) continue;
    weights.push_back({param.name(),
                       Map(param.buffer->shape, [](const Expr& each) { return *AsInt(each); }),
                       {},
                       kFloat32.ToDLPack(),
                       Table(std::string(*AsInt(LengthOf(param.buffer)) * sizeof(float), '\0'))});
  }
  return Must(Partition(Must(BindConstants(func, weights)), options));
}

std::string CallsOf(const Program& program) {
  return absl::StrJoin(program.calls, " | ", [&](std::string* out, const Program::Call& call) {
    absl::StrAppend(out, call.kernel, program.kernels[call.kernel].is_constant ? "*" : "", ": ",
                    call.stages);
  });
}

}  // namespace tenon
