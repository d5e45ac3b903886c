// A file is refused as bad input, or gives a well-formed function.

#include <cstddef>
#include <utility>

#include "absl/log/absl_check.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/well_formed.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/onnx/import.h"
#include "tenon/graph/onnx/read_model.h"
#include "tenon/graph/summary.h"
#include "tenon/ir/function.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  absl::StatusOr<tenon::graph::Model> model = tenon::graph::ParseModel({data, size});
  if (!model.ok()) return 0;
  ABSL_CHECK(!tenon::graph::Summarize(*model).empty());
  const absl::StatusOr<tenon::PrimFunc> func = tenon::graph::Import(*std::move(model));
  ABSL_CHECK(func.ok() || absl::IsInvalidArgument(func.status())) << func.status();
  if (func.ok()) ABSL_CHECK_OK(tenon::CheckWellFormed(*func));
  return 0;
}
