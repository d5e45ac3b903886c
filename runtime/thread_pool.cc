#include "tenon/runtime/thread_pool.h"

#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

namespace tenon {

namespace {

// A loop with less work is over before another core has seen the job, so its caller runs it alone.
constexpr double kLeastSharedWork = 2048;
// Tens of microseconds of spinning cost CPU time, but keep workers awake between a kernel's loops.
constexpr int kSpins = 4096;
// A worker that finishes early waits longer than that for the others, and waking it would delay the
// next loop. So for about a millisecond more it stays ready, but gives way to any other thread.
constexpr int kYields = 4096;
// More chunks even out a thread that starts late or runs slowly, and each costs an atomic addition.
constexpr int kChunksPerThread = 8;

void Idle(int64_t spins) {
  if (spins >= kSpins) sched_yield();
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

}  // namespace

ThreadPool::~ThreadPool() {
  if (owner_ == getpid()) {
    stopping_ = true;
    WakeWorkers();
    for (int i = 1; i < running_; ++i) pthread_join(shares_[i].thread, nullptr);
  }
  std::free(shares_);
}

int32_t ThreadPool::Run(TenonTask task, void* closure, int64_t count, int64_t work) {
  if (count <= 0) return TENON_OK;
  if (threads_ == 1 || count == 1 || 1.0 * count * work < kLeastSharedWork)
    return task(closure, 0, count);
  const pid_t self = getpid();
  if (busy_in_.exchange(self) == self) return task(closure, 0, count);
  if (owner_ != self) StartWorkers();
  if (running_ == 1) {
    busy_in_ = 0;
    return task(closure, 0, count);
  }
  task_ = task;
  closure_ = closure;
  chunk_ = std::max<int64_t>(count / running_ / kChunksPerThread, 1);
  for (int64_t i = 0, begin = 0; i < running_; ++i) {
    shares_[i].next.store(begin, std::memory_order_relaxed);
    shares_[i].end = begin += count / running_ + (i < count % running_);
  }
  status_ = TENON_OK;
  open_ = true;
  WakeWorkers();
  TakeChunks(0);
  open_ = false;
  for (int64_t spins = 0; inside_ != 0; ++spins) Idle(spins);
  const int32_t status = status_;
  busy_in_ = 0;
  return status;
}

void ThreadPool::StartWorkers() {
  owner_ = getpid();
  running_ = 1;
  open_ = false;
  sleepers_ = inside_ = 0;
  if (shares_ == nullptr)
    shares_ = static_cast<Share*>(std::aligned_alloc(alignof(Share), threads_ * sizeof(Share)));
  if (shares_ == nullptr) return;
  for (int i = 0; i < threads_; ++i) new (&shares_[i]) Share{.pool = this};
  // The application's signals belong on its own threads. A fault has to be handled where it
  // happens.
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  const auto serve = [](void* argument) -> void* {
    const auto* share = static_cast<const Share*>(argument);
    share->pool->Serve(share - share->pool->shares_);
    return nullptr;
  };
  // With fewer workers than asked for, each just does more.
  while (running_ < threads_ &&
         pthread_create(&shares_[running_].thread, nullptr, serve, &shares_[running_]) == 0) {
    ++running_;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void ThreadPool::WakeWorkers() {
  ++generation_;
  if (sleepers_ != 0) syscall(SYS_futex, &generation_, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

void ThreadPool::Serve(int self) {
  while (true) {
    const uint32_t generation = generation_;
    if (stopping_) return;
    ++inside_;
    if (open_) TakeChunks(self);
    --inside_;
    AwaitChange(generation);
  }
}

void ThreadPool::AwaitChange(uint32_t generation) {
  for (int spins = 0; spins < kSpins + kYields && generation_ == generation; ++spins) Idle(spins);
  while (generation_ == generation) {
    ++sleepers_;
    syscall(SYS_futex, &generation_, FUTEX_WAIT_PRIVATE, generation, nullptr);
    --sleepers_;
  }
}

void ThreadPool::TakeChunks(int self) {
  for (int i = 0; i < running_; ++i) {
    Share& share = shares_[(self + i) % running_];
    // A plain load comes first, so that a finished share's cache line does not move between cores.
    while (status_ == TENON_OK && share.next.load(std::memory_order_relaxed) < share.end) {
      const int64_t begin = share.next.fetch_add(chunk_);
      if (begin >= share.end) break;
      const int32_t status = task_(closure_, begin, std::min(begin + chunk_, share.end));
      if (status != TENON_OK) status_ = status;
    }
  }
}

}  // namespace tenon
