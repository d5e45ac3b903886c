#include "tenon/driver/cli/bench_report.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/cost/operations.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/scalar.h"
#include "tenon/support/try.h"

namespace tenon::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kBenchTime = std::chrono::milliseconds(500);
constexpr size_t kLeastSamples = 5;
constexpr size_t kMostSamples = 100000;

// In milliseconds, the fastest first.
absl::StatusOr<std::vector<double>> Sample(const Runner& run, std::span<const Argument> arguments) {
  std::vector<double> samples;
  for (const auto stop = Clock::now() + kBenchTime;
       samples.size() < kLeastSamples || (Clock::now() < stop && samples.size() < kMostSamples);) {
    const auto start = Clock::now();
    TENON_TRY(run(arguments));
    samples.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  }
  absl::c_sort(samples);
  return samples;
}

std::string InJsonString(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\\' || c == '"') escaped += '\\';
    absl::ascii_iscntrl(c) ? absl::StrAppendFormat(&escaped, "\\u%04x", c) : escaped += c;
  }
  return escaped;
}

// A member, after its comma.
std::string ProfileAsJson(const std::vector<KernelTime>& profile) {
  const auto print = [](std::string* out, const KernelTime& each) {
    absl::StrAppendFormat(out, R"({"name": "%s", "median_ms": %.6f})", InJsonString(each.name),
                          each.milliseconds);
  };
  return profile.empty()
             ? ""
             : absl::StrCat(", \"kernels\": [", absl::StrJoin(profile, ", ", print), "]");
}

struct Workload {
  std::optional<double> operations;
  double bytes = 0;  // Of all the arguments.
};

Workload WorkloadOf(const PrimFunc& func, CallData& call) {
  Workload workload;
  VarMap sizes;
  const std::vector<Argument> arguments = call.Arguments();
  for (size_t p = 0; p < arguments.size(); ++p) {
    if (const auto* scalar = std::get_if<Scalar>(&arguments[p]))
      sizes[func.params[p].var] = Expr(Constant{*scalar});
    const Buffer& buffer = func.params[p].buffer;
    if (!buffer) continue;
    const Tensor& tensor = call.tensor(p);
    workload.bytes += 1.0 * tensor.size() * tensor.dtype().element().bytes();
    for (size_t d = 0; d < buffer->shape.size(); ++d) {
      if (const Var size = Var::From(buffer->shape[d]))
        sizes[size] = IntConstant(size.type(), tensor.shape()[d]);
    }
  }
  workload.operations = CountOperations(func.body, sizes);
  return workload;
}

}  // namespace

absl::StatusOr<std::string> Benchmark(const PrimFunc& func, CallData& call, const Runner& run,
                                      std::span<const Argument> arguments, const CompileLog& log,
                                      const std::vector<KernelTime>& profile, bool as_json,
                                      int threads) {
  const std::vector<double> samples = TENON_TRY(Sample(run, arguments));
  const double median = samples[samples.size() / 2];
  const auto [operations, bytes] = WorkloadOf(func, call);
  const auto billions_per_second = [&](double count) {
    return absl::StrFormat("%.4g", count / std::max(median, 1e-6) / 1e6);
  };
  const double compile = log.times.total();
  std::vector<std::string> phases;
  for (const auto& [phase, milliseconds] : log.times.milliseconds()) {
    phases.push_back(as_json ? absl::StrFormat("\"%s\": %.3f", phase, milliseconds)
                             : absl::StrFormat("%s %.1f", phase, milliseconds));
  }
  if (as_json) {
    const auto entry = [](std::string* out, const auto& pass) {
      absl::StrAppendFormat(out, "\"%s\": %.3f", pass.first, pass.second);
    };
    return absl::StrFormat(
        "{\"compile_ms\": %.3f, \"phases_ms\": {%s}, \"passes_ms\": {%s}, \"median_ms\": %.6f, "
        "\"min_ms\": %.6f, "
        "\"calls\": %d, \"threads\": %d, \"gflop_per_s\": %s, \"gb_per_s\": %s%s}\n",
        compile, absl::StrJoin(phases, ", "),
        absl::StrJoin(log.pass_times.milliseconds(), ", ", entry), median, samples.front(),
        samples.size(), threads, operations ? billions_per_second(*operations) : "null",
        billions_per_second(bytes), ProfileAsJson(profile));
  }
  return absl::StrFormat(
      "compile: %.1f ms (%s)\nrun: median %.4g ms, fastest %.4g ms (%d calls, %d threads)\nrate: "
      "%s%s GB/s\n%s",
      compile, absl::StrJoin(phases, ", "), median, samples.front(), samples.size(), threads,
      operations ? billions_per_second(*operations) + " GFLOP/s, " : "", billions_per_second(bytes),
      FormatProfile(profile));
}

}  // namespace tenon::cli
