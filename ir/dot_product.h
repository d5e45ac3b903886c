#ifndef TENON_IR_DOT_PRODUCT_H_
#define TENON_IR_DOT_PRODUCT_H_

#include <optional>

#include "tenon/ir/target.h"

namespace tenon {

// `sum` plus, in each of its int32 lanes, the products of as many neighbouring lanes of `a` and `b`
// as fill 32 bits. It is ordinary arithmetic, in a form that code generators know again.
struct DotProduct {
  static std::optional<DotProduct> Match(const Expr& expr);
  Expr ToExpr() const;

  Expr sum;
  Expr a;  // Integers of 8 or 16 bits, like `b`.
  Expr b;
};

// A vector of 32 bits, `times` times over. It is broadcast as one word, which a load can do alone.
Expr RepeatWord(const Expr& word, int times);

// The dot products of bytes that a CPU has as instructions.
struct ByteProducts {
  // A tile of AMX has this many rows, of this many 32-bit words.
  static constexpr int kTileSide = 16;

  static ByteProducts Of(const CpuDescription& cpu);

  int vector_bytes = 0;      // The longest operand, or 0 for none.
  bool mixes_signs = false;  // One operand is signed and one is not. Otherwise they are alike.
  bool has_tiles = false;    // Which take any signs.
  // The longest operand of x86's older instruction, which mixes signs too. It adds just two
  // products, in 16 bits, and so is exact only if the unsigned bytes are under 128.
  int pair_bytes = 0;
};

}  // namespace tenon

#endif  // TENON_IR_DOT_PRODUCT_H_
