#include "core/cancellation.hpp"

#include <utility>

namespace vramplan {
namespace {

thread_local const std::atomic<bool>* cancellation_flag = nullptr;

}  // namespace

CancellableWork::CancellableWork(const std::atomic<bool>* flag) : outer_(std::exchange(cancellation_flag, flag)) {}

CancellableWork::~CancellableWork() { cancellation_flag = outer_; }

const std::atomic<bool>* CancellableWork::current_flag() { return cancellation_flag; }

void stop_if_cancelled() {
  if (cancellation_flag != nullptr && *cancellation_flag) throw Cancelled();
}

}  // namespace vramplan
