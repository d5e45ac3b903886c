#include "tenon/te/testing.h"

#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/verify.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/scalar.h"
#include "tenon/te/compute.h"
#include "tenon/te/lower.h"
#include "tenon/tests/fuzz/guarded_call.h"
#include "tenon/tests/support.h"

namespace tenon::te {

void TeTest::ExpectAgreement(const PrimFunc& expected, const PrimFunc& actual, const Sizes& sizes) {
  for (LowerOptions options : {Must(HostOptions()), backends_.OnVulkan()}) {
    SCOPED_TRACE(options.gpu ? "on Vulkan" : "on the CPU");
    options.verify_each = true;
    const absl::StatusOr<Kernel> kernel = Compile(actual, options);
    ASSERT_EQ(MessageOf(kernel), "ok");
    for (const int64_t n : expected.sizes.empty() ? Sizes{0} : sizes) {
      SCOPED_TRACE(absl::StrCat("at size ", n));
      CallData::Given given;
      for (const Var& size : expected.sizes)
        given.emplace(size.name(), Scalar::FromInt(size.type(), n));
      CallData call = Must(CallData::Prepare(expected, std::move(given), /*seed=*/1));
      const absl::StatusOr<Reference> reference =
          Reference::Run(expected, call, {.on_gpu = options.gpu.has_value()});
      ASSERT_EQ(MessageOf(reference), "ok");
      ASSERT_EQ(MessageOf(fuzz::RunBetweenGuardBands(*kernel, call, nullptr,
                                                     options.gpu ? &backends_.vulkan() : nullptr)),
                "ok");
      EXPECT_EQ(MessageOf(reference->Compare(call)), "ok");
    }
  }
}

void TeTest::ExpectSameAsUnscheduled(const Schedule& schedule, const std::vector<Arg>& args,
                                     const Sizes& sizes) {
  const absl::StatusOr<PrimFunc> scheduled = Lower(schedule, args);
  ASSERT_EQ(MessageOf(scheduled), "ok");
  ExpectAgreement(Must(Lower(args)), *scheduled, sizes);
}

void TeTest::ExpectSameAs(std::string_view script, const std::vector<Arg>& args,
                          const Sizes& sizes) {
  SCOPED_TRACE(script);
  const absl::StatusOr<PrimFunc> actual = Lower(args);
  ASSERT_EQ(MessageOf(actual), "ok");
  const absl::StatusOr<PrimFunc> expected = TryFunc(script);
  ASSERT_EQ(MessageOf(expected), "ok");
  ExpectAgreement(*expected, *actual, sizes);
}

std::string LoopsOf(const Schedule& schedule, const std::vector<Arg>& args) {
  const absl::StatusOr<PrimFunc> func = Lower(schedule, args);
  if (!func.ok()) return MessageOf(func);
  const LowerOptions options = {.passes = {"widen_indices", "lower_match_buffers", "schedule",
                                           "lower_init", "lower_blocks", "double_buffers",
                                           "simplify", "place_buffers", "shrink_buffers",
                                           "align_storage", "insert_prefetches", "simplify"}};
  CompileLog log;
  const absl::StatusOr<PrimFunc> lowered = tenon::Lower(*func, options, log);
  return lowered.ok() ? absl::StrReplaceAll(BodyOf(*lowered),
                                            {{", annotations={\"tenon.by_hand\": True}", ""}})
                      : MessageOf(lowered);
}

std::string ValuesOf(const std::vector<Arg>& args) {
  const absl::StatusOr<PrimFunc> func = Lower(args);
  return func.ok() ? Interpreted(*func) : MessageOf(func);
}

Tensor Constants(const Shape& shape, const Values& values) {
  return Compute(
      shape,
      [&](const Indices& indices) {
        Value offset = 0;
        auto index = indices.begin();
        for (const Value& extent : shape) offset = offset * extent + *index++;
        Value element = values[0];
        for (size_t i = 1; i < values.size(); ++i)
          element = Select(offset == i, values[i], element);
        return element;
      },
      "constants");
}

}  // namespace tenon::te
