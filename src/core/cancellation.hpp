// Lets one thread stop the long work of others.
#pragma once

#include <atomic>

namespace vramplan {

// It is no std::exception, so that nothing takes it for bad input.
struct Cancelled {};

// While it lasts, the calling thread's work stops soon after the flag is set.
class CancellableWork {
 public:
  explicit CancellableWork(const std::atomic<bool>* flag);
  CancellableWork(const CancellableWork&) = delete;
  CancellableWork& operator=(const CancellableWork&) = delete;
  ~CancellableWork();

  // The calling thread's, for any helpers that it starts. Null if it has none.
  static const std::atomic<bool>* current_flag();

 private:
  const std::atomic<bool>* outer_;
};

// Throws Cancelled. Long loops call it now and then.
void stop_if_cancelled();

}  // namespace vramplan
