#include "tenon/runtime/vulkan/stream.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/log/absl_check.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/codegen/spirv/codegen.h"
#include "tenon/driver/compile.h"
#include "tenon/ir/gpu.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/vulkan/device.h"
#include "tenon/runtime/vulkan/result.h"
#include "tenon/tests/support.h"
#include "tenon/tests/validation.h"
#include "vulkan/vulkan_core.h"

namespace tenon::vulkan {
namespace {

using testing::HasSubstr;

template <class T>
T Value(Result<T> result) {
  ABSL_CHECK(result.ok()) << result.status().message;
  return std::move(*result);
}

class StreamTest : public testing::Test {
 protected:
  static Shader Compile(const GpuDescription& gpu,
                        std::string_view body = "Out[b] = In[b] + step") {
    return Must(GenerateShader(
        Func(absl::StrCat("def f(In: T.Buffer(9, 'uint8'), Out: T.Buffer(9, 'uint8'), step: "
                          "T.uint8):\n for b in T.thread_binding(9, 'blockIdx.x'): ",
                          body)),
        {gpu}));
  }

  Status Add(const TenonRange& in, const TenonRange& out, uint32_t step) {
    return stream_.Dispatch(*add_, std::array{in, out}, &step,
                            {static_cast<int64_t>(out.bytes), 1, 1});
  }

  TenonRange Holding(std::string_view text) {
    const TenonRange range = Value(stream_.Allocate(text.size()));
    EXPECT_EQ(stream_.Upload(text.data(), range).message, "");
    return range;
  }

  std::string TextOf(const TenonRange& range) {
    std::string text(range.bytes, '?');
    EXPECT_EQ(stream_.Download(range, text.data()).message, "");
    return text;
  }

  Device device_ = Value(Device::Open(Validated()));
  Stream stream_ = Value(Stream::Create(device_));
  Shader add_ = Compile({});
};

TEST_F(StreamTest, TransfersMoreThanTheStagingMemoryHolds) {
  std::string text(40'000'003, 'x');
  for (size_t i = 0; i < text.size(); i += 4093) text[i] = static_cast<char>(i);
  EXPECT_TRUE(TextOf(Holding(text)) == text);
}

TEST_F(StreamTest, PlacesBarriersOnlyOnHazards) {
  const auto [a, b, c] = std::array{Holding("aaaa"), Holding("...."), Holding("....")};
  ASSERT_TRUE(stream_.Finish().ok());
  ASSERT_TRUE(Add(a, b, 1).ok() && Add(a, c, 2).ok());
  EXPECT_EQ(stream_.barriers(), 0);
  ASSERT_TRUE(Add(c, a, 1).ok());
  EXPECT_EQ(stream_.barriers(), 1);
  EXPECT_EQ(TextOf(a) + TextOf(b), "ddddbbbb");
}

TEST_F(StreamTest, RunsMoreThanOneBatchHoldsAndTimesIt) {
  const auto [a, b] = std::array{Holding("a"), Holding(".")};
  EXPECT_GT(Value(stream_.Time([&] {
              for (int i = 0; i < 33 * 128; ++i)
                EXPECT_TRUE(Add(a, b, 1).ok() && Add(b, a, 1).ok());
              return Add(a, b, 1);
            })),
            0);
  EXPECT_EQ(TextOf(b), "b");
}

TEST_F(StreamTest, CutsMuchWorkIntoSubmissionsAndWaitsForTheLast) {
  const auto [a, b] = std::array{Holding("a"), Holding(".")};
  TenonShader shader = *add_;
  shader.flags = TENON_SHADER_HAS_WORK;
  const auto run = [&](uint32_t work) {
    const std::pair before(stream_.submissions(), stream_.waits());
    const uint32_t step_and_work[] = {1, work, 0};
    for (const auto& ranges : {std::array{a, b}, {b, a}, {a, b}, {b, a}})
      EXPECT_EQ(stream_.Dispatch(shader, ranges, step_and_work, {1, 1, 1}).message, "");
    EXPECT_EQ(stream_.Finish().message, "");
    return std::pair(stream_.submissions() - before.first, stream_.waits() - before.second);
  };
  EXPECT_THAT(run(1000), testing::Pair(1, 1));
  EXPECT_THAT(run(1 << 28), testing::Pair(2, 1));
  EXPECT_THAT(run(UINT32_MAX), testing::Pair(4, 1));
  EXPECT_EQ(TextOf(a), "m");
}

TEST_F(StreamTest, TakesAShaderOfTheFirstFormatAndNoneOfALaterOne) {
  const auto [a, b] = std::array{Holding("a"), Holding(".")};
  const Shader check = Compile({}, "assert In[b] == step, 'no match'");
  TenonShader shader = *check;
  // What lies past the end of such a shader is no flag.
  shader.flags = ~0U;
  shader.format = 1;
  const uint32_t step = 1;
  EXPECT_EQ(stream_.Dispatch(shader, std::array{a, b}, &step, {1, 1, 1}).code,
            ErrorCode::kAssertion);
  EXPECT_EQ(stream_.Dispatch({.format = TENON_SHADER_FORMAT}, {}, nullptr, {1, 1, 1}).message, "");
  EXPECT_THAT(stream_.Dispatch({.format = TENON_SHADER_FORMAT + 1}, {}, nullptr, {1, 1, 1}).message,
              HasSubstr("a later release"));
}

TEST_F(StreamTest, AFailureThatIsReportedLaterOutlastsItsBatchAndComesOnce) {
  const TenonRange a = Holding("a");
  const Shader check = Compile({}, "assert In[b] == step, 'no match'");
  TenonShader late = *check;
  late.flags = TENON_SHADER_REPORTS_LATER;
  const uint32_t step = 1;
  EXPECT_EQ(stream_.Dispatch(late, std::array{a, a}, &step, {1, 1, 1}).message, "");
  Holding(std::string(40'000'000, 'x'));
  EXPECT_THAT(stream_.Finish().message, HasSubstr("no match"));
  EXPECT_EQ(stream_.Finish().message, "");
}

TEST_F(StreamTest, KeepsAConstantByItsAddressAndItsHash) {
  char bytes[] = "abcd";
  const auto text_for = [&](uint64_t hash) {
    const TenonRange copy = Value(stream_.Constant(bytes, 4, hash));
    std::string text = TextOf(copy);
    stream_.Release(copy.buffer);
    Holding("....");
    return text;
  };
  EXPECT_EQ(text_for(1), "abcd");
  bytes[0] = 'z';
  EXPECT_EQ(text_for(1), "abcd");
  EXPECT_EQ(text_for(2), "zbcd");
}

TEST_F(StreamTest, BindsAnyOffsetAndLeavesNeighboursAlone) {
  const TenonRange all = Holding("abcdefghij");
  ASSERT_EQ(Add({all.buffer, 6, 3}, {all.buffer, 1, 3}, 1).message, "");
  EXPECT_EQ(TextOf(all), "ahijefghij");
  EXPECT_EQ(Add({}, {}, 1).message, "");
}

TEST_F(StreamTest, AReleasedBufferIsReusedAfterItsPendingWork) {
  const auto [a, b] = std::array{Holding("aa"), Holding("..")};
  ASSERT_TRUE(Add(a, b, 1).ok());
  stream_.Release(a.buffer);
  EXPECT_EQ(Holding("zz").buffer, a.buffer);
  EXPECT_EQ(TextOf(b), "bb");
}

TEST_F(StreamTest, GoesOnAfterEachRefusal) {
  const TenonRange a = Holding("aa");
  const Result<TenonRange> vast = stream_.Allocate(uint64_t{1} << 50);
  EXPECT_EQ(vast.status().code, ErrorCode::kOutOfMemory);
  EXPECT_EQ(stream_.Allocate(UINT64_MAX).status().code, ErrorCode::kOutOfMemory);
  EXPECT_THAT(Add({a.buffer, 0, uint64_t{1} << 32}, a, 1).message,
              HasSubstr("'In' is a buffer of 4294967296 bytes, but"));
  EXPECT_THAT(Add({a.buffer, 4096, 2}, a, 1).message, HasSubstr("past the end"));
  EXPECT_THAT(stream_.Dispatch(*add_, std::array{a, a}, &a, {1, int64_t{1} << 32, 1}).message,
              HasSubstr("4294967296 workgroups along blockIdx.y"));
  EXPECT_THAT(stream_.Dispatch(*add_, {&a, 1}, &a, {1, 1, 1}).message,
              HasSubstr("takes 2 buffers"));
  add_ = Compile({.max_shared_bytes = 1 << 30},
                 "S = T.decl_buffer(1 << 20, scope='shared'); S[b] = 0");
  EXPECT_THAT(Add(a, a, 1).message, HasSubstr("needs 4194304 bytes of shared memory"));
  add_ = Compile({}, "assert In[b] == step, 'no match'");
  EXPECT_EQ(Add(a, a, 1).code, ErrorCode::kAssertion);
  EXPECT_EQ(Add(a, a, 'a').message, "");
  EXPECT_EQ(TextOf(a), "aa");
}

TEST_F(StreamTest, AdoptsAnApplicationsDeviceAndBuffers) {
  const TenonRange theirs = Holding("abcdefg");
  ASSERT_TRUE(stream_.Finish().ok());
  DeviceHandles handles = device_.handles();
  handles.features.clear();
  {
    const Device adopted = Value(Device::Adopt(handles, device_.SavePipelineCache()));
    Stream stream = Value(Stream::Create(adopted));
    const std::array ranges = {TenonRange{theirs.buffer, 4, 3}, TenonRange{theirs.buffer, 0, 3}};
    const uint32_t step = 1;
    EXPECT_EQ(
        stream
            .Dispatch(*Compile(Must(ParseGpuProfile(adopted.Profile()))), ranges, &step, {3, 1, 1})
            .message,
        "");
    EXPECT_THAT(
        stream.Dispatch(*Compile({.features = {GpuFeature::kStorage8}}), ranges, &step, {3, 1, 1})
            .message,
        HasSubstr("storageBuffer8BitAccess"));
    EXPECT_TRUE(stream.Finish().ok());
  }
  EXPECT_EQ(TextOf(theirs), "fghdefg");
  EXPECT_EQ(Device::Adopt({}).status().code, ErrorCode::kRefused);
}

// A driver cannot be asked to fail, so these put a fault between the runtime and the real device.
struct Fault {
  std::string_view function;
  VkResult result;
  PFN_vkGetInstanceProcAddr instance_functions;
  PFN_vkGetDeviceProcAddr device_functions;
  PFN_vkGetPhysicalDeviceMemoryProperties memory_properties = nullptr;
} fault;

PFN_vkVoidFunction FaultyDeviceFunction(VkDevice device, const char* name) {
  const auto fail = [](auto... /*arguments*/) { return fault.result; };
  if (name != fault.function) return fault.device_functions(device, name);
  if (fault.function == "vkQueueSubmit")
    return reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_vkQueueSubmit>(fail));
  if (fault.function == "vkAllocateMemory")
    return reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_vkAllocateMemory>(fail));
  return reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_vkCreateComputePipelines>(fail));
}

Device WithFault(const Device& device, std::string_view function, VkResult result) {
  DeviceHandles handles = device.handles();
  fault = {function, result, handles.get_instance_proc_addr,
           reinterpret_cast<PFN_vkGetDeviceProcAddr>(
               handles.get_instance_proc_addr(handles.instance, "vkGetDeviceProcAddr"))};
  handles.get_instance_proc_addr = [](VkInstance instance, const char* name) {
    return std::string_view(name) == "vkGetDeviceProcAddr"
               ? reinterpret_cast<PFN_vkVoidFunction>(FaultyDeviceFunction)
               : fault.instance_functions(instance, name);
  };
  return Value(Device::Adopt(handles));
}

// The validation layer reports any object that is left when the device closes.
TEST_F(StreamTest, ALostDeviceIsAnErrorFromThenOnAndLeaksNothing) {
  stream_ = Value(Stream::Create(WithFault(device_, "vkQueueSubmit", VK_ERROR_DEVICE_LOST)));
  const TenonRange a = Holding("aa");
  EXPECT_EQ(stream_.Finish().code, ErrorCode::kDeviceLost);
  EXPECT_EQ(Add(a, a, 1).code, ErrorCode::kDeviceLost);
}

TEST_F(StreamTest, RunningOutOfMemoryLeaksNothing) {
  EXPECT_EQ(Stream::Create(WithFault(device_, "vkAllocateMemory", VK_ERROR_OUT_OF_DEVICE_MEMORY))
                .status()
                .code,
            ErrorCode::kOutOfMemory);
  stream_ = Value(
      Stream::Create(WithFault(device_, "vkCreateComputePipelines", VK_ERROR_OUT_OF_HOST_MEMORY)));
  EXPECT_EQ(Add(Holding("aa"), Holding("aa"), 1).code, ErrorCode::kOutOfMemory);
}

// These show the first type of memory twice: as a device's own, which is full, and as the system's.
void GetTwoTypes(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties* memory) {
  fault.memory_properties(device, memory);
  memory->memoryTypeCount = 2;
  memory->memoryTypes[1] = memory->memoryTypes[0];
  memory->memoryTypes[1].propertyFlags &= ~VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
}

void AllowBothTypes(VkDevice device, const VkBufferMemoryRequirementsInfo2* info,
                    VkMemoryRequirements2* needs) {
  reinterpret_cast<PFN_vkGetBufferMemoryRequirements2>(
      fault.device_functions(device, "vkGetBufferMemoryRequirements2"))(device, info, needs);
  needs->memoryRequirements.memoryTypeBits = 0b11;
}

VkResult AllocateSecondType(VkDevice device, const VkMemoryAllocateInfo* info,
                            const VkAllocationCallbacks* callbacks, VkDeviceMemory* memory) {
  if (info->memoryTypeIndex == 0) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  VkMemoryAllocateInfo real = *info;
  real.memoryTypeIndex = 0;
  return reinterpret_cast<PFN_vkAllocateMemory>(fault.device_functions(device, "vkAllocateMemory"))(
      device, &real, callbacks, memory);
}

PFN_vkVoidFunction FullDeviceFunction(VkDevice device, const char* name) {
  if (std::string_view(name) == "vkAllocateMemory")
    return reinterpret_cast<PFN_vkVoidFunction>(AllocateSecondType);
  return std::string_view(name).starts_with("vkGetBufferMemoryRequirements2")
             ? reinterpret_cast<PFN_vkVoidFunction>(AllowBothTypes)
             : fault.device_functions(device, name);
}

TEST_F(StreamTest, AFullDeviceTakesSystemMemoryAndSaysSoOnce) {
  DeviceHandles handles = WithFault(device_, "", VK_SUCCESS).handles();
  fault.memory_properties = reinterpret_cast<PFN_vkGetPhysicalDeviceMemoryProperties>(
      fault.instance_functions(handles.instance, "vkGetPhysicalDeviceMemoryProperties"));
  handles.get_instance_proc_addr = [](VkInstance instance, const char* name) {
    if (std::string_view(name) == "vkGetPhysicalDeviceMemoryProperties")
      return reinterpret_cast<PFN_vkVoidFunction>(GetTwoTypes);
    return std::string_view(name) == "vkGetDeviceProcAddr"
               ? reinterpret_cast<PFN_vkVoidFunction>(FullDeviceFunction)
               : fault.instance_functions(instance, name);
  };
  testing::internal::CaptureStderr();
  stream_ = Value(Stream::Create(Value(Device::Adopt(handles))));
  EXPECT_EQ(TextOf(Holding("abc")), "abc");
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "note: the Vulkan device's memory is full, so slower system memory stands in\n");
}

TEST_F(StreamTest, TheValidationLayerSeesAMissingBarrier) {
  std::string messages;
  DeviceOptions options = Validated();
  options.validate = [&](std::string_view message) { messages += message; };
  Stream stream = Value(Stream::Create(Value(Device::Open(options))));
  // A shader that hides its write.
  add_ = Compile(Must(ParseGpuProfile(device_.Profile())));
  TenonShader lying = *add_;
  const TenonBinding bindings[] = {{"In", false}, {"Out", false}};
  lying.bindings = bindings;
  const std::array ranges = {Value(stream.Allocate(4)), Value(stream.Allocate(4))};
  for (int i = 0; i < 2; ++i)
    ASSERT_TRUE(stream.Dispatch(lying, std::array{ranges[i], ranges[1 - i]}, &i, {4, 1, 1}).ok());
  EXPECT_EQ(stream.Finish().message, "");
  EXPECT_THAT(messages, HasSubstr("READ_AFTER_WRITE"));
}

TEST_F(StreamTest, ARepeatedCallIsNotRecordedAgain) {
  const auto [in, out] = std::array{Holding("aaaa"), Holding("....")};
  const auto call = [&](uint32_t step) {
    const auto [first, second] = std::array{Value(stream_.Allocate(4)), Value(stream_.Allocate(4))};
    for (const auto& [from, to] : {std::pair(in, first), {first, second}, {second, out}})
      EXPECT_EQ(Add(from, to, step).message, "");
    stream_.Release(second.buffer);
    stream_.Release(first.buffer);
    return TextOf(out);
  };
  for (int warm_up = 0; warm_up < 2; ++warm_up) call(1);
  const int64_t recorded = stream_.recordings();
  for (int n = 0; n < 3; ++n) EXPECT_EQ(call(1), "dddd");
  EXPECT_EQ(stream_.recordings(), recorded);
  EXPECT_EQ(call(2), "gggg");
}

TEST_F(StreamTest, ALargeBufferServesSmallerRequestsAndGivesWayToLargerOnes) {
  const auto buffer_for = [&](uint64_t megabytes) {
    void* buffer = Value(stream_.Allocate(megabytes << 20)).buffer;
    stream_.Release(buffer);
    return buffer;
  };
  for (const uint64_t megabytes : {2, 3, 5, 8}) buffer_for(megabytes);
  void* largest = buffer_for(12);
  for (const uint64_t megabytes : {2, 3, 5, 8}) EXPECT_EQ(buffer_for(megabytes), largest);
  const std::string weights(2 << 20, 'w');
  EXPECT_NE(Value(stream_.Constant(weights.data(), weights.size(), 1)).buffer, largest);
}

}  // namespace
}  // namespace tenon::vulkan
