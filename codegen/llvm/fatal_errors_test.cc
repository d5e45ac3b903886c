#include "tenon/codegen/llvm/fatal_errors.h"

#include <stdexcept>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/Support/ErrorHandling.h"

namespace tenon {
namespace {

TEST(FatalErrors, ThrowThroughLlvmAgainAndAgain) {
  TreatLlvmFatalErrorsAsBrokenInvariants();
  for (int repeat = 0; repeat < 2; ++repeat) {
    EXPECT_THAT([] { llvm::report_fatal_error("cannot select"); },
                testing::ThrowsMessage<std::logic_error>("LLVM: cannot select"));
  }
}

}  // namespace
}  // namespace tenon
