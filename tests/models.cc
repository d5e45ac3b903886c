#include "tenon/tests/models.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/driver/lower.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/onnx/import.h"
#include "tenon/graph/onnx/model_text.h"
#include "tenon/graph/onnx/read_model.h"
#include "tenon/graph/types.h"
#include "tenon/ir/function.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/support/try.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/support.h"

namespace tenon::graph {
namespace {

Tensor CopyOf(const Array& array) {
  Tensor tensor = Must(Tensor::Zeros(Must(DataTypeOf(array.type)), array.shape));
  absl::c_copy(array.bytes, tensor.data());
  return tensor;
}

void ExpectOutputs(const CallData& call, size_t first, const std::vector<Port>& ports,
                   const Results& expected) {
  ASSERT_EQ(ports.size(), expected.size());
  for (size_t n = 0; n < ports.size(); ++n) {
    const Tensor& tensor = call.tensor(first + n);
    EXPECT_EQ(ports[n].shape.value_or(std::vector<Dimension>()),
              std::vector<Dimension>(tensor.shape().begin(), tensor.shape().end()));
    std::vector<double> actual(tensor.size());
    for (int64_t i = 0; i < tensor.size(); ++i) actual[i] = tensor.Get(i).ToDouble();
    EXPECT_THAT(actual, testing::Pointwise(testing::NanSensitiveDoubleNear(1e-3), expected[n]))
        << ports[n].name;
  }
}

}  // namespace

absl::StatusOr<PrimFunc> ImportText(std::string_view text, const ImportOptions& options) {
  return Import(TENON_TRY(ParseModel(ModelFromText(text))), options);
}

void ExpectResults(Backends& backends, std::string_view text, const Results& expected) {
  SCOPED_TRACE(text);
  const Model model = Must(ParseModel(ModelFromText(text)));
  ImportOptions options;
  CallData::Given given;
  for (const Port& input : model.graph.inputs)
    given.emplace(input.name,
                  CopyOf(options.inputs[input.name] = model.graph.constants.at(input.name)));
  const absl::StatusOr<PrimFunc> func = Import(model, options);
  ASSERT_EQ(MessageOf(func), "ok");
  const CallData inputs = Must(CallData::Prepare(*func, std::move(given), std::nullopt));

  CallData interpreted = Must(inputs.Copy());
  ASSERT_EQ(MessageOf(Interpret(*func, interpreted.Arguments())), "ok");
  ExpectOutputs(interpreted, options.inputs.size(), model.graph.outputs, expected);
  for (const LowerOptions& target : {Must(HostOptions()), backends.OnVulkan()}) {
    SCOPED_TRACE(target.gpu ? "on Vulkan" : "on the CPU");
    CallData call = Must(inputs.Copy());
    ASSERT_EQ(MessageOf(backends.Run(*func, target, call)), "ok");
    ExpectOutputs(call, options.inputs.size(), model.graph.outputs, expected);
  }
}

}  // namespace tenon::graph
