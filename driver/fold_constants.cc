#include "tenon/driver/fold_constants.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "dlpack/dlpack.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/codegen/llvm/jit.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/driver/kernel.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/ir/semantics/index_arithmetic.h"
#include "tenon/ir/target.h"
#include "tenon/runtime/abi.h"
#include "tenon/support/concurrently.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

// For a kernel with fewer stores than this in all its calls, interpreting is faster than compiling.
constexpr double kFewStores = 8192;

using Runner = std::function<absl::Status(std::span<const Argument>)>;

absl::StatusOr<Runner> RunnerFor(const Program::Kernel& kernel, size_t calls, bool strict_fp) {
  PrimFunc func = kernel.func;
  func.directives.trusted_arguments = func.params.size();
  if (EstimateWork(func.body) * calls < kFewStores)
    return [=](std::span<const Argument> arguments) {
      return Interpret(func, arguments, {strict_fp});
    };
  func = TENON_TRY(LowerForFolding(kernel, strict_fp));
  const std::string object =
      TENON_TRY(GenerateLlvm({{func, CpuDescription()}},
                             {strict_fp, "tenon_kernel", "tenon_packed"}, LlvmOutput::kArchive));
  return [loaded = KernelAt(func, TENON_TRY(LoadObject(object, "tenon_packed")))](
             std::span<const Argument> arguments) { return loaded.Run(arguments); };
}

int64_t BytesOf(const Buffer& buffer) {
  return AsInt(LengthOf(buffer)).value_or(0) * buffer->dtype.bytes();
}

// Gives the buffers tables that lie one after another in new memory.
absl::Status AddTables(const std::vector<Buffer>& buffers, Program& program) {
  const auto padded = [](const Buffer& each) {
    return (BytesOf(each) + TENON_ALLOCATION_ALIGNMENT - 1) & -TENON_ALLOCATION_ALIGNMENT;
  };
  int64_t bytes = 0;
  for (const Buffer& buffer : buffers) bytes += padded(buffer);
  const std::shared_ptr<ResidentTensor> memory = TENON_TRY(
      ResidentTensor::Like({nullptr, {kDLCPU, 0}, 1, kUInt8.ToDLPack(), &bytes}, nullptr));
  const char* next = static_cast<const char*>(memory->get()->data);
  for (const Buffer& buffer : buffers) {
    program.constants[buffer] = Table(memory, {next, static_cast<size_t>(BytesOf(buffer))});
    next += padded(buffer);
  }
  return absl::OkStatus();
}

// `unwritten` has the results that have a table, but that no call has written yet.
absl::Status Run(const Program::Call& call, const Runner& run,
                 absl::flat_hash_set<Buffer>& unwritten, Program& program) {
  std::vector<DLTensor> tensors;
  for (const Buffer& tensor : call.tensors) {
    const auto [base, offset] = program.PlaceOf(tensor);
    const bool is_new = !program.constants.contains(base);
    if (is_new) TENON_TRY(AddTables({base}, program));
    // Padding that a packed copy leaves unwritten must not carry this process's data into a built
    // file.
    if (const std::string_view bytes = program.constants[base].bytes();
        (is_new || unwritten.erase(base) > 0) && !bytes.empty())
      std::memset(const_cast<char*>(bytes.data()), 0, bytes.size());
    const uint64_t skipped = AsInt(OffsetOf(base, {}) + offset).value_or(0) * base->dtype.bytes();
    tensors.push_back({.data = const_cast<char*>(program.constants[base].bytes().data()),
                       .device = {kDLCPU, 0},
                       .byte_offset = skipped});
  }
  // What would have been a failed call is now a mistake in the input.
  return EditDiagnostics(run(Map<Argument>(tensors, [](DLTensor& each) { return &each; })),
                         [](Diagnostic& each) {
                           if (each.kind == Diagnostic::kFailedCall)
                             each.kind = Diagnostic::kBadInput;
                         });
}

}  // namespace

std::vector<Buffer> FoldedTensorsOf(const Program& program) {
  absl::flat_hash_set<Buffer> made;
  std::vector<Buffer> results;
  for (const Program::Call& call : program.calls) {
    for (const Buffer& tensor : call.tensors) {
      const Buffer base = program.PlaceOf(tensor).base;
      if (program.kernels[call.kernel].is_constant && !program.constants.contains(base))
        made.insert(base);
    }
  }
  for (const Program::Call& call : program.calls) {
    for (const Buffer& tensor : call.tensors) {
      const Buffer base = program.PlaceOf(tensor).base;
      if (!program.kernels[call.kernel].is_constant && made.erase(base) > 0)
        results.push_back(base);
    }
  }
  return results;
}

absl::StatusOr<PrimFunc> LowerForFolding(const Program::Kernel& kernel, bool strict_fp) {
  PrimFunc func = kernel.func;
  func.directives.trusted_arguments = func.params.size();
  // Work that was taken out of a GPU's kernel has 32-bit indices.
  if (kernel.is_lowered) return WidenIndexArithmetic(func);
  CompileLog unread;
  return Lower(func, {.strict_fp = strict_fp}, unread);
}

absl::StatusOr<Program> FoldConstants(Program program, bool strict_fp) {
  std::vector<size_t> counts(program.kernels.size());
  absl::flat_hash_map<Buffer, size_t> uses;
  for (const Program::Call& call : program.calls) {
    ++counts[call.kernel];
    for (const Buffer& tensor : call.tensors) ++uses[program.PlaceOf(tensor).base];
  }
  std::vector<absl::StatusOr<Runner>> runners(program.kernels.size());
  Concurrently(runners.size(), [&](size_t n) {
    if (program.kernels[n].is_constant)
      runners[n] = RunnerFor(program.kernels[n], counts[n], strict_fp);
  });

  // In one block of memory, even small weights get huge pages.
  const std::vector<Buffer> results = FoldedTensorsOf(program);
  TENON_TRY(AddTables(results, program));
  absl::flat_hash_set<Buffer> unwritten(results.begin(), results.end());

  // Each constant is let go after its last use, so that a model's weights are not held in every
  // form at once.
  for (Program::Call& call : std::exchange(program.calls, {})) {
    if (!program.kernels[call.kernel].is_constant) {
      program.calls.push_back(std::move(call));
      continue;
    }
    TENON_TRY(Run(call, TENON_TRY(runners[call.kernel]), unwritten, program));
    for (const Buffer& tensor : call.tensors) {
      if (const Buffer base = program.PlaceOf(tensor).base; --uses[base] == 0)
        program.constants.erase(base);
    }
  }
  absl::erase_if(program.constants,
                 [&](const auto& constant) { return !uses.contains(constant.first); });
  return program;
}

}  // namespace tenon
