#ifndef TENON_IR_SCRIPT_EXPR_PRINTER_H_
#define TENON_IR_SCRIPT_EXPR_PRINTER_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon::script {

// Prints expressions, and gives variables and buffers names that do not clash.
class ExprPrinter {
 public:
  std::string Print(const Expr& expr) { return Print(expr, 0, kVoid); }
  // For a place that converts to `type`, where a constant needs no type of its own.
  std::string PrintAs(DataType type, const Expr& expr) { return Print(expr, 0, type); }
  std::string Print(const std::vector<Expr>& exprs);
  std::string Print(const BufferRegion& region);
  std::string Print(const AttrValue& value);
  std::string Print(const Annotations& annotations);
  std::string Subscripted(std::string_view name, const std::vector<Expr>& indices);
  // "stop" or "start, stop".
  std::string Bounds(const Range& range);

  // Reserves a function's name, so that no variable takes it. Calls are printed as `owner.name`,
  // unless `owner` is empty.
  void DefineFunction(const std::string& name, const std::string& owner);
  // Picks a name that nothing in scope has.
  std::string Define(const Var& var);
  std::string Define(const Buffer& buffer);
  // Makes `buffer` go by the name of `other`.
  void Alias(const Buffer& buffer, const Buffer& other) { buffer_names_[buffer] = NameOf(other); }
  std::string NameOf(const Buffer& buffer) const;

  // Names defined after a mark are free again once it is restored.
  size_t Mark() const { return in_scope_.size(); }
  void Restore(size_t mark);

 private:
  std::string Print(const Expr& expr, int least_precedence, DataType implied);
  std::string PrintOperator(std::string_view text, const Expr& left, const Expr& right,
                            int least_precedence);
  std::string PrintCall(const Call& call);
  std::string PrintLet(const Let& outermost);
  std::string PrintOpaque(const Call& call);
  std::string Print(const Formula& formula);
  std::string Fresh(std::string_view wanted);

  absl::flat_hash_map<Var, std::string> var_names_;
  absl::flat_hash_map<Buffer, std::string> buffer_names_;
  absl::flat_hash_set<std::string> taken_;
  absl::flat_hash_map<std::string, int> next_suffix_;
  std::vector<std::string> in_scope_;
  std::string owner_;
};

std::string Quoted(std::string_view text);
// `name` with what Python does not allow in a name replaced.
std::string Identifier(std::string_view name);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_EXPR_PRINTER_H_
