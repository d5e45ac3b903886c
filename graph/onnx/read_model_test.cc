#include "tenon/graph/onnx/read_model.h"

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/onnx/model_text.h"
#include "tenon/tests/support.h"

namespace tenon::graph {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class ReadModelTest : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(root_ / "model/inner");
    std::ofstream(root_ / "model/inner/weights") << "abcdefgh";
    std::ofstream(root_ / "secret") << "12345678";
  }

  // The bytes of a weight of four that lies in another file, or the error.
  std::string WeightAt(std::string_view entries) const {
    std::ofstream(root_ / "model/m.onnx")
        << ModelFromText(absl::StrCat("g () => (w) <uint8[4] w = [", entries, "]> {}"));
    const absl::StatusOr<Model> model = ReadModel(root_ / "model/m.onnx");
    return model.ok() ? std::string(model->graph.constants.at("w").bytes) : MessageOf(model);
  }

  const fs::path root_ =
      fs::path(testing::TempDir()) / testing::UnitTest::GetInstance()->current_test_info()->name();
};

TEST_F(ReadModelTest, ReadsWeightsFromUnderItsFolder) {
  EXPECT_EQ(WeightAt(R"("location": "inner/weights", "offset": "3", "length": "4")"), "defg");
  fs::create_symlink("inner/weights", root_ / "model/link");
  EXPECT_EQ(WeightAt(R"("location": "link")"), "abcd");
}

TEST_F(ReadModelTest, ReadsNothingFromElsewhere) {
  fs::create_symlink("../secret", root_ / "model/link");
  fs::create_directory_symlink("..", root_ / "model/up");
  for (const std::string& path : std::vector<std::string>{
           "../secret", "inner/../../secret", root_ / "secret", "link", "up/secret", "inner"})
    EXPECT_THAT(WeightAt(absl::StrCat(R"("location": ")", path, "\"")),
                HasSubstr("under the model's own folder"))
        << path;
}

TEST_F(ReadModelTest, ReadsNothingPastAFilesEnd) {
  EXPECT_THAT(WeightAt(R"("location": "inner/weights", "offset": "5")"), HasSubstr("past the end"));
  EXPECT_THAT(WeightAt(R"("location": "inner/weights", "offset": "18446744073709551615")"),
              HasSubstr("past the end"));
  EXPECT_THAT(WeightAt(R"("location": "inner/weights", "offset": "-1")"), HasSubstr("no number"));
  EXPECT_THAT(WeightAt(R"("location": "inner/weights", "length": "8")"), HasSubstr("its length"));
}

TEST_F(ReadModelTest, WeightsMayLieBeyondTwoGigabytes) {
  std::ofstream(root_ / "model/sparse").seekp(int64_t{5} << 30) << "wxyz";
  EXPECT_EQ(WeightAt(R"("location": "sparse", "offset": "5368709120")"), "wxyz");
  fs::remove(root_ / "model/sparse");
}

TEST(ParseModelTest, RefusesAFileThatIsCutShort) {
  const std::string bytes = ModelFromText("g (float[2] x) => (y) { y = Neg(x) }");
  EXPECT_EQ(MessageOf(ParseModel(bytes)), "ok");
  for (size_t length = 0; length < bytes.size(); ++length)
    EXPECT_THAT(MessageOf(ParseModel(bytes.substr(0, length), "m.onnx")),
                HasSubstr("m.onnx: error: this is not an ONNX model"))
        << length;
}

TEST(ParseModelTest, RefusesAWeightThatIsNotAsLargeAsItsShape) {
  EXPECT_THAT(
      MessageOf(ParseModel(ModelFromText("g () => (w) <float[1000000, 1000000] w = {1}> {}"))),
      HasSubstr("'w' has 4 byte(s)"));
}

}  // namespace
}  // namespace tenon::graph
