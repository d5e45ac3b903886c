#ifndef TENON_TRANSFORMS_SCHEDULE_TRACE_H_
#define TENON_TRANSFORMS_SCHEDULE_TRACE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// The first line of a schedule's text is this, and then the version of its format.
inline constexpr std::string_view kScheduleHeading = "# Tenon schedule, format ";
inline constexpr int kScheduleFormat = 1;
// A line that starts so, and goes on with a kernel's number, begins the steps for that kernel.
inline constexpr std::string_view kKernelHeading = "sch.work_on_kernel(";

// A schedule's steps, as the text that ApplyScheduleText reads.
class Trace {
 public:
  struct BlockRef {
    std::string name;
  };
  // A string is Python, and is written as it is.
  using Item = std::variant<std::string, Var, BlockRef>;
  struct Operand {
    std::vector<Item> items;
    std::string keyword;  // Empty for a positional argument.
    bool is_list = false;
  };

  // `func` is as it was before the step. A loop or block is looked up there on its first use.
  void Add(const PrimFunc& func, std::string_view step, const std::vector<Operand>& arguments,
           const std::vector<Item>& results, bool gives_list);
  // Adds a function's text, and returns what it is called there.
  std::string Define(PrimFunc func, std::string_view role);

  std::string text() const { return absl::StrCat(kScheduleHeading, kScheduleFormat, "\n", lines_); }

 private:
  std::string NameOf(const PrimFunc& func, const Item& item);
  void LookUp(const PrimFunc& func, const Var& loop);
  std::string NewName(const Item& item);
  void AddLine(const std::vector<std::string>& names, bool is_list, std::string_view call);

  std::string lines_;
  absl::flat_hash_map<Var, std::string> loops_;
  absl::flat_hash_map<std::string, std::string> blocks_;
  int names_made_ = 0;
};

// How the text writes each kind of argument. An operand with no items is left out of the call,
// unless it is a list.
namespace operands {

Trace::Operand Arg(const Var& loop, std::string keyword = "");
Trace::Operand Arg(const std::string& block);
Trace::Operand Arg(const std::variant<std::string, Var>& block_or_loop);
Trace::Operand Arg(const Buffer& buffer);
// With a keyword the loops are one list, and without one they are separate arguments.
Trace::Operand Arg(const std::vector<Var>& loops, std::string keyword = "");
Trace::Operand Arg(const std::vector<std::optional<int64_t>>& factors, std::string keyword);
// Python writes its text as it is, and Text in quotes.
Trace::Operand Python(std::string text, std::string keyword = "");
Trace::Operand Text(std::string_view text, std::string keyword = "");
Trace::Operand Number(int64_t number, std::string keyword = "");
// `keyword=True`, or nothing.
Trace::Operand Switch(bool is_on, std::string keyword);

}  // namespace operands

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_TRACE_H_
