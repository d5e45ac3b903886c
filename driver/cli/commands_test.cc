#include "tenon/driver/cli/commands.h"

#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/files.h"
#include "tenon/tests/support.h"

namespace tenon::cli {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr std::string_view kScript = R"(from tvm.script import tir as T
STEP = 1
@T.prim_func
def ramp(a: T.handle, start: T.int8):
    n = T.int64()
    A = T.match_buffer(a, (n,), "int32")
    assert start >= 0, "start is negative"
    for i in range(n):
        A[i] += start + i * STEP
)";

class CommandsTest : public testing::Test {
 protected:
  void SetUp() override {
    const fs::path folder = fs::path(testing::TempDir()) /
                            testing::UnitTest::GetInstance()->current_test_info()->name();
    fs::create_directories(folder);
    fs::current_path(folder);
    Write("k.tir", kScript);
  }

  static void Write(const std::string& path, std::string_view text) {
    ASSERT_EQ(MessageOf(WriteFiles({{path, std::string(text)}})), "ok");
  }

  int Tenon(std::string_view line) {
    std::ostringstream out;
    std::ostringstream err;
    const int status = RunCommandLine(absl::StrSplit(line, ' '), out, err);
    out_ = out.str();
    err_ = err.str();
    return status;
  }

  std::string out_;
  std::string err_;
};

TEST_F(CommandsTest, PrintingIsStable) {
  ASSERT_EQ(Tenon("print k.tir -o again.py"), 0);
  ASSERT_EQ(Tenon("print again.py"), 0);
  EXPECT_EQ(out_, Must(ReadFile("again.py", 10000)));
}

TEST_F(CommandsTest, TuneWritesAScheduleThatRuns) {
  ASSERT_EQ(Tenon("tune k.tir --in n=100 --in start=1 --budget 0.5 -o k.schedule"), 0) << err_;
  EXPECT_THAT(err_, HasSubstr("the default"));
  EXPECT_EQ(Tenon("run k.tir --in n=100 --in start=1 --schedule k.schedule --verify"), 0) << err_;
  EXPECT_EQ(Tenon("tune k.tir --budget 0"), 2);
}

TEST_F(CommandsTest, RunsThroughFilesOnEveryTarget) {
  ASSERT_EQ(Tenon("run k.tir --in n=3 --in start=5 -DSTEP=10 --out A=a.npy"), 0) << err_;
  EXPECT_EQ(out_, "");
  for (const char* flags : {"--target=cpu", "--target=interp", "--schedule=none", "--verify",
                            "--target=vulkan --verify", "--gpu=portable"}) {
    ASSERT_EQ(Tenon(absl::StrCat("run k.tir --in A=a.npy --in start=1 ", flags)), 0) << err_;
    EXPECT_EQ(out_, "A: int32[3] = [6, 17, 28]\n");
  }
}

TEST_F(CommandsTest, ARefusalIsStatusOneAndWritesNothing) {
  EXPECT_EQ(Tenon("run k.tir --in n=3 --in start=-1 --out A=a.npy"), 1);
  EXPECT_THAT(err_, testing::StartsWith("k.tir:7:5: error: start is negative\n"));
  EXPECT_FALSE(fs::exists("a.npy"));
  EXPECT_EQ(Tenon("run k.tir --in n=3 --in start=128"), 1);
  EXPECT_EQ(Tenon("run k.tir --in A=k.tir --in start=1"), 1);
  EXPECT_EQ(Tenon("check missing.tir"), 1);
}

TEST_F(CommandsTest, WrongUsageIsStatusTwo) {
  for (const char* line :
       {"run k.tir", "check k.tir -DM=1", "run k.tir --random 1 --in B=1",
        "check k.tir --func other", "check k.tir --cpu z80", "check k.tir --gpu voodoo",
        "check k.tir --gpu nvidia --target cpu", "devices k.tir"}) {
    EXPECT_EQ(Tenon(line), 2) << line;
    EXPECT_THAT(err_, HasSubstr("error: "));
  }
}

TEST_F(CommandsTest, ShowsEachStage) {
  const std::pair<const char*, const char*> kCases[] = {
      {"--help", "Usage: tenon"},
      {"check k.tir", "ramp: ok"},
      {"lower k.tir", "T.Ramp"},
      {"lower k.tir --emit schedule", "sch.vectorize"},
      {"lower k.tir --emit=llvm", "@ramp("},
      {"lower k.tir --emit=asm", "ramp:"},
      {"lower k.tir --emit=spirv-asm --gpu nvidia", "OpEntryPoint GLCompute"},
      {"lower k.tir --emit=spirv --gpu portable", "\x03\x02\x23\x07"},
      {"check k.tir --target vulkan", "ramp: ok"},
      {"bench k.tir --target vulkan", "spirv "},
      {"bench k.tir --json", "\"median_ms\": "},
      {"bench k.tir", "GB/s"},
      {"bench k.tir --profile", "%  A"},
      {"bench k.tir --profile --target vulkan", "%  A"},
  };
  for (const auto& [line, expected] : kCases) {
    EXPECT_EQ(Tenon(line), 0) << err_;
    EXPECT_THAT(out_, HasSubstr(expected));
  }
  EXPECT_EQ(Tenon("lower k.tir --print-after=schedule"), 0);
  EXPECT_THAT(err_, HasSubstr("T.vectorized"));
}

TEST_F(CommandsTest, AnEmittedScheduleFedBackGivesTheSameCode) {
  for (const char* target : {"--emit=asm", "--emit=spirv-asm --gpu nvidia"}) {
    ASSERT_EQ(Tenon(absl::StrCat("lower k.tir ", target, " --emit=schedule -o k.schedule")), 0)
        << err_;
    ASSERT_EQ(Tenon(absl::StrCat("lower k.tir ", target)), 0);
    const std::string automatic = out_;
    ASSERT_EQ(Tenon(absl::StrCat("lower k.tir --schedule k.schedule ", target)), 0) << err_;
    EXPECT_EQ(out_, automatic);
  }
  Write("k.schedule", "sch.split(sch.get_loop('i'), [None, 0])");
  EXPECT_EQ(Tenon("check k.tir --schedule k.schedule"), 1);
  EXPECT_THAT(err_, testing::StartsWith("k.schedule:1:1: error: cannot split 'i'"));
}

TEST_F(CommandsTest, UncheckedDropsTheChecksButNotTheProof) {
  Write("k.tir", "@T.prim_func\ndef f(A: T.Buffer(4), k: T.int32):\n A[k] = 1");
  EXPECT_EQ(Tenon("run k.tir --in k=4"), 1);
  EXPECT_THAT(err_, HasSubstr("A[k] is out of bounds: the index is 4"));
  ASSERT_EQ(Tenon("lower k.tir --unchecked"), 0);
  EXPECT_THAT(out_, testing::Not(HasSubstr("assert")));
  Write("k.tir", "@T.prim_func\ndef f(A: T.Buffer(4)):\n for i in range(4): A[i + 1] = 1");
  EXPECT_EQ(Tenon("check k.tir --unchecked"), 1);
  EXPECT_THAT(err_, HasSubstr("when i = 3"));
}

TEST_F(CommandsTest, DevicesWritesAProfileThatGpuReads) {
  ASSERT_EQ(Tenon("devices"), 0);
  EXPECT_THAT(out_, testing::AllOf(HasSubstr("# CPU: "), HasSubstr("max_shared_bytes = ")));
  ASSERT_EQ(Tenon("devices -o here.gpu"), 0);
  EXPECT_EQ(Tenon("run k.tir --random 1 --in start=1 --verify --gpu here.gpu"), 0) << err_;
  EXPECT_THAT(err_, HasSubstr("Vulkan device '"));
  EXPECT_EQ(Tenon("check k.tir --gpu k.tir"), 1);
}

TEST_F(CommandsTest, CheckVerifiesMemoryForTheFlagsTargetOrElseTheFunctions) {
  EXPECT_EQ(Tenon("check k.tir --target vulkan --schedule none"), 1);
  EXPECT_THAT(err_, HasSubstr("k.tir:9:9: error: 'A' is in the device's memory"));
  Write("cuda.tir",
        "@T.prim_func\ndef f(A: T.Buffer(4)):\n T.func_attr({'target': T.target('cuda')})\n A[0] = "
        "1");
  EXPECT_EQ(Tenon("check cuda.tir"), 1);
  EXPECT_EQ(Tenon("check cuda.tir --target cpu"), 0);
}

TEST_F(CommandsTest, ACProgramCallsWhatIsBuiltForVulkan) {
  Write("main.c",
        "#include <stdio.h>\n#include \"k.h\"\n"
        R"(
int main(void) {
  int32_t values[] = {10, 20, 30, 40};
  TenonContext context = {0};
  if (TenonVulkanOpen(&context) != TENON_OK) return puts(context.error);
  TenonRange range = {context.stream->allocate(&context, sizeof values), 0, sizeof values};
  int64_t shape[] = {3};
  DLTensor a = {range.buffer, {kDLVulkan, 0}, 1, {kDLInt, 32, 1}, shape, NULL, 4};
  if (context.stream->upload(&context, values, &range) || ramp(&context, &a, 5) || context.stream->download(&context, &range, values)) return puts(context.error);
  TenonVulkanClose(&context);
  return values[0] != 10 || values[3] != 47 || ramp(&context, &a, 5) != TENON_FAILED;
})");
  ASSERT_EQ(Tenon("build k.tir --gpu portable -o k.so"), 0) << err_;
  ASSERT_EQ(std::system("$CC -std=c99 -Wall -Werror main.c ./k.so -o main"), 0);
  // lavapipe leaks.
  EXPECT_EQ(std::system("ASAN_OPTIONS=detect_leaks=0 ./main"), 0);
}

TEST_F(CommandsTest, ACProgramCallsWhatIsBuilt) {
  Write("main.c",
        "#include <string.h>\n#include \"k.h\"\n"
        R"(
static int32_t values[100000];
int main(void) {
  int64_t shape[] = {100000};
  DLTensor a = {values, {kDLCPU, 0}, 1, {kDLInt, 32, 1}, shape, NULL, 0};
#ifdef WITH_RUNTIME
  TenonContext* context = TenonContextCreate(2);
#else
  static TenonContext zeroed;
  TenonContext* context = &zeroed;
#endif
  if (ramp(context, &a, 5) != TENON_OK || ramp(NULL, &a, 1) != TENON_OK || values[99999] != 200004) return 1;
  a.ndim = 2;
  if (ramp(context, &a, 5) != TENON_FAILED || strstr(context->error, "argument 'A'") == NULL) return 1;
#ifdef WITH_RUNTIME
  TenonContextDestroy(context);
#endif
})");
  ASSERT_EQ(Tenon("build k.tir -o k.o"), 0) << err_;
  EXPECT_EQ(std::system("$CC -std=c99 -Wall -Werror main.c k.o -lm -o alone && ./alone"), 0);
  ASSERT_EQ(Tenon("build k.tir -o k.so"), 0) << err_;
  EXPECT_EQ(std::system("$CC -DWITH_RUNTIME main.c ./k.so -o shared && ./shared"), 0);
}

TEST_F(CommandsTest, RunsWhatWasBuiltForSeveralCpus) {
  constexpr std::string_view kBuild =
      "build k.tir --symbol mine --threads 4 --cpu x86-64-v4,x86-64,x86-64-v3 -DSTEP=2 -o ";
  ASSERT_EQ(Tenon(absl::StrCat(kBuild, "k.o")), 0) << err_;
  ASSERT_EQ(Tenon(absl::StrCat(kBuild, "again.o")), 0) << err_;
  EXPECT_TRUE(Must(ReadFile("k.o", 1 << 20)) == Must(ReadFile("again.o", 1 << 20)));
  constexpr std::string_view kRun = "run k.tir --built k.o --in n=3 --in start=1 --verify ";
  EXPECT_EQ(Tenon(absl::StrCat(kRun, "--symbol mine -DSTEP=2")), 0) << err_;
  EXPECT_EQ(out_, "A: int32[3] = [1, 3, 5]\n");
  EXPECT_EQ(Tenon(absl::StrCat(kRun, "--symbol mine -DSTEP=3")), 3);
  EXPECT_EQ(Tenon(absl::StrCat(kRun, "-DSTEP=2")), 1);
  EXPECT_THAT(err_, HasSubstr("'k.o' is not an x86-64 object file with 'ramp'"));
  EXPECT_THAT(err_, HasSubstr("Symbols not found"));
}

TEST_F(CommandsTest, KeepsAnotherMachinesCodeFromRunningHere) {
  ASSERT_EQ(Tenon("build k.tir --cpu aarch64 -o k.o"), 0) << err_;
  EXPECT_EQ(Tenon("run k.tir --built k.o --in n=3 --in start=1"), 1);
  EXPECT_EQ(Tenon("run k.tir --built k.tir --in n=3 --in start=1"), 1);
  EXPECT_EQ(Tenon("run k.tir --cpu aarch64 --in n=3 --in start=1"), 1);
  EXPECT_EQ(Tenon("build k.tir --cpu aarch64 -o k.so"), 2);
  EXPECT_EQ(Tenon("build k.tir --cpu aarch64,x86-64-v3 -o k.o"), 1);
  EXPECT_THAT(err_, HasSubstr("'aarch64' cannot be one of several CPUs"));
}

}  // namespace
}  // namespace tenon::cli
