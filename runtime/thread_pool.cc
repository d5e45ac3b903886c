#include "tenon/runtime/thread_pool.h"

#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace tenon {

namespace {

// Less work than this is over before another core has seen the job.
constexpr double kLeastSharedWork = 2048;
// Some tens of microseconds: enough to bridge the gap between a kernel's loops.
constexpr int kSpins = 4096;
// Spare chunks even out a thread that starts late or runs slowly.
constexpr int kChunksPerThread = 8;

void Pause() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

}  // namespace

ThreadPool::~ThreadPool() {
  if (owner_ == getpid()) {
    stopping_ = true;
    WakeWorkers();
    for (int i = 0; i < worker_count_; ++i) pthread_join(workers_[i], nullptr);
  }
  std::free(workers_);
}

int32_t ThreadPool::Run(TenonTask task, void* closure, int64_t count, int64_t work) {
  if (count <= 0) return TENON_OK;
  if (threads_ == 1 || count == 1 || 1.0 * count * work < kLeastSharedWork ||
      busy_.exchange(true)) {
    return task(closure, 0, count);
  }
  if (owner_ != getpid()) StartWorkers();
  task_ = task;
  closure_ = closure;
  count_ = count;
  chunk_ = std::max<int64_t>(count / threads_ / kChunksPerThread, 1);
  next_ = 0;
  status_ = TENON_OK;
  open_ = true;
  WakeWorkers();
  TakeChunks();
  open_ = false;
  for (int64_t spins = 0; inside_ != 0; ++spins) {
    spins < kSpins ? Pause() : static_cast<void>(sched_yield());
  }
  const int32_t status = status_;
  busy_ = false;
  return status;
}

void ThreadPool::StartWorkers() {
  owner_ = getpid();
  worker_count_ = sleepers_ = inside_ = 0;
  if (workers_ == nullptr)
    workers_ = static_cast<pthread_t*>(std::calloc(threads_, sizeof(pthread_t)));
  // The application's signals belong on its own threads. A fault has to be handled where it
  // happens.
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  const auto serve = [](void* pool) -> void* {
    static_cast<ThreadPool*>(pool)->Serve();
    return nullptr;
  };
  // With fewer workers than asked for, the caller just does more.
  while (workers_ != nullptr && worker_count_ < threads_ - 1 &&
         pthread_create(&workers_[worker_count_], nullptr, serve, this) == 0) {
    ++worker_count_;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void ThreadPool::WakeWorkers() {
  ++generation_;
  if (sleepers_ != 0) syscall(SYS_futex, &generation_, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

void ThreadPool::Serve() {
  while (true) {
    const uint32_t generation = generation_;
    if (stopping_) return;
    ++inside_;
    if (open_) TakeChunks();
    --inside_;
    AwaitChange(generation);
  }
}

void ThreadPool::AwaitChange(uint32_t generation) {
  for (int spins = 0; spins < kSpins && generation_ == generation; ++spins) Pause();
  while (generation_ == generation) {
    ++sleepers_;
    syscall(SYS_futex, &generation_, FUTEX_WAIT_PRIVATE, generation, nullptr);
    --sleepers_;
  }
}

void ThreadPool::TakeChunks() {
  for (int64_t begin = 0; status_ == TENON_OK && (begin = next_.fetch_add(chunk_)) < count_;) {
    const int32_t status = task_(closure_, begin, std::min(begin + chunk_, count_));
    if (status != TENON_OK) status_ = status;
  }
}

}  // namespace tenon
