#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/driver/aot/c_header.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/verify.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/function.h"
#include "tenon/ir/scalar.h"
#include "tenon/support/files.h"
#include "tenon/te/ops/blocks.h"
#include "tenon/tests/block_products.h"
#include "tenon/tests/kernel_cases.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

// Links each kernel for AArch64 with the runtime, and runs it under qemu-user on two threads.

constexpr std::string_view kTools = TENON_AARCH64_PREFIX;

bool Shell(const std::string& command) { return std::system(command.c_str()) == 0; }

std::string Compiler() { return absl::StrCat("'", kTools, "/bin/aarch64-conda-linux-gnu-g++' "); }

// Reads each tensor from standard input, calls the kernel, and writes each to standard output.
std::string ProgramFor(const PrimFunc& func, const CallData& call) {
  std::string before;
  std::string arguments;
  std::string after;
  for (size_t i = 0; i < func.params.size(); ++i) {
    const Tensor& tensor = call.tensor(i);
    const DLDataType type = tensor.dtype().ToDLPack();
    absl::SubstituteAndAppend(&before, R"(
      alignas(8) static char data$0[$1];
      int64_t shape$0[] = {$2};
      DLTensor tensor$0 = {data$0, {kDLCPU, 0}, $3, {$4, $5, 1}, shape$0};
      if (fread(data$0, $1, 1, stdin) != 1) return 2;)",
                              i, tensor.size() * tensor.dtype().bytes(),
                              absl::StrJoin(tensor.shape(), ", "), tensor.shape().size(),
                              int{type.code}, int{type.bits});
    absl::StrAppend(&arguments, ", &tensor", i);
    absl::SubstituteAndAppend(&after, "fwrite(data$0, sizeof data$0, 1, stdout);\n", i);
  }
  return absl::StrCat(CHeaderFor(func), "#include <stdio.h>\nint main() {", before, "\nif (",
                      SymbolOf(func), "(TenonContextCreate(2)", arguments, ")) return 1;\n", after,
                      "}\n");
}

class Aarch64Test : public testing::TestWithParam<KernelCase> {
 protected:
  static std::string Path(std::string_view name) { return absl::StrCat(testing::TempDir(), name); }

  static void SetUpTestSuite() {
    ASSERT_TRUE(
        Shell(absl::StrCat("root=$PWD; cd ", Path(""), " && ln -s \"$root\" tenon && ", Compiler(),
                           "-std=c++20 -fno-exceptions -I. -r -o runtime.o tenon/runtime/*.cc "
                           "tenon/support/cpu_budget.cc")));
  }

  static void RunEmulated(const PrimFunc& func, const LowerOptions& options, CallData& call,
                          std::string_view cpu = "cortex-a53") {
    std::string input;
    for (size_t i = 0; i < func.params.size(); ++i)
      input.append(call.tensor(i).data(), call.tensor(i).size() * call.tensor(i).dtype().bytes());
    ASSERT_EQ(
        MessageOf(WriteFiles(
            {{Path("kernel.o"), Must(CompileAheadOfTime(func, {options}, LlvmOutput::kObject))},
             {Path("main.cc"), ProgramFor(func, call)},
             {Path("input"), input}})),
        "ok");
    ASSERT_TRUE(
        Shell(absl::StrCat("cd ", Path(""), " && ", Compiler(),
                           "-static -pthread main.cc kernel.o runtime.o -o main && '", kTools,
                           "/bin/qemu-execve-aarch64' -cpu ", cpu, " main <input >output")));
    const std::string output = Must(ReadFile(Path("output"), input.size()));
    ASSERT_EQ(output.size(), input.size());
    size_t done = 0;
    for (const Argument& argument : call.Arguments()) {
      const DLTensor& tensor = *std::get<DLTensor*>(argument);
      done += output.copy(static_cast<char*>(tensor.data),
                          std::accumulate(tensor.shape, tensor.shape + tensor.ndim,
                                          tensor.dtype.bits / 8, std::multiplies()),
                          done);
    }
  }
};

TEST_P(Aarch64Test, AgreesWithTheInterpreter) {
  const PrimFunc func = ReadKernel(GetParam().kernel, GetParam().sizes);
  CallData call = Must(CallData::Prepare(func, {}, 1));
  const Reference reference = Must(Reference::Run(func, call));
  RunEmulated(func, {Must(DescribeCpu("aarch64"))}, call);
  EXPECT_EQ(MessageOf(reference.Compare(call)), "ok");
}

// Large enough for blocking and threads. With strict floats this machine's code gives the same
// bits, except where the two C libraries round maths differently.
TEST_P(Aarch64Test, AgreesWithThisMachineAtLargerSizes) {
  Definitions sizes = GetParam().sizes;
  const bool has_window = sizes.contains("S") || sizes.contains("L");
  for (auto& [name, size] : sizes) size = absl::StrCat(std::stoi(size) * (has_window ? 5 : 15));
  const PrimFunc func = ReadKernel(GetParam().kernel, sizes);
  CallData call = Must(CallData::Prepare(func, {}, 1));
  CallData native = Must(call.Copy());
  LowerOptions options = {Must(DescribeCpu()), /*strict_fp=*/true};
  ASSERT_EQ(MessageOf(Must(Compile(func, options)).Run(native.Arguments())), "ok");
  options.cpu = Must(DescribeCpu("aarch64"));
  options.cpu.threads = 2;
  RunEmulated(func, options, call);
  for (const size_t output : OutputsOf(func)) {
    for (int64_t i = 0; i < call.tensor(output).size(); ++i) {
      const double expected = native.tensor(output).Get(i).ToDouble();
      ASSERT_NEAR(call.tensor(output).Get(i).ToDouble(), expected, 1e-6 * (1 + std::abs(expected)))
          << i;
    }
  }
}

TEST_F(Aarch64Test, MultipliesByQuantizedBlocksWithDotProducts) {
  for (const int bits : {4, 8}) {
    const PrimFunc func = BlockProduct(bits, te::ops::Activations::kBytes);
    for (const int rows : {1, 11}) {
      CallData::Given given;
      given.emplace("n", Scalar::FromInt(kInt64, rows));
      CallData call = Must(CallData::Prepare(func, std::move(given), 1));
      const Reference reference = Must(Reference::Run(func, call));
      RunEmulated(func, {Must(DescribeCpu("neoverse-n1"))}, call, "neoverse-n1");
      EXPECT_EQ(MessageOf(reference.Compare(call)), "ok");
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Suite, Aarch64Test, testing::ValuesIn(KernelCases()),
                         [](const auto& info) { return info.param.kernel; });

}  // namespace
}  // namespace tenon
