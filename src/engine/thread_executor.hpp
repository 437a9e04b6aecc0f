// An Executor that uses every core. No library includes this, so they build where there are no threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "core/cancellation.hpp"
#include "core/executor.hpp"

namespace vramplan::engine {

// Work may start more work. It gets whichever cores are idle then, so there are never more threads than cores.
class ThreadExecutor final : public Executor {
 public:
  void for_each(std::size_t count, const Work& work, const OnDone& on_done) const override {
    Batch batch{.count = count, .work = work};
    {
      std::vector<std::jthread> helpers;
      while (helpers.size() + 1 < count && take_idle_core()) {
        helpers.emplace_back([&, flag = CancellableWork::current_flag()] {
          const CancellableWork cancellable(flag);
          batch.drain({});
          ++idle_cores_;
        });
      }
      batch.drain(on_done);
    }
    if (!batch.errors.empty()) std::rethrow_exception(batch.errors.begin()->second);
  }

  void exclusively(const std::function<void()>& work) const override {
    const std::scoped_lock lock(exclusive_);
    work();
  }

 private:
  struct Batch {
    std::size_t count = 0;
    const Work& work;
    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> done = 0;
    std::mutex guard;
    std::map<std::size_t, std::exception_ptr> errors;  // by index

    void drain(const OnDone& on_done) {
      for (std::size_t index = next++; index < count; index = next++) {
        try {
          stop_if_cancelled();
          work(index);
          ++done;
          if (on_done) on_done(done);
        } catch (...) {
          const std::scoped_lock lock(guard);
          errors[index] = std::current_exception();
          next = count;
        }
      }
    }
  };

  bool take_idle_core() const {
    if (--idle_cores_ >= 0) return true;
    ++idle_cores_;
    return false;
  }

  mutable std::atomic<int> idle_cores_ = static_cast<int>(std::thread::hardware_concurrency()) - 1;
  mutable std::mutex exclusive_;
};

}  // namespace vramplan::engine
