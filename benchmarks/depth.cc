#include "tenon/benchmarks/depth.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "benchmark/benchmark.h"
#include "tenon/benchmarks/timing.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/read_script.h"
#include "tenon/examples/minilm/model.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/onnx/import.h"
#include "tenon/graph/types.h"
#include "tenon/ir/function.h"

namespace tenon {
namespace {

constexpr int64_t kRows = 64;
constexpr int64_t kWidth = 128;

// Each layer normalizes its rows, widens them, and adds what it narrows them to.
PrimFunc ScriptLayers(int layers) {
  std::string text = absl::Substitute(
      "@T.prim_func\ndef f(X0: T.Buffer(($0, $1)), X$2: T.Buffer(($0, $1))", kRows, kWidth, layers);
  for (int n = 0; n < layers; ++n)
    absl::SubstituteAndAppend(&text, ", U$0: T.Buffer(($1, 4 * $1)), D$0: T.Buffer((4 * $1, $1))",
                              n, kWidth);
  text += "):\n";
  for (int n = 0; n < layers; ++n) {
    if (n + 1 < layers)
      absl::SubstituteAndAppend(&text, "    X$0 = T.alloc_buffer(($1, $2))\n", n + 1, kRows,
                                kWidth);
    absl::SubstituteAndAppend(&text, R"(
    S$0 = T.alloc_buffer($2)
    N$0 = T.alloc_buffer(($2, $3))
    H$0 = T.alloc_buffer(($2, 4 * $3))
    G$0 = T.alloc_buffer(($2, 4 * $3))
    P$0 = T.alloc_buffer(($2, $3))
    for i in range($2):
        S$0[i] = 0
        for j in range($3): S$0[i] += X$0[i, j] * X$0[i, j]
    for i, j in T.grid($2, $3): N$0[i, j] = X$0[i, j] * T.rsqrt(S$0[i] / $3 + 1e-5)
    for i, j in T.grid($2, 4 * $3):
        H$0[i, j] = 0
        for k in range($3): H$0[i, j] += N$0[i, k] * U$0[k, j]
    for i, j in T.grid($2, 4 * $3): G$0[i, j] = H$0[i, j] * T.sigmoid(H$0[i, j])
    for i, j in T.grid($2, $3):
        P$0[i, j] = 0
        for k in range(4 * $3): P$0[i, j] += G$0[i, k] * D$0[k, j]
    for i, j in T.grid($2, $3): X$1[i, j] = X$0[i, j] + P$0[i, j]
)",
                              n, n + 1, kRows, kWidth);
  }
  return OrExit(ReadScript(text, "layers")).functions[0];
}

PrimFunc TeLayers(int layers) { return OrExit(minilm::DefineModel({.layers = layers})); }

// Each layer is a transformer's, in ten nodes.
PrimFunc OnnxLayers(int layers) {
  graph::Model model;
  graph::Graph& graph = model.graph;
  const auto weights = [&](std::vector<int64_t> shape) {
    std::string name = absl::StrCat("w", graph.constants.size());
    const std::vector<float> values(absl::c_accumulate(shape, int64_t{1}, std::multiplies()),
                                    0.01F);
    graph.constants[name] = graph::ArrayOf(values, std::move(shape));
    return name;
  };
  const auto node = [&](const char* op, std::vector<std::string> inputs) {
    const std::string name = absl::StrCat("v", graph.nodes.size());
    return graph.nodes.emplace_back(graph::Node{name, op, 20, std::move(inputs), {name}})
        .outputs[0];
  };
  std::string x = "x";
  graph.inputs = {{x, graph::ElementType::kFloat32, {{kRows, kWidth}}}};
  for (int n = 0; n < layers; ++n) {
    const std::string query = node("MatMul", {x, weights({kWidth, kWidth})});
    const std::string scores = node("MatMul", {query, node("Transpose", {x})});
    const std::string mixed = node("MatMul", {node("Softmax", {scores}), x});
    const std::string normal = node("LayerNormalization", {mixed, weights({kWidth})});
    const std::string wide =
        node("Gelu", {node("MatMul", {normal, weights({kWidth, 2 * kWidth})})});
    x = node("Add", {x, node("MatMul", {wide, weights({2 * kWidth, kWidth})})});
  }
  graph.outputs = {{x}};
  return OrExit(graph::Import(std::move(model)));
}

void CompileLayers(benchmark::State& state, PrimFunc (*make)(int layers)) {
  const LowerOptions options = OrExit(HostOptions());
  for ([[maybe_unused]] auto _ : state) OrExit(Compile(make(state.range(0)), options));
}

}  // namespace

void RegisterDepthBenchmarks() {
  const auto add = [](const char* name, PrimFunc (*make)(int)) {
    return benchmark::RegisterBenchmark(name, CompileLayers, make)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond)
        ->Arg(3)
        ->Arg(30);
  };
  add("depth/script", ScriptLayers);
  add("depth/te", TeLayers);
  add("depth/onnx", OnnxLayers)->Arg(50)->Arg(500);
}

}  // namespace tenon
