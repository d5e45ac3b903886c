#ifndef TENON_SUPPORT_CPU_BUDGET_H_
#define TENON_SUPPORT_CPU_BUDGET_H_

namespace tenon {

// How many threads can run at once, by the affinity mask and the cgroup's quota.
int CpuBudget();

// The tightest quota, in CPUs rounded up, of the cgroups listed in the file
// `membership` and their ancestors, under the folder `mount`. 0 if there is none.
int CgroupCpuQuota(const char* membership, const char* mount);

}  // namespace tenon

#endif  // TENON_SUPPORT_CPU_BUDGET_H_
