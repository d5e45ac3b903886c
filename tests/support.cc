#include "tenon/tests/support.h"

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/well_formed.h"
#include "tenon/driver/verify.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/interpreter/rounding_error.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/semantics/index_arithmetic.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

template <class Node, class IsWanted>
Stmt First(const PrimFunc& func, IsWanted is_wanted) {
  Stmt found;
  ForEach<Node>(func.body, [&](const Node& node, const Stmt& stmt) {
    if (!found && is_wanted(node)) found = stmt;
  });
  ABSL_CHECK(found) << "not in:\n" << ToScript(func);
  return found;
}

}  // namespace

std::string MessageOf(const absl::Status& status) {
  return status.ok() ? "ok" : std::string(status.message());
}

absl::StatusOr<PrimFunc> TryFunc(std::string_view text, const Definitions& definitions) {
  text = absl::StripLeadingAsciiWhitespace(text);
  const std::string script = absl::StrCat(text.starts_with("def ") ? "@T.prim_func\n" : "", text);
  return TENON_TRY(ParseScript(script, "test.tir", definitions)).functions.front();
}

PrimFunc Func(std::string_view text, const Definitions& definitions) {
  return Must(TryFunc(text, definitions));
}

PrimFunc WideFunc(std::string_view text, const Definitions& definitions) {
  return WidenIndexArithmetic(Func(text, definitions));
}

PrimFunc GpuFunc(std::string_view text, const Definitions& definitions) {
  return WideFunc(absl::StrReplaceAll(
                      text, {{"in threads(", "in T.thread_binding(thread='threadIdx.x', start="},
                             {"in blocks(", "in T.thread_binding(thread='blockIdx.x', start="}}),
                  definitions);
}

std::string BodyOf(const PrimFunc& func) {
  constexpr std::string_view kWide = "T.int64(";
  std::string text = "\n" + ToScript(func.body);
  for (size_t at = 0; (at = text.find(kWide)) != std::string::npos;) {
    text.erase(text.find(')', at), 1).erase(at, kWide.size());
  }
  return text;
}

Stmt BlockNamed(const PrimFunc& func, std::string_view name) {
  return First<Block>(func, [&](const Block& block) { return block.name == name; });
}

Buffer BufferNamed(const PrimFunc& func, std::string_view name) {
  for (const Access& access : FindAllAccesses(func.body)) {
    if (access.buffer && access.buffer->name == name) return access.buffer;
  }
  return Buffer();
}

Stmt LoopNamed(const PrimFunc& func, std::string_view name) {
  return First<For>(func, [&](const For& loop) { return loop.var.name() == name; });
}

Var VarNamed(const PrimFunc& func, std::string_view name) {
  return LoopNamed(func, name).As<For>()->var;
}

std::string OutputText(const PrimFunc& func, const CallData& call) {
  std::vector<std::string> values;
  for (const size_t output : OutputsOf(func)) {
    for (int64_t i = 0; i < call.tensor(output).size(); ++i)
      values.push_back(call.tensor(output).Get(i).ToString());
  }
  return absl::StrJoin(values, " ");
}

std::string Interpreted(const PrimFunc& func, CallData::Given given, FloatRules rules) {
  CallData call = Must(CallData::Prepare(func, std::move(given), /*seed=*/1));
  const absl::Status status = Interpret(func, call.Arguments(), rules);
  return status.ok() ? OutputText(func, call) : MessageOf(status);
}

void ExpectSameMeaning(const PrimFunc& before, const PrimFunc& after) {
  const std::string script = ToScript(after);
  SCOPED_TRACE(script);
  ASSERT_EQ(MessageOf(CheckWellFormed(after)), "ok");
  const absl::StatusOr<PrimFunc> reread = TryFunc(script);
  ASSERT_EQ(MessageOf(reread), "ok");
  EXPECT_TRUE(StructurallyEqual(*reread, after)) << ToScript(*reread);
  // Sizes are random at first, then 0, then 1.
  for (int run = 0; run < (before.sizes.empty() ? 1 : 4); ++run) {
    CallData::Given given;
    for (const Var& size : before.sizes) {
      if (run >= 2) given.emplace(size.name(), Scalar::FromInt(size.type(), run - 2));
    }
    CallData call = Must(CallData::Prepare(before, std::move(given), run));
    const Reference reference = Must(Reference::Run(before, call));
    ASSERT_EQ(MessageOf(Interpret(after, call.Arguments())), "ok");
    EXPECT_EQ(MessageOf(reference.Compare(call)), "ok");
  }
}

}  // namespace tenon
