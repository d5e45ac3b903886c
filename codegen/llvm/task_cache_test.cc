#include "tenon/codegen/llvm/task_cache.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "tenon/ir/effects.h"
#include "tenon/tests/support.h"

namespace tenon::llvm_backend {
namespace {

class TaskCacheTest : public testing::Test {
 protected:
  // The task of a parallel loop round `body`, found as the code generator finds it. Each call
  // parses a function of its own, so no two loops have a variable or a buffer in common. The values
  // that the loop captures are known only at run time, except for `x` if that is given.
  llvm::Function* TaskFor(std::string_view body, llvm::Constant* x = nullptr, int extent = 64) {
    const PrimFunc func = WideFunc(absl::StrCat(R"(
def f(A: T.Buffer(64), B: T.Buffer(64), Long: T.Buffer(128), D: T.Buffer(64, "float64"),
      E: T.Buffer(64, "float64"), x: T.float32, y: T.float32):
    for i in T.parallel()",
                                                extent, "):\n        ", body, "\n"));
    const Stmt loop = LoopNamed(func, "i");
    const std::vector<Var> own = VarsDefinedBy(loop);
    std::vector<Var> uses = VarsUsedBy(loop.As<For>()->body);
    std::erase_if(uses, [&](const Var& var) { return absl::c_linear_search(own, var); });

    std::vector<llvm::Value*> captured(uses.size());
    for (size_t n = 0; n < uses.size(); ++n) {
      captured[n] = NewFunction()->getArg(0);
      if (x != nullptr && uses[n].name() == "x") captured[n] = x;
    }
    llvm::Function*& task = cache_.Find(loop, uses, captured);
    if (task == nullptr) task = NewFunction();
    return task;
  }

  llvm::Constant* Number(double value) {
    return llvm::ConstantFP::get(llvm::Type::getFloatTy(context_), value);
  }

 private:
  llvm::Function* NewFunction() {
    llvm::Type* number = llvm::Type::getFloatTy(context_);
    return llvm::Function::Create(llvm::FunctionType::get(number, {number}, false),
                                  llvm::Function::ExternalLinkage, "", module_);
  }

  llvm::LLVMContext context_;
  llvm::Module module_{"test", context_};
  TaskCache cache_;
};

TEST_F(TaskCacheTest, LoopsThatDifferInWhatTheyCaptureShareATask) {
  const llvm::Function* task = TaskFor("B[i] = A[i] + x");
  EXPECT_EQ(TaskFor("B[i] = A[i] + x"), task);
  EXPECT_EQ(TaskFor("A[i] = B[i] + y"), task);
  EXPECT_EQ(TaskFor("B[i] = Long[i] + x"), task);
}

TEST_F(TaskCacheTest, TheBoundsAreNoPartOfATask) {
  EXPECT_EQ(TaskFor("B[i] = A[i]", nullptr, /*extent=*/64),
            TaskFor("B[i] = A[i]", nullptr, /*extent=*/32));
}

TEST_F(TaskCacheTest, AnotherConstantNeedsAnotherTask) {
  EXPECT_NE(TaskFor("B[i] = A[i] + 2"), TaskFor("B[i] = A[i] + 3"));
}

TEST_F(TaskCacheTest, AnotherTypeNeedsAnotherTask) {
  EXPECT_NE(TaskFor("B[i] = A[i]"), TaskFor("E[i] = D[i]"));
}

TEST_F(TaskCacheTest, AnotherOperationNeedsAnotherTask) {
  const llvm::Function* adding = TaskFor("B[i] = A[i] + x");
  EXPECT_NE(TaskFor("B[i] = A[i] * x"), adding);
  EXPECT_EQ(TaskFor("B[i] = A[i] + x"), adding);
}

TEST_F(TaskCacheTest, AnUpdateInPlaceNeedsAnotherTask) {
  EXPECT_NE(TaskFor("B[i] = A[i] + x"), TaskFor("A[i] = A[i] + x"));
}

// A captured constant is compiled into the task, and is not passed in the closure.
TEST_F(TaskCacheTest, CapturedConstantsMustAgree) {
  const llvm::Function* with_two = TaskFor("B[i] = A[i] * x + y", Number(2));
  EXPECT_EQ(TaskFor("B[i] = A[i] * x + y", Number(2)), with_two);
  EXPECT_NE(TaskFor("B[i] = A[i] * x + y", Number(3)), with_two);
  EXPECT_NE(TaskFor("B[i] = A[i] * x + y"), with_two);
  EXPECT_NE(TaskFor("B[i] = A[i] * y + x", Number(2)), with_two);
}

// Each has to report its own place in the script.
TEST_F(TaskCacheTest, LoopsWithAssertionsShareNothing) {
  constexpr std::string_view kCheck = "assert A[i] < x, 'too large'";
  EXPECT_NE(TaskFor(kCheck), TaskFor(kCheck));
}

}  // namespace
}  // namespace tenon::llvm_backend
