#include "tenon/driver/cli/commands.h"

#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/aot/embedded.h"
#include "tenon/graph/onnx/model_text.h"
#include "tenon/support/files.h"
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

TEST_F(CommandsTest, ExplainGoesToStandardErrorAndChangesNothingElse) {
  ASSERT_EQ(Tenon("lower k.tir"), 0);
  const std::string plain = out_;
  ASSERT_EQ(Tenon("lower k.tir --explain"), 0);
  EXPECT_EQ(out_, plain);
  EXPECT_THAT(err_, HasSubstr("k.tir:9: A\n  contraction: no, "));
  EXPECT_THAT(err_, HasSubstr("  default: yes\n  result: vectorized"));
  EXPECT_THAT(err_, HasSubstr(" vectorize_loops\n"));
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

TEST_F(CommandsTest, AConstantIsBuiltIntoTheKernel) {
  Write("lookup.tir", R"(
@T.prim_func
def lookup(Table: T.Buffer(3, "int32"), Y: T.Buffer(3, "int32")):
    for i in range(3): Y[i] = Table[2 - i])");
  ASSERT_EQ(Tenon("run k.tir --in n=3 --in start=5 --out A=a.npy"), 0) << err_;
  ASSERT_EQ(Tenon("build lookup.tir --const Table=a.npy -o lookup.o"), 0) << err_;
  EXPECT_THAT(Must(ReadFile("lookup.h", SIZE_MAX)), testing::Not(HasSubstr("/* Table")));
  ASSERT_EQ(Tenon("run lookup.tir --const Table=a.npy --built lookup.o --verify"), 0) << err_;
  EXPECT_EQ(out_, "Y: int32[3] = [7, 6, 5]\n");
  EXPECT_EQ(Tenon("run lookup.tir --const Table=a.npy --out Y=a.npy"), 1);
  EXPECT_EQ(Tenon("run lookup.tir --const Y=a.npy"), 1);
  EXPECT_EQ(Tenon("run lookup.tir --const Z=a.npy"), 2);
}

class ModelCommandsTest : public CommandsTest {
 protected:
  void SetUp() override {
    CommandsTest::SetUp();
    Write("m.data", std::string_view("\2\0\0\0", 4));
    Write("m.onnx", graph::ModelFromText(R"(
      g (int32[length] "x=*/", int32 step) => (int32[?] "y=1") <int32 w = ["location": "m.data"]> {
        ["one\n\"node"] scaled = Mul("x=*/", w)
        moved = Add(scaled, step)
        "y=1" = Concat <axis = 0> (scaled, moved)
      })"));
    ASSERT_EQ(Tenon("run k.tir --in n=2 --in start=5 --out A=a.npy"), 0) << err_;
  }
};

TEST_F(ModelCommandsTest, PrintShowsThePortsAndOperators) {
  ASSERT_EQ(Tenon("print m.onnx"), 0) << err_;
  EXPECT_EQ(out_, R"(input x=*/: int32[length]
input step: int32[]
output y=1: int32[?]
weights: 4 bytes in 1 tensor(s)
operators:
      1 Add (opset 23)
      1 Concat (opset 23)
      1 Mul (opset 23)
)");
}

TEST_F(ModelCommandsTest, RunsByTheGraphsOwnNamesOnEveryTarget) {
  ASSERT_EQ(Tenon("build m.onnx -o m.o"), 0) << err_;
  ASSERT_EQ(Tenon("lower m.onnx --emit=schedule -o m.schedule"), 0) << err_;
  for (const char* flags : {"--verify", "--target=interp", "--target=vulkan --verify",
                            "--built=m.o", "--schedule=m.schedule", "-Dlength=2"}) {
    ASSERT_EQ(Tenon(absl::StrCat("run m.onnx --in x=*/=a.npy --in step=1 ", flags)), 0) << err_;
    EXPECT_EQ(out_, "y=1: int32[4] = [10, 12, 11, 13]\n");
  }
  ASSERT_EQ(Tenon("run m.onnx --const x=*/=a.npy --in step=1 --out y=1=y.npy"), 0) << err_;
  EXPECT_TRUE(fs::exists("y.npy"));
  for (const char* line : {"check m.onnx", "lower m.onnx", "lower m.onnx --emit=spirv-asm",
                           "bench m.onnx --json --profile", "tune m.onnx --budget 0.2"})
    EXPECT_EQ(Tenon(line), 0) << line << err_;
}

TEST_F(ModelCommandsTest, TheHeaderWorksOutTheOutputsShape) {
  ASSERT_EQ(Tenon("build m.onnx -o m.so"), 0) << err_;
  Write("main.c", R"(#include "m.h"
    int main(void) {
      int64_t length = 21, doubled = 0;
      DLTensor x = {.shape = &length}, y = {.shape = &doubled};
      tenon_shapes_m(&x, 0, &y);
      return doubled != 42;
    })");
  EXPECT_EQ(std::system("${CC:-cc} -Wall -Wextra -Werror main.c -o main && ./main"), 0);
}

TEST_F(ModelCommandsTest, AStateIsOneArgumentThatACallUpdates) {
  Write("s.onnx", graph::ModelFromText(R"(
    <ir_version: 10, opset_import: ["": 24]>
    g (int32[1, n] x, int64[1] at, int32[1, capacity] past) => (y, present) {
      present = TensorScatter <axis = 1> (past, x, at)
      y = Neg(x)
    })"));
  ASSERT_EQ(Tenon("build s.onnx --state present=past -o s.so"), 0) << err_;
  Write("main.c", R"(#include "s.h"
    int main(void) {
      int32_t rows[] = {7, 8}, cache[] = {1, 2, 3}, negated[2];
      int64_t start = 1, one = 1, new_shape[] = {1, 2}, cache_shape[] = {1, 3}, y_shape[2];
      DLTensor x = {rows, {kDLCPU, 0}, 2, {kDLInt, 32, 1}, new_shape, 0, 0}, past = x, y = x;
      DLTensor at = {&start, {kDLCPU, 0}, 1, {kDLInt, 64, 1}, &one, 0, 0};
      past.data = cache, past.shape = cache_shape, y.data = negated, y.shape = y_shape;
      tenon_shapes_s(&x, &at, &past, &y);
      if (s(0, &x, &at, &past, &y) != TENON_OK || negated[1] != -8) return 1;
      cache_shape[0] = 5;
      tenon_shapes_s(&x, &at, &past, &y);
      if (cache_shape[0] != 5 || y_shape[1] != 2) return 1;
      cache_shape[0] = 1, start = 2;
      return s(0, &x, &at, &past, &y) == TENON_OK || cache[0] != 1 || cache[1] != 7 || cache[2] != 8;
    })");
  EXPECT_EQ(std::system("${CC:-cc} -Wall -Wextra -Werror main.c ./s.so -o main && ./main"), 0);
  EXPECT_EQ(Tenon("check s.onnx --state future=past"), 2);
  EXPECT_EQ(Tenon("check s.onnx --state y=at"), 1);
}

TEST_F(ModelCommandsTest, MistakesHaveTheirStatuses) {
  EXPECT_EQ(Tenon("run m.onnx --random 1 --out y=1=m.data"), 1);
  EXPECT_EQ(fs::file_size("m.data"), 4);
  EXPECT_EQ(Tenon("run m.onnx --in x=*/=a.npy --in step=1 -Dlength=3"), 1);
  for (const char* line :
       {"run m.onnx", "check m.onnx -Dlength=-1", "check m.onnx -Dwidth=1",
        "check m.onnx --const z=a.npy", "run m.onnx --random 1 --in step=1 --in step=2",
        "run m.onnx --random 1 --in step=1 --const step=2"})
    EXPECT_EQ(Tenon(line), 2) << line << err_;
}

TEST_F(CommandsTest, WrongUsageIsStatusTwo) {
  for (const char* line :
       {"run k.tir", "check k.tir -DM=1", "run k.tir --random 1 --in B=1",
        "check k.tir --func other", "check k.tir --cpu z80", "check k.tir --gpu voodoo",
        "check k.tir --gpu nvidia --target cpu", "devices k.tir", "check k.tir --typical m=4",
        "check k.tir --typical n=0"}) {
    EXPECT_EQ(Tenon(line), 2) << line;
    EXPECT_THAT(err_, HasSubstr("error: "));
  }
}

TEST_F(CommandsTest, ATypicalSizeGuidesTheScheduleAndAllowsAnyOther) {
  ASSERT_EQ(Tenon("lower k.tir --emit=schedule --threads 2 --typical n=10000000"), 0);
  EXPECT_THAT(out_, HasSubstr("sch.parallel"));
  ASSERT_EQ(Tenon("lower k.tir --emit=schedule --threads 2 --typical n=100"), 0);
  EXPECT_THAT(out_, testing::Not(HasSubstr("sch.parallel")));
  EXPECT_EQ(Tenon("run k.tir --typical n=3 --in n=1001 --in start=1 --random 1 --verify"), 0)
      << err_;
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

TEST_F(CommandsTest, TellsItsVersion) {
  ASSERT_EQ(Tenon("--version"), 0);
  EXPECT_THAT(out_, testing::MatchesRegex("tenon [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST_F(CommandsTest, NoOutputReplacesAnInput) {
  ASSERT_EQ(Tenon("run k.tir --in n=3 --in start=5 --out A=a.npy"), 0) << err_;
  ASSERT_EQ(Tenon("lower k.tir --emit=schedule -o k.schedule"), 0) << err_;
  const std::string array = Must(ReadFile("a.npy", 1000));
  fs::create_symlink("k.tir", "soft.o");
  fs::create_hard_link("k.tir", "hard");
  fs::create_directory("sub");
  for (const char* line :
       {"lower k.tir -o k.tir", "print k.tir -o sub/../k.tir", "tune k.tir --in start=1 -o hard",
        "build k.tir -o soft.o", "lower k.tir --schedule k.schedule -o ./k.schedule",
        "run k.tir --in A=a.npy --in start=1 --out A=a.npy",
        "run k.tir --in n=3 --in start=1 --out A=k.tir"}) {
    EXPECT_EQ(Tenon(line), 1) << line;
    EXPECT_THAT(err_, HasSubstr("would replace the input"));
  }
  EXPECT_EQ(Must(ReadFile("k.tir", 1000)), kScript);
  EXPECT_EQ(Must(ReadFile("a.npy", 1000)), array);
}

TEST_F(CommandsTest, BuildReplacesOnlyItsOwnHeader) {
  Write("mine.h", "int mine(void);\n");
  EXPECT_EQ(Tenon("build k.tir -o mine.o"), 1);
  EXPECT_THAT(err_, HasSubstr("'mine.h' is not a header that Tenon wrote"));
  EXPECT_EQ(Must(ReadFile("mine.h", 1000)), "int mine(void);\n");
  EXPECT_FALSE(fs::exists("mine.o"));
  for (int twice = 0; twice < 2; ++twice) EXPECT_EQ(Tenon("build k.tir -o k.o"), 0) << err_;
}

TEST_F(CommandsTest, AKernelsNameClashesWithNothingInC) {
  std::string includes = "#include <stdlib.h>\n#include <unistd.h>\n";
  std::string calls;
  std::string objects;
  for (const std::string name : {"div", "link", "sync", "truncate", "std", "linux", "_init",
                                 "DLTensor", "size_t", "errno"}) {
    ASSERT_EQ(Tenon(absl::StrCat("build k.tir --symbol ", name, " -o of_", name, ".o")), 0) << err_;
    absl::StrAppend(&includes, "#include \"of_", name, ".h\"\n");
    absl::StrAppend(&calls, " && tenon_", name, "(NULL, NULL, 0) == TENON_FAILED");
    absl::StrAppend(&objects, " of_", name, ".o");
  }
  Write(
      "main.c",
      absl::StrCat(includes, "int main(int argc, char** argv) { return !(div(6 + argc, 2).rem == 1",
                   calls, "); }"));
  EXPECT_EQ(std::system(absl::StrCat("$CC -std=gnu11 -Wall -Werror main.c", objects,
                                     " -lm -o main && ./main")
                            .c_str()),
            0);
  EXPECT_EQ(std::system("$CC -x c++ -fsyntax-only main.c"), 0);
}

TEST_F(CommandsTest, TheHeaderGoesBeforeOrAfterDlpacks) {
  ASSERT_EQ(Tenon("build k.tir -o k.o"), 0) << err_;
  fs::create_directory("elsewhere");
  Write("elsewhere/dlpack.h", EmbeddedDlpackHeader().front());
  constexpr std::string_view kUse =
      "int call(DLManagedTensor* a) { return ramp(NULL, &a->dl_tensor, 0); }\n";
  Write("first.c", absl::StrCat("#include \"k.h\"\n#include \"elsewhere/dlpack.h\"\n", kUse));
  Write("second.c", absl::StrCat("#include \"elsewhere/dlpack.h\"\n#include \"k.h\"\n", kUse));
  EXPECT_EQ(std::system("$CC -std=c99 -Wall -Werror -fsyntax-only first.c second.c"), 0);
  EXPECT_EQ(std::system("$CC -x c++ -Wall -Werror -fsyntax-only first.c second.c"), 0);
}

TEST_F(CommandsTest, WhatIsBuiltForVulkanHoldsNoPathOfThePinnedDevice) {
  ASSERT_EQ(Tenon("build k.tir --gpu portable -o k.so"), 0) << err_;
  const std::string library = Must(ReadFile("k.so", SIZE_MAX));
  EXPECT_TRUE(absl::StrContains(library, "libvulkan.so.1"));
  EXPECT_FALSE(absl::StrContains(library, TENON_VULKAN_PREFIX));
}

// Only AMD's Bulldozer family had its instructions, so the machine that runs this surely lacks
// them.
TEST_F(CommandsTest, WhatIsBuiltForAnotherCpuSaysSo) {
  ASSERT_EQ(Tenon("build k.tir --cpu bdver2 -o k.o"), 0) << err_;
  Write("main.c",
        "#include <string.h>\n#include \"k.h\"\nint main(void) { static TenonContext c; ramp(&c, "
        "NULL, 0);"
        " return strstr(c.error, \"needs a CPU with the instructions of bdver2\") == NULL; }");
  EXPECT_EQ(std::system("$CC main.c k.o -lm -o main && ./main"), 0);
  ASSERT_EQ(Tenon("build k.tir --cpu x86-64-v4 -o k.o"), 0) << err_;
  EXPECT_TRUE(absl::StrContains(Must(ReadFile("k.o", SIZE_MAX)),
                                "this kernel needs a CPU of level x86-64-v4"));
}

TEST_F(CommandsTest, AnInterruptedBuildLeavesNothing) {
  fs::create_directory("temporary");
  Write("cc.sh", "touch \"$TMPDIR/own\"\nkill -TERM $PPID\nsleep 600\n");
  const auto interrupted = [&] {
    setenv("TMPDIR", fs::absolute("temporary").c_str(), /*overwrite=*/1);
    setenv("CC", "sh cc.sh", /*overwrite=*/1);
    Tenon("build k.tir -o k.so");
  };
  EXPECT_EXIT(interrupted(), testing::KilledBySignal(SIGTERM), "");
  EXPECT_TRUE(fs::is_empty("temporary"));
  EXPECT_FALSE(fs::exists("k.so") || fs::exists("k.h"));
}

TEST_F(CommandsTest, AStoredScheduleThatReordersAFloatProductGivesWay) {
  Write("p.tir", R"(@T.prim_func
def p(P: T.Buffer(2)):
    for i in range(2):
        P[i] = 1
        for k in range(1024):
            P[i] *= T.Select(k % 2 == 0, 256.0, 1 / 256)
)");
  Write("p.schedule", R"(b = sch.get_block("P")
i, k = sch.get_loops(b)
outer, lane = sch.split(k, factors=[None, 16])
sch.split_accumulator(b, lane)
sch.vectorize(lane)
)");
  ASSERT_EQ(Tenon("run p.tir --schedule p.schedule"), 0) << err_;
  EXPECT_EQ(out_, "P: float32[2] = [1.0, 1.0]\n");
  EXPECT_THAT(err_, HasSubstr("would reorder a float product"));
}

}  // namespace
}  // namespace tenon::cli
