#include "tenon/support/diagnostic.h"

#include <vector>

#include "absl/status/status.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

const Diagnostic kRefusal{Diagnostic::kBadInput,
                          "error: \nhint: is just text",
                          "try 2",
                          {"a: b.tir", 3, 5, "x = 1\n    ^", "C", "i"}};

TEST(DiagnosticTest, AStatusHasTheFormattedText) {
  EXPECT_EQ(kRefusal.ToStatus().message(),
            "a: b.tir:3:5: error: stage 'C', axis 'i': error: \nhint: is just text\n"
            "x = 1\n    ^\nhint: try 2");
  EXPECT_EQ(BrokenInvariant("oops").message(), "internal error: oops");
}

TEST(DiagnosticTest, AStatusGivesThePartsBackWhateverTheySay) {
  Findings findings;
  findings.Add(Diagnostic{Diagnostic::kNote, "first"});
  findings.Add(kRefusal);
  const std::vector<Diagnostic> found = DiagnosticsOf(findings.status());
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].Format(), "note: first");
  EXPECT_EQ(found[1].kind, Diagnostic::kBadInput);
  EXPECT_EQ(found[1].message, kRefusal.message);
  EXPECT_EQ(found[1].hint, "try 2");
  EXPECT_EQ(found[1].place.file, "a: b.tir");
  EXPECT_EQ(found[1].place.line, 3);
  EXPECT_EQ(found[1].Format(), kRefusal.Format());
}

TEST(DiagnosticTest, AnotherLibrarysStatusIsOneDiagnostic) {
  EXPECT_TRUE(DiagnosticsOf(absl::OkStatus()).empty());
  EXPECT_EQ(DiagnosticsOf(absl::NotFoundError("x")).at(0).kind, Diagnostic::kBadUsage);
  EXPECT_EQ(DiagnosticsOf(absl::UnknownError("x")).at(0).kind, Diagnostic::kInternal);
  EXPECT_EQ(ReasonOf(absl::InvalidArgumentError("x")), "x");
}

TEST(DiagnosticTest, AnEditKeepsTheKind) {
  const absl::Status edited =
      EditDiagnostics(BrokenInvariant("oops"), [](Diagnostic& each) { each.place.stage = "C"; });
  EXPECT_TRUE(absl::IsInternal(edited));
  EXPECT_EQ(ReasonOf(edited), "stage 'C': oops");
}

TEST(FindingsTest, AnInternalErrorIsNotHiddenAmongRefusals) {
  Findings findings;
  EXPECT_TRUE(findings.status().ok());
  findings.Add(kRefusal);
  EXPECT_TRUE(absl::IsInvalidArgument(findings.status()));
  findings.Add(BrokenInvariant("oops"));
  EXPECT_TRUE(absl::IsInternal(findings.status()));
}

TEST(FindingsTest, KeepsEachOnceUpToTheLimit) {
  Findings findings(2);
  for (const char* message : {"a", "a", "b", "c"})
    findings.Add(Diagnostic{Diagnostic::kBadInput, message});
  EXPECT_EQ(findings.status().message(), "error: a\nerror: b");
}

}  // namespace
}  // namespace tenon
