#ifndef TENON_BENCHMARKS_VULKAN_H_
#define TENON_BENCHMARKS_VULKAN_H_

namespace tenon {

// Registers the benchmarks of SPIR-V generation, of dispatch overhead and of transfers.
void RegisterVulkanBenchmarks();

}  // namespace tenon

#endif  // TENON_BENCHMARKS_VULKAN_H_
