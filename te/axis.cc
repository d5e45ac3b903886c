#include "tenon/te/axis.h"

#include <utility>

#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"

namespace tenon::te {

Axis::Axis(std::string name, const Value& begin, const Value& extent, bool is_reduction)
    : var_(std::move(name), kInt64), is_reduction_(is_reduction) {
  const Values bounds = {AsIndex(begin, "its start"), AsIndex(extent, "its extent")};
  range_ = {bounds[0].As(kInt64), bounds[1].As(kInt64)};
  const absl::Status status = StatusOf(bounds);
  Value::operator=(status.ok() ? Value(var_) : Mistake(AxisError(var_.name(), status)));
}

absl::Status AxisError(std::string_view axis, const absl::Status& problem) {
  return EditDiagnostics(problem, [&](Diagnostic& each) {
    if (each.place.stage.empty() && each.place.axis.empty()) each.place.axis = axis;
  });
}

absl::Status AxisError(const Axis& axis, std::string_view problem) {
  return AxisError(axis.name(), ErrorAt({}, problem));
}

Axis ReduceAxis(const Value& extent, std::string name) {
  return {std::move(name), 0, extent, true};
}

Axis ReduceAxis(const Value& begin, const Value& end, std::string name) {
  return {std::move(name), begin, end - begin, true};
}

}  // namespace tenon::te
