#include "tenon/support/files.h"

#include <filesystem>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

namespace fs = std::filesystem;

TEST(FilesTest, WritesAllOrNothing) {
  const fs::path folder = testing::TempDir() + "/all_or_nothing";
  fs::create_directories(folder);
  ASSERT_EQ(MessageOf(WriteFiles({{folder / "a", "old"}})), "ok");
  EXPECT_THAT(MessageOf(WriteFiles({{folder / "a", "new"}, {folder / "missing/b", "new"}})),
              testing::HasSubstr("missing/b: error: cannot write"));
  EXPECT_EQ(Must(ReadFile(folder / "a", 100)), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST(FilesTest, WritesThroughALink) {
  const fs::path folder = testing::TempDir();
  ASSERT_EQ(MessageOf(WriteFiles({{folder / "real", "old"}})), "ok");
  fs::create_symlink("real", folder / "link");
  ASSERT_EQ(MessageOf(WriteFiles({{folder / "link", "new"}})), "ok");
  EXPECT_EQ(Must(ReadFile(folder / "real", 100)), "new");
}

TEST(FilesTest, StopsReadingWhatNeverEnds) {
  EXPECT_GT(Must(ReadFile("/dev/zero", 100)).size(), 100);
}

}  // namespace
}  // namespace tenon
