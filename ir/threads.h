#ifndef TENON_IR_THREADS_H_
#define TENON_IR_THREADS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// A number of threads that varies is rounded up to its bound, if that is no more than this.
inline constexpr int64_t kMaxBoundedThreads = 1024;

// The vocabulary of GPU programs. A kernel is an outermost thread-bound loop.

enum class ThreadLevel : uint8_t { kWorkgroup, kThread, kVirtual };

// What a loop is bound to: blockIdx.x is dimension 0 of the workgroups.
struct ThreadAxis {
  ThreadLevel level;
  int dimension;

  static std::optional<ThreadAxis> FromName(std::string_view name);
  std::string name() const;
  friend bool operator==(ThreadAxis, ThreadAxis) = default;
};

// Null for anything but a loop that is bound to a known axis.
std::optional<ThreadAxis> AxisOf(const For& loop);
std::optional<ThreadAxis> AxisOf(const Stmt& stmt);
bool IsBoundTo(ThreadLevel level, const For& loop);
bool ContainsKernel(const Stmt& stmt);
Stmt BoundLoop(ThreadAxis axis, const Var& var, const Expr& extent, const Stmt& body,
               const Span& span);

// The directly nested loops at the top of a kernel, one at most for each axis.
// It points into the kernel.
struct Launch {
  static Launch Of(const Stmt& kernel);

  // `workgroups` and then `threads`.
  std::vector<const For*> loops() const;

  std::vector<const For*> workgroups;
  std::vector<const For*> threads;
  Stmt body;
};

// Like "shared" and "local", for a temporary that the script gave no scope.
inline constexpr std::string_view kWorkgroupScope = "workgroup";
inline constexpr std::string_view kThreadScope = "thread";

// In a kernel: whether there is one for the workgroup, and whether one for each thread.
bool IsShared(const Buffer& buffer);
bool IsLocal(const Buffer& buffer);

// Waits for the whole workgroup, and makes its writes visible to it.
Stmt Barrier(const Span& span);
bool IsBarrier(const Stmt& stmt);
bool ContainsBarrier(const Stmt& stmt);

// `place = op(place, operand)` in one indivisible step, which gives the old value.
struct Atomic {
  BinaryOp op;
  const BufferLoad* place;
  Expr operand;
};

bool HasAtomics(DataType type);
std::optional<Atomic> MatchAtomic(const Expr& expr);
// Null if there is none for that operation and type.
Expr MakeAtomic(BinaryOp op, const Expr& place, const Expr& operand);

// A let in two parts, so that one thread can work out its value for others.
struct LetInMemory {
  Buffer cell;
  Stmt write;
  Stmt read;
};
LetInMemory ThroughMemory(const Stmt& let);

}  // namespace tenon

#endif  // TENON_IR_THREADS_H_
