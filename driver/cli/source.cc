#include "tenon/driver/cli/source.h"

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/driver/cli/model_file.h"
#include "tenon/driver/cli/values.h"
#include "tenon/driver/constants.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/driver/read_script.h"
#include "tenon/driver/size_values.h"
#include "tenon/ir/script/parser.h"
#include "tenon/support/files.h"
#include "tenon/support/try.h"

namespace tenon::cli {
namespace {

absl::StatusOr<PrimFunc> WithConstantFiles(const PrimFunc& func, const Options& options) {
  const auto tensors = std::make_shared<std::map<std::string, Tensor>>();
  Constants constants;
  for (const auto& [name, text] : options.constants) {
    const Param& param = func.params[TENON_TRY(FindByName(func.params, "--const", name))];
    if (!param.buffer) return UsageError(absl::StrCat("--const: '", name, "' is no tensor"));
    Tensor tensor = std::get<Tensor>(TENON_TRY(ReadValue(param, text)));
    TENON_TRY(AdaptTo(param.buffer, tensor));
    const auto [stored, is_new] = tensors->emplace(param.name(), std::move(tensor));
    if (!is_new) return UsageError(absl::StrCat("--const names '", param.name(), "' twice"));
    constants[param.name()] = stored->second.AsDLTensor();
  }
  return WithConstants(func, constants, tensors);
}

absl::StatusOr<Source> ReadScriptFile(const Options& options, CompileLog& log) {
  const std::string text = TENON_TRY(ReadFile(options.file, kMaxScriptBytes));
  Module module = TENON_TRY(log.times.Measure("parse", [&] {
    return (options.command == Command::kPrint ? ReadScriptAsWritten : ReadScript)(
        text, options.file, options.definitions, options.function);
  }));
  const bool takes_all = options.command == Command::kPrint || options.command == Command::kCheck;
  if (!takes_all || !options.constants.empty())
    module.functions = {TENON_TRY(WithConstantFiles(TENON_TRY(SelectFunction(module)), options))};
  return Source{std::move(module)};
}

}  // namespace

absl::StatusOr<Source> ReadSource(Options& options, CompileLog& log) {
  Source source;
  if (IsModel(options)) {
    source.module.functions = {TENON_TRY(ImportModelFile(options, source.inputs, log))};
  } else {
    source = TENON_TRY(ReadScriptFile(options, log));
  }
  TENON_TRY(CheckTypicalSizes({options.typical_sizes}, source.module.functions));
  return source;
}

}  // namespace tenon::cli
