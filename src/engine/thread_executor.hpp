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

// Work may start more work. Before each piece it takes whichever cores are idle, and a thread that only waits counts as
// one, so no more threads are at work than there are cores.
class ThreadExecutor final : public Executor {
 public:
  void for_each(std::size_t count, const Work& work, const OnDone& on_done) const override {
    Batch batch{.count = count, .work = work};
    std::vector<std::jthread> helpers;
    const auto help = [&, flag = CancellableWork::current_flag()] {
      const CancellableWork cancellable(flag);
      while (batch.do_next({})) {
      }
      if (--batch.workers > 0) ++idle_cores_;  // the last hands its core to the caller
    };
    do {
      while (batch.done + batch.workers < count && batch.next < count && take_idle_core()) {
        ++batch.workers;
        helpers.emplace_back(help);
      }
    } while (batch.do_next(on_done));
    if (--batch.workers > 0) ++idle_cores_;
    helpers.clear();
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
    std::atomic<std::size_t> workers = 1;
    std::mutex guard;
    std::map<std::size_t, std::exception_ptr> errors;  // by index

    // False if no piece was left.
    bool do_next(const OnDone& on_done) {
      const std::size_t index = next++;
      if (index >= count) return false;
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
      return true;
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
