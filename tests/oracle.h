#ifndef TENON_TESTS_ORACLE_H_
#define TENON_TESTS_ORACLE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/support/try.h"
#include "z3++.h"

namespace tenon {

// Tenon's integer semantics in Z3's terms, written apart from the compiler's own reasoning.
class Oracle {
 public:
  enum class Integers : uint8_t {
    kWrapping,   // Bit-vectors of each type's width: what data does.
    kUnbounded,  // Mathematical integers: what indices do, since they never wrap.
  };

  explicit Oracle(Integers integers) : integers_(integers) {}

  // One lane of an integer or bool expression that reads no memory.
  z3::expr ValueOf(const Expr& expr, int lane = 0);
  // That every lane of `a` equals that of `b`.
  z3::expr AreEqual(const Expr& a, const Expr& b);
  // That no sum or product at the top of `expr` wraps. Requires: kWrapping.
  z3::expr IsExact(const Expr& expr);

  // Values with which all of `facts` hold, as text. Null if there are none.
  std::optional<std::string> Solve(const std::vector<z3::expr>& facts);

 private:
  z3::expr Number(DataType type, int64_t value);
  z3::expr Operation(BinaryOp op, DataType type, const z3::expr& a, const z3::expr& b);
  z3::expr Division(BinaryOp op, DataType type, const z3::expr& a, const z3::expr& b);
  z3::expr Resized(const z3::expr& value, DataType from, int bits) const;
  z3::expr WithoutWrapping(const Expr& expr, int bits);

  Integers integers_;
  z3::context context_;
  absl::flat_hash_map<Expr, std::string> names_;
};

}  // namespace tenon

#endif  // TENON_TESTS_ORACLE_H_
