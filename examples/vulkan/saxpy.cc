// Builds the shader y = a * x + y and runs it, with the SPIR-V generator and the
// Vulkan runtime alone: no LLVM, no parser and no schedule.

#include <array>
#include <iostream>
#include <numeric>
#include <utility>
#include <vector>

#include "tenon/codegen/spirv/codegen.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/stmt.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/vulkan/device.h"
#include "tenon/runtime/vulkan/result.h"
#include "tenon/runtime/vulkan/stream.h"

namespace {

constexpr int kThreads = 64;
constexpr int kWorkgroups = 16;
constexpr int kLength = kThreads * kWorkgroups;

tenon::PrimFunc Saxpy() {
  using tenon::Expr, tenon::Stmt, tenon::Var;
  const auto number = [](int value) { return tenon::IntConstant(tenon::kInt32, value); };
  const tenon::Buffer x({.name = "x", .dtype = tenon::kFloat32, .shape = {number(kLength)}});
  const tenon::Buffer y({.name = "y", .dtype = tenon::kFloat32, .shape = {number(kLength)}});
  const Var a("a", tenon::kFloat32);
  const Var workgroup("workgroup", tenon::kInt32);
  const Var thread("thread", tenon::kInt32);

  const Expr i = workgroup * kThreads + thread;
  Stmt body(tenon::BufferStore{
      y, {i}, a * Expr(tenon::BufferLoad{x, {i}}) + Expr(tenon::BufferLoad{y, {i}})});
  body = Stmt(tenon::For{thread, number(0), number(kThreads), body, tenon::LoopKind::kThreadBound,
                         "threadIdx.x"});
  body = Stmt(tenon::For{workgroup, number(0), number(kWorkgroups), body,
                         tenon::LoopKind::kThreadBound, "blockIdx.x"});
  return {.name = "saxpy",
          .params = {{Var("x", tenon::kHandle), x}, {Var("y", tenon::kHandle), y}, {a}},
          .body = body};
}

void Check(const tenon::vulkan::Status& status) {
  if (status.ok()) return;
  std::cerr << status.message << "\n";
  std::exit(1);
}

template <class T>
T Checked(tenon::vulkan::Result<T> result) {
  Check(result.status());
  return std::move(*result);
}

}  // namespace

int main() {
  const tenon::vulkan::Device device = Checked(tenon::vulkan::Device::Open());
  const tenon::Shader shader =
      tenon::GenerateShader(Saxpy(), {tenon::ParseGpuProfile(device.Profile()).value()}).value();

  std::vector<float> values(kLength);
  std::iota(values.begin(), values.end(), 0.0F);
  tenon::vulkan::Stream stream = Checked(tenon::vulkan::Stream::Create(device));
  const TenonRange x = Checked(stream.Allocate(kLength * sizeof(float)));
  const TenonRange y = Checked(stream.Allocate(kLength * sizeof(float)));
  const float a = 2;
  Check(stream.Upload(values.data(), x));
  Check(stream.Upload(values.data(), y));
  Check(stream.Dispatch(*shader, std::array{x, y}, &a, {kWorkgroups, 1, 1}));
  Check(stream.Download(y, values.data()));

  for (int i = 0; i < kLength; ++i) {
    if (values[i] == 3.0F * i) continue;
    std::cerr << "y[" << i << "] is " << values[i] << "\n";
    return 1;
  }
  std::cout << "y[" << kLength - 1 << "] = " << values.back() << " on " << device.name() << "\n";
}
