#include "tenon/support/cpu_budget.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace tenon {

namespace {

constexpr int kPathBytes = 4096;

// Reads up to two numbers; "max" and a missing file leave them at 0.
std::array<int64_t, 2> ReadNumbers(const char* mount, const char* controller, const char* group,
                                   const char* name) {
  char text[2 * kPathBytes];
  std::snprintf(text, sizeof(text), "%s%s%s/%s", mount, controller, group, name);
  std::FILE* file = std::fopen(text, "re");
  if (file == nullptr) return {};
  if (std::fgets(text, sizeof(text), file) == nullptr) text[0] = '\0';
  std::fclose(file);
  char* rest = nullptr;
  const int64_t first = std::strtoll(text, &rest, 10);
  return {first, std::strtoll(rest, nullptr, 10)};
}

int64_t QuotaOf(const char* mount, const char* group) {
  auto [quota, period] = ReadNumbers(mount, "", group, "cpu.max");
  if (quota <= 0) {
    quota = ReadNumbers(mount, "/cpu", group, "cpu.cfs_quota_us")[0];
    period = ReadNumbers(mount, "/cpu", group, "cpu.cfs_period_us")[0];
  }
  return quota > 0 && period > 0 ? (quota + period - 1) / period : 0;
}

}  // namespace

int CgroupCpuQuota(const char* membership, const char* mount) {
  std::FILE* file = std::fopen(membership, "re");
  if (file == nullptr) return 0;
  int64_t tightest = 0;
  for (char line[kPathBytes]; std::fgets(line, sizeof(line), file) != nullptr;) {
    char* group = std::strchr(line, '/');
    const bool limits_cpu = std::strstr(line, "::/") != nullptr ||
                            std::strstr(line, ":cpu,") != nullptr ||
                            std::strstr(line, "cpu:") != nullptr;
    if (group == nullptr || !limits_cpu) continue;
    for (char* end = group + std::strcspn(group, "\n"); end != nullptr;
         end = std::strrchr(group, '/')) {
      *end = '\0';
      const int64_t quota = QuotaOf(mount, group);
      if (quota > 0 && (tightest == 0 || quota < tightest)) tightest = quota;
    }
  }
  std::fclose(file);
  return static_cast<int>(std::min<int64_t>(tightest, CPU_SETSIZE));
}

int CpuBudget() {
  cpu_set_t masks[8];  // Room for 8192 CPUs.
  const int allowed =
      sched_getaffinity(0, sizeof(masks), masks) == 0 ? CPU_COUNT_S(sizeof(masks), masks) : 1;
  const int quota = CgroupCpuQuota("/proc/self/cgroup", "/sys/fs/cgroup");
  return quota > 0 ? std::min(allowed, quota) : allowed;
}

}  // namespace tenon
