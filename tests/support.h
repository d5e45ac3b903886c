#ifndef TENON_TESTS_SUPPORT_H_
#define TENON_TESTS_SUPPORT_H_

#include <string>
#include <string_view>
#include <utility>

#include "absl/log/absl_check.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/driver/call.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/interpreter/rounding_error.h"
#include "tenon/ir/script/parser.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// What the tests of every layer share.

template <class T>
T Must(absl::StatusOr<T> result) {
  ABSL_CHECK_OK(result);
  return *std::move(result);
}

// The error's text, or "ok".
std::string MessageOf(const absl::Status& status);
template <class T>
std::string MessageOf(const absl::StatusOr<T>& result) {
  return MessageOf(result.status());
}

// Parses a `def`, with no decorator needed, and does not complete it.
absl::StatusOr<PrimFunc> TryFunc(std::string_view text, const Definitions& definitions = {});
PrimFunc Func(std::string_view text, const Definitions& definitions = {});
// The same with int64 indices, as most passes want it.
PrimFunc WideFunc(std::string_view text, const Definitions& definitions = {});

// The same where `in blocks(n)` and `in threads(n)` stand for loops on blockIdx.x and threadIdx.x.
PrimFunc GpuFunc(std::string_view text, const Definitions& definitions = {});

// The printed body, starting on a new line, and with T.int64(8) shortened to 8.
std::string BodyOf(const PrimFunc& func);

// The first block of that name, and the first loop over a variable of that name.
Stmt BlockNamed(const PrimFunc& func, std::string_view name);
Stmt LoopNamed(const PrimFunc& func, std::string_view name);
Var VarNamed(const PrimFunc& func, std::string_view name);
// The first buffer of that name that is loaded or stored.
Buffer BufferNamed(const PrimFunc& func, std::string_view name);

// The values of every output in turn, separated by spaces, after a call.
std::string OutputText(const PrimFunc& func, const CallData& call);
// That for the interpreter on seeded inputs, or its error.
std::string Interpreted(const PrimFunc& func, CallData::Given given = {}, FloatRules rules = {});

// Checks that `after` is well-formed, prints and parses back, and that the
// interpreter gives it the results of `before`, for several sizes and inputs.
void ExpectSameMeaning(const PrimFunc& before, const PrimFunc& after);

}  // namespace tenon

#endif  // TENON_TESTS_SUPPORT_H_
