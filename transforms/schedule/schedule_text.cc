#include "tenon/transforms/schedule/schedule_text.h"

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tenon/analysis/well_formed.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/parser.h"
#include "tenon/ir/script/python/grammar.h"
#include "tenon/ir/script/python/lexer.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/values/evaluator.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/transforms/normalize/script_complete.h"
#include "tenon/transforms/schedule/primitives/intrinsic.h"
#include "tenon/transforms/schedule/text_steps.h"
#include "tenon/transforms/schedule/trace.h"

namespace tenon {
namespace {

using script::Form;
using script::Syntax;
using script::Value;

// A text with no heading, as TVM's traces are, has the first format.
absl::Status CheckFormat(const std::shared_ptr<const Source>& source) {
  const size_t start = source->text.find(kScheduleHeading);
  if (start == std::string::npos) return absl::OkStatus();
  std::string_view number = std::string_view(source->text).substr(start + kScheduleHeading.size());
  number = absl::StripAsciiWhitespace(number.substr(0, number.find_first_of("\r\n")));
  if (int format = 0; absl::SimpleAtoi(number, &format) && format >= 1 && format <= kScheduleFormat)
    return absl::OkStatus();
  return ErrorAt(script::SpanOf(source, number),
                 absl::StrCat("this release reads schedules up to format ", kScheduleFormat),
                 "a later release of Tenon may have written it");
}

// A refusal points into the kernel. This moves it to the step, and adds a note at its old place.
absl::Status AtStep(const absl::Status& status, const Span& step) {
  Findings moved;
  for (const Diagnostic& refusal : DiagnosticsOf(status)) {
    if (refusal.place.file == step.source->name) return status;
    // A name that is not found is a mistake in the text, and not in how the command is used.
    const Diagnostic::Kind kind =
        refusal.kind == Diagnostic::kBadUsage ? Diagnostic::kBadInput : refusal.kind;
    moved.Add({kind, refusal.message, refusal.hint, LocationOf(step)});
    if (!refusal.place.file.empty())
      moved.Add({Diagnostic::kNote, "in the kernel, that is here", "", refusal.place});
  }
  return moved.status();
}

class TextReader {
 public:
  TextReader(const std::shared_ptr<const Source>& source, Schedule& schedule)
      : source_(source), evaluator_(source), schedule_(schedule) {
    BindSchedule("sch");
    evaluator_.BindObject("TensorIntrin",
                          [this](const script::Arguments& call) { return Register(call); });
  }

  absl::Status Read(const Syntax& stmt) {
    switch (stmt.form) {
      case Form::kSuite:
        for (const Syntax& part : stmt.parts) TENON_TRY(Read(part));
        return absl::OkStatus();
      case Form::kImport:
        return absl::OkStatus();
      case Form::kFunction:
        return ReadFunction(stmt);
      case Form::kAssign:
        return ReadAssignment(stmt);
      case Form::kInvalid:
        return evaluator_.Error(stmt, stmt.word);
      case Form::kCall:
      case Form::kString:
        return evaluator_.Evaluate(stmt).status();
      default:
        return evaluator_.Error(
            stmt, "a schedule has only steps, assignments and the functions of intrinsics");
    }
  }

 private:
  void BindSchedule(const std::string& name) {
    evaluator_.BindObject(name, [this](const script::Arguments& call) {
      const absl::StatusOr<Value> result = CallStep(call, library_, schedule_);
      return result.ok() ? result : AtStep(result.status(), call.span);
    });
  }

  absl::Status ReadAssignment(const Syntax& stmt) {
    if (stmt.word != "=" || !stmt[2])
      return evaluator_.Error(stmt, "a schedule assigns with = alone");
    if (stmt[2].form == Form::kCall && stmt[2][0].word == "Schedule" &&
        stmt[0].form == Form::kName) {
      BindSchedule(stmt[0].word);
      return absl::OkStatus();
    }
    return evaluator_.Assign(stmt[0], TENON_TRY(evaluator_.Evaluate(stmt[2])));
  }

  // TVM prints a trace as a function of the schedule. A function with a decorator is the
  // description or the implementation of an intrinsic.
  absl::Status ReadFunction(const Syntax& function) {
    if (function[0].parts.empty()) {
      if (function[2].form == Form::kInvalid) return Read(function[2]);
      if (function[1].parts.size() != 1)
        return evaluator_.Error(function,
                                "a function of steps takes the schedule, and nothing else");
      BindSchedule(function[1][0][0].word);
      return Read(function[2]);
    }
    if (library_.functions.empty()) {
      for (const PrimFunc& parsed :
           TENON_TRY(ParseScript(source_->text, source_->name)).functions) {
        const PrimFunc func = TENON_TRY(CompleteScript(parsed));
        TENON_TRY(CheckWellFormed(func));
        library_.functions[func.name] = func;
      }
    }
    evaluator_.names().Bind(function.word, {function.word, evaluator_.SpanOf(function)});
    return absl::OkStatus();
  }

  absl::StatusOr<Value> Register(const script::Arguments& call) {
    if (call.callee != "TensorIntrin.register")
      return ErrorAt(call.span, "expected TensorIntrin.register");
    const script::Tuple args = TENON_TRY(call.Bind({"name", "desc", "impl", "override"}, 3));
    TensorIntrinsic intrinsic = TENON_TRY(library_.Pair(args[1], args[2]));
    library_.intrinsics[TENON_TRY(script::ToText(args[0]))] = std::move(intrinsic);
    return Value{{}, call.span};
  }

  std::shared_ptr<const Source> source_;
  script::Evaluator evaluator_;
  Schedule& schedule_;
  IntrinsicLibrary library_;
};

// Cuts the text at each kKernelHeading. Blank lines stand for what comes before a section, so that
// its errors have the right line numbers.
absl::StatusOr<Schedule::KernelSteps> SectionsOf(const std::shared_ptr<const Source>& source) {
  std::map<int64_t, std::pair<size_t, std::string>> sections;
  std::string* current = nullptr;
  std::optional<std::string_view> stray;
  size_t lines = 0;
  for (const std::string_view line : absl::StrSplit(source->text, '\n')) {
    ++lines;
    const std::string_view code = absl::StripAsciiWhitespace(line.substr(0, line.find('#')));
    std::string_view number = code;
    if (!absl::ConsumePrefix(&number, kKernelHeading)) {
      if (current != nullptr) absl::StrAppend(current, line, "\n");
      if (current == nullptr && !code.empty() && !stray) stray = code;
      continue;
    }
    if (stray)
      return ErrorAt(script::SpanOf(source, *stray), "this step is for none of the kernels");
    int64_t kernel = 0;
    if (!absl::ConsumeSuffix(&number, ")") || !absl::SimpleAtoi(number, &kernel) ||
        sections.contains(kernel))
      return ErrorAt(script::SpanOf(source, code),
                     "this must give the number of a kernel that has no steps yet");
    current = &(sections[kernel] = {lines, ""}).second;
  }
  Schedule::KernelSteps steps;
  for (const auto& [kernel, section] : sections) {
    steps[kernel] = [name = source->name, section](Schedule& schedule) {
      return ApplyScheduleText(std::string(section.first, '\n') + section.second, name, schedule);
    };
  }
  return steps;
}

}  // namespace

absl::Status ApplyScheduleText(std::string_view text, std::string_view name, Schedule& schedule) {
  if (text.size() > kMaxScriptBytes)
    return ErrorAt({}, absl::StrCat("'", name, "' is too long to be a schedule"));
  const auto source = script::SourceOf(name, text);
  TENON_TRY(CheckFormat(source));
  if (Schedule::KernelSteps sections = TENON_TRY(SectionsOf(source)); !sections.empty()) {
    schedule.SetKernelSteps(std::move(sections));
    return absl::OkStatus();
  }
  const Syntax file = TENON_TRY(script::ParseSyntax(source));
  Schedule trial = schedule;
  TENON_TRY(TextReader(source, trial).Read(file));
  schedule = std::move(trial);
  return absl::OkStatus();
}

}  // namespace tenon
