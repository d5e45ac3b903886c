#ifndef TENON_GRAPH_SIZES_H_
#define TENON_GRAPH_SIZES_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/te/te.h"

namespace tenon::graph {

// A model's symbolic dimensions, and what its operators require of them. Where two extents must
// agree and are not known to, each call checks that they do.
class Sizes {
 public:
  // The same name gives the same size.
  te::Value Named(const std::string& name);

  // An integer as an int64, as simple as what is known allows.
  te::Value Simplified(const te::Value& value);
  Expr Simplified(const Expr& expr) { return Simplify(expr, analyzer_); }
  bool AreSame(const te::Value& a, const te::Value& b);

  // Gives the simpler of the two. `who` starts the message of a call that fails the check.
  absl::StatusOr<te::Value> RequireSame(const te::Value& a, const te::Value& b,
                                        std::string_view who);
  // Has each call check that `a <= b`. `problem` is the message, with a "{}" for each of the two.
  absl::Status RequireAtMost(const te::Value& a, const te::Value& b, std::string_view who,
                             std::string_view problem);

  // As in NumPy, but a symbolic extent does not stretch, even in a call in which it is 1.
  absl::StatusOr<te::Shape> Broadcast(const std::vector<te::Shape>& shapes, std::string_view who);

  const std::vector<Stmt>& checks() const { return checks_; }

  // The named dimensions that have been required to equal a number.
  const std::map<std::string, int64_t>& fixed() const { return fixed_; }

 private:
  void AddCheck(const Expr& condition, std::string_view who, std::string_view problem,
                const std::vector<Expr>& values);

  std::map<std::string, int64_t> fixed_;
  std::map<std::string, te::Value> named_;
  Analyzer analyzer_;
  std::vector<Stmt> checks_;
};

}  // namespace tenon::graph

#endif  // TENON_GRAPH_SIZES_H_
