#include "tenon/driver/cli/overwrites.h"

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/aot/c_header.h"
#include "tenon/driver/cli/options.h"
#include "tenon/support/files.h"
#include "tenon/tests/support.h"

namespace tenon::cli {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class OverwritesTest : public testing::Test {
 protected:
  void SetUp() override {
    const fs::path folder = fs::path(testing::TempDir()) / "overwrites" /
                            testing::UnitTest::GetInstance()->current_test_info()->name();
    fs::remove_all(folder);
    fs::create_directories(folder / "sub");
    fs::current_path(folder);
    Write("k.tir");
    Write("other");
  }

  static void Write(const std::string& path, std::string_view text = "contents") {
    ASSERT_EQ(MessageOf(WriteFiles({{path, std::string(text)}})), "ok");
  }

  static std::string Check(std::string_view line) {
    return MessageOf(CheckOverwrites(Must(ParseOptions(absl::StrSplit(line, ' ')))));
  }
};

TEST_F(OverwritesTest, RefusesAnInputByTheSamePath) {
  EXPECT_THAT(Check("lower k.tir -o k.tir"),
              HasSubstr("writing 'k.tir' would replace the input 'k.tir'"));
}

TEST_F(OverwritesTest, RefusesAnInputByAnotherSpelling) {
  for (const char* output : {"./k.tir", "sub/../k.tir"})
    EXPECT_THAT(Check(absl::StrCat("lower k.tir -o ", output)),
                HasSubstr("would replace the input 'k.tir'"))
        << output;

  const Options absolute{
      .command = Command::kLower, .file = "k.tir", .output = fs::absolute("k.tir").string()};
  EXPECT_THAT(MessageOf(CheckOverwrites(absolute)), HasSubstr("would replace the input 'k.tir'"));
}

TEST_F(OverwritesTest, RefusesAnInputThroughALink) {
  fs::create_symlink("k.tir", "soft");
  fs::create_hard_link("k.tir", "hard");
  fs::create_directory_symlink(".", "here");
  for (const char* line : {"lower k.tir -o soft", "lower soft -o k.tir", "lower k.tir -o hard",
                           "lower k.tir -o here/k.tir"})
    EXPECT_THAT(Check(line), HasSubstr("would replace the input")) << line;
}

TEST_F(OverwritesTest, KnowsEveryKindOfInputAndOutput) {
  Write("steps.h");
  for (const char* line :
       {"lower k.tir --schedule other -o other", "lower k.tir --gpu other -o other",
        "run k.tir --in A=other --out B=other", "run k.tir --built other --out B=other",
        "run k.tir --link other --out B=other", "build k.tir --schedule steps.h -o steps.o"})
    EXPECT_THAT(Check(line), HasSubstr("would replace the input")) << line;
}

TEST_F(OverwritesTest, AllowsOtherOutputs) {
  Write("sub/k.tir");
  for (const char* line :
       {"lower k.tir", "lower k.tir -o new", "lower k.tir -o other", "lower k.tir -o sub/k.tir",
        "build k.tir -o k.o", "run k.tir --in A=other --in n=3 --out B=new"})
    EXPECT_EQ(Check(line), "ok") << line;
}

TEST_F(OverwritesTest, ABuiltInNameIsNoInputFile) {
  Write("none");
  Write("portable");
  EXPECT_EQ(Check("lower k.tir --schedule none -o none"), "ok");
  EXPECT_EQ(Check("lower k.tir --gpu portable -o portable"), "ok");
}

TEST_F(OverwritesTest, BuildReplacesOnlyAGeneratedHeader) {
  Write("mine.h", "int mine(void);\n");
  EXPECT_THAT(Check("build k.tir -o mine.so"),
              HasSubstr("'mine.h' is not a header that Tenon wrote"));

  Write("made.h", absl::StrCat(kHeaderMark, "\nint made(void);\n"));
  EXPECT_EQ(Check("build k.tir -o made.so"), "ok");
}

}  // namespace
}  // namespace tenon::cli
