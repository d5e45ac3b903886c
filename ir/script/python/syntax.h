#ifndef TENON_IR_SCRIPT_PYTHON_SYNTAX_H_
#define TENON_IR_SCRIPT_PYTHON_SYNTAX_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/span.h"

namespace tenon::script {

// How deep brackets, blocks and `elif` chains may nest, and how deep an
// expression may be. Both keep recursion within the stack.
inline constexpr int kMaxNesting = 200;
inline constexpr int kMaxExpressionDepth = 1000;

// How large an operand may be that gets written out twice, as b does in `a < b < c`.
inline constexpr int kMaxRepeatedParts = 200;

inline constexpr std::string_view kUnexpectedIndentation = "unexpected indentation";

// Python's binary operators, with what each means in the IR.
inline constexpr std::pair<std::string_view, BinaryOp> kBinaryOps[] = {
    {"+", BinaryOp::kAdd},   {"-", BinaryOp::kSub},       {"*", BinaryOp::kMul},
    {"/", BinaryOp::kDiv},   {"//", BinaryOp::kFloorDiv}, {"%", BinaryOp::kFloorMod},
    {"==", BinaryOp::kEq},   {"!=", BinaryOp::kNe},       {"<", BinaryOp::kLt},
    {"<=", BinaryOp::kLe},   {">", BinaryOp::kGt},        {">=", BinaryOp::kGe},
    {"and", BinaryOp::kAnd}, {"or", BinaryOp::kOr},
};
inline constexpr std::pair<std::string_view, Intrinsic> kIntrinsicOps[] = {
    {"&", Intrinsic::kBitwiseAnd}, {"|", Intrinsic::kBitwiseOr},   {"^", Intrinsic::kBitwiseXor},
    {"<<", Intrinsic::kShiftLeft}, {">>", Intrinsic::kShiftRight}, {"**", Intrinsic::kPow},
};

// How tightly a binary operator binds, or 0 if `op` is not one.
int PrecedenceOf(std::string_view op);
inline constexpr int kNotPrecedence = 3;
inline constexpr int kComparisonPrecedence = 4;

// The kinds of node. The comment on each lists its Syntax::parts, in order.
enum class Form : uint8_t {
  kAbsent,  // An optional part that is left out.
  kName,
  kNumber,
  kString,       // `word` is the literal with its quotes.
  kTuple,        // Items; also a list.
  kDict,         // Key, value, key, value, ...
  kMember,       // Object; `word` is the member.
  kCall,         // Callee, arguments.
  kKeyword,      // Value; `word` is the argument's name.
  kStarred,      // Value; `word` is "*" or "**".
  kSubscript,    // Object, index.
  kSlice,        // Start, stop, step.
  kUnary,        // Operand; `word` is the operator.
  kBinary,       // Operands; `word` is the operator.
  kConditional,  // Condition, value if true, value if false.

  kLambda,         // Parameters, value.
  kComprehension,  // Value, then each clause: a kTuple of target and iterable, or of a condition.
  kPieces,  // The pieces of a long chain such as a sum. Each but the first starts with kPrevious.
  kPrevious,

  kSuite,   // Statements.
  kAssign,  // Target, annotation, value; `word` is "=" or such as "+=". A declaration has no value.
  kFor,     // Target, iterable, suite.
  kWhile,   // Condition, suite.
  kIf,      // Condition, suite, suite.
  kWith,    // Context, target, suite.
  kAssert,  // Condition, message.
  kExit,    // Value; `word` is "return", "break" or "continue".
  kImport,  // A kKeyword for each name bound, holding the dotted kName it stands for.
  // Decorators, parameters, suite, result, names in square brackets; `word` is the name.
  // A parameter is a kAssign of its default, whose `word` may be "*" or "**".
  kFunction,
  kClass,    // Decorators, suite; `word` is the name.
  kInvalid,  // Python that is wrong, or that scripts have no use for; `word` says why.
  // Its parts are the names that it may assign, and any prim_func decorator as a kMember.
};

// A node of Python's syntax tree. An expression may also be a statement.
struct Syntax {
  Form form = Form::kAbsent;
  std::string word;
  std::string_view text;  // What errors point at, in the source.
  std::vector<Syntax> parts;
  int depth = 1;
  int size = 1;

  explicit operator bool() const { return form != Form::kAbsent; }
  const Syntax& operator[](size_t index) const { return parts[index]; }
};

// A file's text without a byte order mark, and with "\n" for every kind of line ending.
std::shared_ptr<const Source> SourceOf(std::string_view name, std::string_view text);

bool IsReservedWord(std::string_view word);

// Calls `visit` on `root` and everything under it, parents first.
void ForEachPart(const Syntax& root, absl::FunctionRef<void(const Syntax&)> visit);

// Where a statement, its suites included, ends in the source.
const char* EndOf(const Syntax& stmt);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_PYTHON_SYNTAX_H_
