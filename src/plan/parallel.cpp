#include "plan/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace vramplan::plan {

void for_each_index(Count count, const std::function<void(std::size_t)>& work, const ProgressSink& progress) {
  std::atomic<Count> next = 0;
  std::atomic<Count> done = 0;
  std::mutex guard;
  std::map<Count, std::exception_ptr> errors;
  const auto drain = [&](bool reports) {
    for (Count index = next++; index < count; index = next++) {
      try {
        work(static_cast<std::size_t>(index));
      } catch (...) {
        const std::scoped_lock lock(guard);
        errors[index] = std::current_exception();
        next = count;
      }
      ++done;
      if (reports) progress(done, count);
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (std::ssize(helpers) + 1 < std::min<Count>(count, std::thread::hardware_concurrency()))
      helpers.emplace_back(drain, false);
    drain(static_cast<bool>(progress));
  }
  if (!errors.empty()) std::rethrow_exception(errors.begin()->second);
}

}  // namespace vramplan::plan
