#ifndef TENON_RUNTIME_THREAD_POOL_H_
#define TENON_RUNTIME_THREAD_POOL_H_

#include <pthread.h>
#include <sys/types.h>

#include <atomic>
#include <cstdint>

#include "tenon/runtime/abi.h"

namespace tenon {

// Runs parallel loops. The caller works too, and never waits for a worker to
// wake. Workers start on first use, stay ready a little after a job and then sleep, and
// are not pinned.
//
// Each thread starts on the same share of every loop, whose data its caches may still hold, and
// then helps with the others.
//
// A job runs on its caller alone when it is small, or when the pool is busy,
// as it is for a nested loop or a second caller. A forked child starts new workers.
class ThreadPool {
 public:
  // `threads` counts the caller.
  explicit ThreadPool(int threads) : threads_(threads) {}
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  // See TenonContext::parallel_for.
  int32_t Run(TenonTask task, void* closure, int64_t count, int64_t work);

  // How many threads may be running the present loop, or 1 between loops.
  int width() const { return busy_in_.load(std::memory_order_relaxed) != 0 ? threads_ : 1; }

 private:
  static constexpr int kCacheLine = 64;

  // One thread, and the iterations that it is first in line for.
  struct alignas(kCacheLine) Share {
    std::atomic<int64_t> next = 0;
    int64_t end = 0;
    ThreadPool* pool = nullptr;
    pthread_t thread{};
  };

  void StartWorkers();
  void WakeWorkers();
  void Serve(int self);
  void AwaitChange(uint32_t generation);
  void TakeChunks(int self);

  const int threads_;
  // The process whose loop is running, or 0. It is a pid and not a flag, so that a child that is
  // forked during a loop does not take the pool for busy.
  std::atomic<pid_t> busy_in_ = 0;
  pid_t owner_ = 0;          // The process that the workers are in.
  Share* shares_ = nullptr;  // The caller's is first.
  int running_ = 1;          // The threads that have started, counting the caller.

  // The job. Workers read it only while it is open and they count as inside.
  TenonTask task_ = nullptr;
  void* closure_ = nullptr;
  int64_t chunk_ = 0;
  std::atomic<int32_t> status_ = TENON_OK;
  std::atomic<bool> open_ = false;
  std::atomic<bool> stopping_ = false;

  alignas(kCacheLine) std::atomic<uint32_t> generation_ = 0;
  std::atomic<int> sleepers_ = 0;

  alignas(kCacheLine) std::atomic<int> inside_ = 0;
};

}  // namespace tenon

#endif  // TENON_RUNTIME_THREAD_POOL_H_
