#ifndef TENON_ANALYSIS_TENSOR_BUFFER_MAP_H_
#define TENON_ANALYSIS_TENSOR_BUFFER_MAP_H_

#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Whether each tensor is stored in one buffer only, wherever a buffer is defined or used: in
// accesses, layouts, bounds, arguments, allocations and regions alike. A buffer's tensor is its
// `origin`, so buffers that only share a name are no violation, and neither are views.
bool IsTensorBufferMapValid(const Expr& expr);
bool IsTensorBufferMapValid(const Stmt& stmt);
bool IsTensorBufferMapValid(std::span<const Expr> exprs);
bool IsTensorBufferMapValid(std::span<const Stmt> stmts);

// The same, with an internal error that names `step`, which has just run, the tensor and both
// places.
absl::Status CheckTensorBufferMap(const Expr& expr, std::string_view step);
absl::Status CheckTensorBufferMap(const Stmt& stmt, std::string_view step);
absl::Status CheckTensorBufferMap(std::span<const Expr> exprs, std::string_view step);
absl::Status CheckTensorBufferMap(std::span<const Stmt> stmts, std::string_view step);
absl::Status CheckTensorBufferMap(const PrimFunc& func, std::string_view step);

}  // namespace tenon

#endif  // TENON_ANALYSIS_TENSOR_BUFFER_MAP_H_
