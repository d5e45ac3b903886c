#ifndef TENON_TE_AXIS_H_
#define TENON_TE_AXIS_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/te/value.h"

namespace tenon::te {

// A loop of a stage: one of its formula's, or one that its schedule made. In a formula, it is the
// loop's value. Copies are the same axis.
class Axis : public Value {
 public:
  Axis() = default;
  Axis(std::string name, const Value& begin, const Value& extent, bool is_reduction);

  const Var& var() const { return var_; }
  const std::string& name() const { return var_.name(); }
  const Range& range() const { return range_; }
  bool is_reduction() const { return is_reduction_; }

 private:
  Var var_{"?", kInt64};
  Range range_{Index(0), Index(0)};
  bool is_reduction_ = false;
};

using Axes = List<Axis>;

// An axis to reduce over. One that is made inside a formula may depend on its indices.
Axis ReduceAxis(const Value& extent, std::string name = "k");
Axis ReduceAxis(const Value& begin, const Value& end, std::string name = "k");

// A mistake about an axis. A problem that already names a stage or an axis is left as it is.
absl::Status AxisError(std::string_view axis, const absl::Status& problem);
absl::Status AxisError(const Axis& axis, std::string_view problem);

}  // namespace tenon::te

#endif  // TENON_TE_AXIS_H_
