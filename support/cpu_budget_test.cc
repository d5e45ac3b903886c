#include "tenon/support/cpu_budget.h"

#include <sched.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <thread>

#include "gtest/gtest.h"

namespace tenon {
namespace {

int QuotaWith(const std::map<std::string, std::string>& files) {
  const std::filesystem::path root = testing::TempDir() + "/cgroup";
  std::filesystem::remove_all(root);
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  return CgroupCpuQuota((root / "self").c_str(), root.c_str());
}

TEST(CpuBudgetTest, TheTightestAncestorWins) {
  EXPECT_EQ(QuotaWith({{"self", "0::/a/b\n"},
                       {"a/b/cpu.max", "max 100000\n"},
                       {"a/cpu.max", "250000 100000\n"},
                       {"cpu.max", "800000 100000\n"}}),
            3);
}

TEST(CpuBudgetTest, ReadsTheFirstVersionToo) {
  EXPECT_EQ(QuotaWith({{"self", "4:cpu,cpuacct:/\n"},
                       {"cpu/cpu.cfs_quota_us", "50000"},
                       {"cpu/cpu.cfs_period_us", "100000"}}),
            1);
  EXPECT_EQ(QuotaWith({{"self", "4:cpu,cpuacct:/\n"},
                       {"cpu/cpu.cfs_quota_us", "-1"},
                       {"cpu/cpu.cfs_period_us", "100000"}}),
            0);
}

TEST(CpuBudgetTest, HonoursTheAffinityMask) {
  std::thread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    EXPECT_EQ(CpuBudget(), 1);
  }).join();
}

}  // namespace
}  // namespace tenon
