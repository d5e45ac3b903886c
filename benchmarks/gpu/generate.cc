// Usage: generate PROFILE large|small FOLDER
// Writes the object files of a bundle into the folder, and prints the source of what bundled.h
// declares.

#include "tenon/driver/generate.h"

#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/log/absl_check.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tenon/benchmarks/gpu/models.h"
#include "tenon/benchmarks/gpu/weightless.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/driver/compile.h"
#include "tenon/graph/onnx/import.h"
#include "tenon/graph/onnx/model_text.h"
#include "tenon/graph/onnx/read_model.h"
#include "tenon/ir/build.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/program.h"
#include "tenon/ir/script/printer.h"
#include "tenon/support/files.h"
#include "tenon/support/try.h"
#include "tenon/tests/conformance_cases.h"
#include "tenon/tests/kernel_cases.h"
#include "tenon/tests/support.h"
#include "tenon/transforms/autoschedule/autoschedule.h"
#include "tenon/transforms/autoschedule/common/tuning.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon {
namespace {

struct Workload {
  const char* kernel;
  Definitions sizes;
};

// Large enough to fill a GPU, and to overflow its caches.
std::vector<Workload> LargeWorkloads() {
  const Definitions cube = {{"M", "4096"}, {"N", "4096"}, {"K", "4096"}};
  const Definitions matrix = {{"N", "16384"}, {"K", "8192"}};
  const Definitions rows = {{"M", "32768"}, {"N", "2048"}};
  return {{"matmul", cube},
          {"matmul_f16", cube},
          {"matmul_i8", cube},
          {"dense_gelu", {{"M", "4096"}, {"N", "3072"}, {"K", "768"}}},
          {"attention", {{"H", "192"}, {"L", "512"}, {"D", "64"}}},
          {"conv2d", {{"S", "224"}, {"CI", "128"}, {"CO", "128"}}},
          {"depthwise", {{"S", "448"}, {"C", "256"}}},
          {"gemv", matrix},
          {"gemv_q4", {{"N", "32768"}, {"K", "8192"}}},
          {"softmax", rows},
          {"layer_norm", rows},
          {"blur", {{"H", "8192"}, {"W", "8192"}}},
          {"transpose", {{"M", "8192"}, {"N", "8192"}}}};
}

std::vector<Workload> SmallWorkloads() {
  return {{"matmul", {{"M", "130"}, {"N", "96"}, {"K", "70"}}},
          {"softmax", {{"M", "64"}, {"N", "256"}}}};
}

std::vector<std::pair<const char*, Tuning>> Tunings() {
  return {{"default", {}},
          {"64 threads", {.workgroup_threads = 64}},
          {"128 threads", {.workgroup_threads = 128}},
          {"512 threads", {.workgroup_threads = 512}},
          {"4 rows", {.thread_rows = 4}},
          {"8 x 8", {.thread_rows = 8, .thread_columns = 8}},
          {"8 steps", {.staged_steps = 8}},
          {"64 steps", {.staged_steps = 64}},
          {"one buffer", {.double_buffering = -1}},
          {"no matrices", {.cooperative_matrices = -1}},
          {"unfused", {.fusion_percent = 0}}};
}

std::string Quoted(std::string_view text) { return absl::StrCat("\"", absl::CEscape(text), "\""); }

class Generator {
 public:
  Generator(const GpuDescription& gpu, std::string folder)
      : options_{.cpu = Must(DescribeCpu("x86-64")), .gpu = gpu}, folder_(std::move(folder)) {}

  void Add(const ConformanceCase& each) {
    LowerOptions options = options_;
    options.strict_fp = !each.operations.empty();
    options.auto_schedule = each.operations.empty();
    const absl::StatusOr<std::string> candidate =
        each.NeedsSpecialValues() && !options.gpu->Has(GpuFeature::kPreserveFloat32)
            ? absl::UnimplementedError(
                  absl::StrCat("the profile lacks ", NameOf(GpuFeature::kPreserveFloat32)))
            : Compile("default", each.func, options);
    ABSL_CHECK(candidate.ok() || absl::StrContains(candidate.status().message(), "lacks"))
        << candidate.status();
    absl::StrAppend(&table_, "{", Quoted(each.name), ", nullptr, {", candidate.value_or(""), "}, ",
                    Quoted(candidate.status().message()), "},\n");
  }

  void Add(const Workload& workload) {
    const PrimFunc func = ReadKernel(workload.kernel, workload.sizes);
    std::string candidates = CompileReference(func);
    absl::flat_hash_set<std::string> seen;
    for (const auto& [label, tuning] : Tunings()) {
      LowerOptions options = options_;
      options.schedule = [&](Schedule& schedule) {
        ScheduleAutomatically(schedule, *options_.gpu, tuning);
        return seen.insert(schedule.trace()).second ? absl::OkStatus()
                                                    : absl::AlreadyExistsError("");
      };
      const absl::StatusOr<std::string> candidate = Compile(label, func, options);
      if (!absl::IsAlreadyExists(candidate.status())) candidates += Must(candidate);
    }
    absl::StrAppend(&table_, "{", Quoted(workload.kernel), ", ", Quoted(ToScript(func)), ", {",
                    candidates, "}},\n");
  }

  void Add(const MadeUpModel& model) {
    const PrimFunc func = Must(graph::Import(
        Must(graph::ParseModel(graph::ModelFromText(model.text))), {.allows_winograd = false}));
    // ONNX has lengths and positions in 64 bits, so a decoder needs this on any device.
    LowerOptions options = options_;
    options.gpu->features.insert(GpuFeature::kInt64);
    const auto [prepare, run] = Must(WeightlessModel::Of(func, options));
    PrimFunc signature{.name = "model", .body = Seq({})};
    for (const auto& [var, buffer] : run.entry.params)
      signature.params.push_back(
          {var, Buffer({.name = buffer->name, .dtype = buffer->dtype, .shape = buffer->shape})});
    // Values are made up for what a function reads.
    for (const Param& input : std::span(signature.params).first(func.params.size() - 1)) {
      const Expr first = LoadFrom(input.buffer, std::vector(input.buffer->shape.size(), Index(0)));
      signature.body = Seq({signature.body, Stmt(Evaluate{first})});
    }
    absl::StrAppend(&models_, "{", Quoted(model.name), ", ", Quoted(ToScript(signature)), ", ",
                    func.params.size(), ", ", model.tolerance, ", ", CompileReference(func));
    models_ += Must(Compile("prepare", prepare, {options_.cpu}));
    models_ += Must(Compile("default", run, options)) + "},\n";
  }

  std::string Source() const {
    return absl::StrCat(
        "#include \"tenon/benchmarks/gpu/bundled.h\"\n", declarations_,
        "std::vector<tenon::Bundled> tenon::BundledKernels() { return {\n", table_,
        "}; }\nstd::vector<tenon::BundledModel> tenon::BundledModels() { return {\n", models_,
        "}; }\n");
  }

 private:
  std::string CompileReference(const PrimFunc& func) {
    LowerOptions on_cpu{Must(DescribeCpu("x86-64-v2"))};
    on_cpu.cpu.threads = 16;
    return Must(Compile("cpu", func, on_cpu));
  }

  // These write an object file, and return its place in the table.
  absl::StatusOr<std::string> Compile(const char* label, PrimFunc func,
                                      const LowerOptions& options) {
    func.name = absl::StrCat("kernel", count_++);
    return Write(label, func, TENON_TRY(CompileAheadOfTime(func, {options}, LlvmOutput::kObject)));
  }

  absl::StatusOr<std::string> Compile(const char* label, Program program,
                                      const LowerOptions& options) {
    PrimFunc& func = program.entry;
    func.name = absl::StrCat("kernel", count_++);
    CompileLog log;
    return Write(label, func,
                 TENON_TRY(GenerateCode(program, options,
                                        {options.strict_fp, SymbolOf(func), PackedSymbolOf(func)},
                                        LlvmOutput::kObject, log)));
  }

  absl::StatusOr<std::string> Write(const char* label, const PrimFunc& func,
                                    const std::string& object) {
    TENON_TRY(WriteFiles({{absl::StrCat(folder_, "/", func.name, ".o"), object}}));
    absl::StrAppend(&declarations_, "extern \"C\" void ", PackedSymbolOf(func), "();\n");
    return absl::StrCat("{", Quoted(label), ", ", PackedSymbolOf(func), "}, ");
  }

  LowerOptions options_;
  std::string folder_;
  int count_ = 0;
  std::string declarations_;
  std::string table_;
  std::string models_;
};

}  // namespace

}  // namespace tenon

int main(int argc, char** argv) {
  ABSL_CHECK_EQ(argc, 4);
  const std::optional<tenon::GpuDescription> gpu = tenon::BuiltInGpu(argv[1]);
  ABSL_CHECK(gpu.has_value());
  tenon::Generator generator(*gpu, argv[3]);
  for (const tenon::ConformanceCase& each : tenon::ConformanceCases()) generator.Add(each);
  const bool is_large = std::string_view(argv[2]) == "large";
  for (const auto& each : is_large ? tenon::LargeWorkloads() : tenon::SmallWorkloads())
    generator.Add(each);
  for (const tenon::MadeUpModel& each : tenon::MadeUpModels(is_large)) generator.Add(each);
  std::cout << generator.Source();
}
