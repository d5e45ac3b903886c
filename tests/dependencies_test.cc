#include <fstream>
#include <set>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

// Each file lists all that a target depends on, as the build graph has it.

// The repository of each external target, and the top folder of each of Tenon's own.
std::set<std::string> LayersUnder(std::string_view name) {
  std::ifstream labels(absl::StrCat("tests/", name, "_dependencies"));
  std::set<std::string> layers;
  for (std::string label; std::getline(labels, label);) {
    const std::string_view text = absl::StripPrefix(absl::StripPrefix(label, "@"), "@");
    const bool is_split = text.starts_with("//codegen") || text.starts_with("//runtime");
    layers.emplace(text.starts_with("//runtime:")
                       ? text
                       : text.substr(0, text.find_first_of(is_split ? ":" : "/:", 2)));
  }
  return layers;
}

TEST(DependenciesTest, TheSpirvGeneratorNeedsNoLlvm) {
  EXPECT_THAT(LayersUnder("spirv"),
              testing::UnorderedElementsAre("//analysis", "//codegen/spirv", "//ir",
                                            "//runtime:abi", "//support", "com_google_absl",
                                            "dlpack", "spirv_headers", "tenon_base"));
}

TEST(DependenciesTest, TheVulkanRuntimeNeedsNoIrLlvmOrAbseil) {
  EXPECT_THAT(LayersUnder("vulkan"),
              testing::UnorderedElementsAre("//runtime/vulkan", "//runtime:abi", "vulkan_headers",
                                            "vulkan_memory_allocator"));
}

TEST(DependenciesTest, TheExampleNeedsOnlyThoseTwo) {
  std::set<std::string> both = LayersUnder("spirv");
  both.merge(LayersUnder("vulkan"));
  both.insert("//examples");
  EXPECT_EQ(LayersUnder("example"), both);
}

}  // namespace
}  // namespace tenon
