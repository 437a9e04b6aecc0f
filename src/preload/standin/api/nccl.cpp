// NCCL. Small messages really pass between the ranks, since sizes, flags and pickled objects travel that way, and a
// barrier is one. Large ones are left out, and wait for nobody.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <functional>
#include <utility>

#include "preload/standin/contents.hpp"
#include "preload/standin/mailbox.hpp"
#include "preload/standin/memory.hpp"

namespace vramplan::standin {
namespace {

// These are as in nccl.h.
enum class NcclStatus { success, cuda_error };
enum class NcclType { int8, uint8, int32, uint32, int64, uint64, float16, float32, float64 };
enum class Reduction { sum, product, max, min, mean };
using UniqueId = std::array<char, 128>;
constexpr int kNoColour = -1;

constexpr std::size_t kLargestFloatMessage = 64 * kKiB;  // as in preload/python's known.py

struct NcclGroup {
  std::string name;
  int rank = 0;
  int ranks = 1;
  int ordinal = 0;
  Mailbox mailbox;
  Count splits = 0;
  std::set<int> peers;
};

// Calls `work` with a value of the type; or not at all, for those that C++ lacks.
template <typename Work>
void with_type(NcclType type, Work work) {
  switch (type) {
    case NcclType::int8:  // NOLINT(bugprone-branch-clone): the types differ
      return work(std::int8_t());
    case NcclType::uint8: return work(std::uint8_t());
    case NcclType::int32: return work(std::int32_t());
    case NcclType::uint32: return work(std::uint32_t());
    case NcclType::int64: return work(std::int64_t());
    case NcclType::uint64: return work(std::uint64_t());
    case NcclType::float32: return work(float());
    case NcclType::float64: return work(double());
    default: return;
  }
}

// The bytes of one rank's share, or 0 if the message is left out.
std::size_t passed_size(std::size_t count, NcclType type) {
  std::size_t size = 0;
  with_type(type, [&](auto value) {
    const std::size_t limit = std::is_integral_v<decltype(value)> ? kLargestCopy : kLargestFloatMessage;
    if (count * sizeof(value) <= limit) size = count * sizeof(value);
  });
  return size;
}

template <typename Value>
void combine(Value* total, const Value* next, std::size_t count, Reduction reduction) {
  std::transform(total, total + count, next, total, [&](Value a, Value b) -> Value {
    if (reduction == Reduction::max) return std::max(a, b);
    if (reduction == Reduction::min) return std::min(a, b);
    return static_cast<Value>(reduction == Reduction::product ? a * b : a + b);
  });
}

// One thread may act for several ranks inside a group, so nothing is received until all has been sent.
thread_local int group_depth = 0;
thread_local std::vector<std::function<void()>> receipts;

NcclStatus receive_soon(std::function<void()> receipt) {
  receipts.push_back(std::move(receipt));
  if (group_depth > 0) return NcclStatus::success;
  for (const std::function<void()>& one : std::exchange(receipts, {})) one();
  return NcclStatus::success;
}

// Each rank gets the same bytes, unless `stride` moves on from one to the next.
void send_to_all(const NcclGroup& group, const void* data, std::size_t size, std::size_t stride = 0) {
  for (int rank = 0; rank < group.ranks && size > 0; ++rank)
    group.mailbox.send(rank, static_cast<const char*>(data) + static_cast<std::size_t>(rank) * stride, size);
}

void gather(NcclGroup& group, void* into, std::size_t size) {
  for (int rank = 0; rank < group.ranks; ++rank)
    group.mailbox.receive(rank, static_cast<char*>(into) + static_cast<std::size_t>(rank) * size, size);
}

NcclStatus reduce_soon(NcclGroup* group, void* into, std::size_t count, NcclType type, Reduction reduction) {
  if (passed_size(count, type) == 0) return NcclStatus::success;
  return receive_soon([=] {
    with_type(type, [&](auto value) {
      using Value = decltype(value);
      std::vector<Value> all(count * static_cast<std::size_t>(group->ranks));
      gather(*group, all.data(), count * sizeof(Value));
      for (std::size_t at = count; at < all.size(); at += count) combine(all.data(), &all[at], count, reduction);
      const auto divisor = static_cast<Value>(reduction == Reduction::mean ? group->ranks : 1);
      std::transform(all.data(), all.data() + count, static_cast<Value*>(into),
                     [&](Value total) { return static_cast<Value>(total / divisor); });
    });
  });
}

struct OpenCommunicators {
  Count live = 0;
  Count most = 0;
};

// The session's lock guards them.
OpenCommunicators& communicators_on(int ordinal) {
  static auto& all = *new std::map<int, OpenCommunicators>;
  return all[ordinal];
}

// Beyond a node's worth, peers share their buffers.
NcclStatus connect_to(NcclGroup& group, int peer) {
  constexpr std::size_t kMostWithBuffers = 7;
  if (peer == group.rank || group.peers.size() == kMostWithBuffers || !group.peers.insert(peer).second)
    return NcclStatus::success;
  const Communicator more{.ranks = group.ranks, .peers = 1, .is_open = true};
  const cudaError status = LockedSession()->with_gpu(group.ordinal, [&](Gpu& gpu) { return gpu.connect(more); });
  return status == cudaSuccess ? NcclStatus::success : NcclStatus::cuda_error;
}

NcclStatus receive_from(NcclGroup* group, int rank, void* into, std::size_t size) {
  return receive_soon([=] { group->mailbox.receive(rank, into, size); });
}

NcclStatus open_communicator(NcclGroup** made, const std::string& name, int ranks, int rank, int ordinal) {
  const LockedSession session;
  *made = new NcclGroup{name, rank, ranks, ordinal, Mailbox(session->setup().folder / name, rank)};
  // A destroyed one's memory is used again, so only one more than there have ever been takes any.
  if (++communicators_on(ordinal).live <= communicators_on(ordinal).most) return NcclStatus::success;
  ++communicators_on(ordinal).most;
  const cudaError status = session->with_gpu(ordinal, [&](Gpu& gpu) { return gpu.connect({.ranks = ranks}); });
  return status == cudaSuccess ? NcclStatus::success : NcclStatus::cuda_error;
}

std::string new_communicator_name() {
  static std::atomic<int> made = 0;
  return fmt::format("nccl-{}.{}", getpid(), ++made);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

NcclStatus ncclGetUniqueId(UniqueId* id) {
  *id = {};
  new_communicator_name().copy(id->data(), id->size() - 1);
  return NcclStatus::success;
}

NcclStatus ncclCommInitRank(NcclGroup** made, int ranks, UniqueId id, int rank) {
  return open_communicator(made, id.data(), ranks, rank, current_ordinal());
}

NcclStatus ncclCommInitRankConfig(NcclGroup** made, int ranks, UniqueId id, int rank) {
  return ncclCommInitRank(made, ranks, id, rank);
}

NcclStatus ncclCommInitRankScalable(NcclGroup** made, int ranks, int rank, int /*count*/, const UniqueId* ids) {
  return ncclCommInitRank(made, ranks, *ids, rank);
}

NcclStatus ncclCommInitAll(NcclGroup** made, int ranks, const int* ordinals) {
  const std::string name = new_communicator_name();
  NcclStatus status = NcclStatus::success;
  for (int rank = 0; rank < ranks && status == NcclStatus::success; ++rank)
    status = open_communicator(made + rank, name, ranks, rank, ordinals != nullptr ? ordinals[rank] : rank);
  return status;
}

NcclStatus ncclCommSplit(NcclGroup* group, int colour, int key, NcclGroup** made) {
  const std::array own = {colour, key, group->rank};
  std::vector<std::array<int, 3>> all(static_cast<std::size_t>(group->ranks));
  send_to_all(*group, &own, sizeof(own));
  gather(*group, all.data(), sizeof(own));
  const std::string name = fmt::format("{}.{}.{}", group->name, ++group->splits, colour);
  *made = nullptr;
  if (colour == kNoColour) return NcclStatus::success;
  std::erase_if(all, [&](const auto& other) { return other[0] != colour; });
  const auto rank = std::count_if(all.begin(), all.end(), [&](const auto& other) { return other < own; });
  return open_communicator(made, name, static_cast<int>(all.size()), static_cast<int>(rank), group->ordinal);
}

NcclStatus ncclCommDestroy(const NcclGroup* group) {
  const LockedSession session;
  if (group != nullptr) --communicators_on(group->ordinal).live;
  return NcclStatus::success;
}

NcclStatus ncclCommCount(const NcclGroup* group, int* ranks) {
  *ranks = group->ranks;
  return NcclStatus::success;
}

NcclStatus ncclCommUserRank(const NcclGroup* group, int* rank) {
  *rank = group->rank;
  return NcclStatus::success;
}

NcclStatus ncclCommCuDevice(const NcclGroup* group, int* ordinal) {
  *ordinal = group->ordinal;
  return NcclStatus::success;
}

NcclStatus ncclMemAlloc(void** pointer, std::size_t size) {
  const cudaError status = allocate(pointer, size, MemoryApi::malloc, {.name = "ncclMemAlloc"});
  return status == cudaSuccess ? NcclStatus::success : NcclStatus::cuda_error;
}

NcclStatus ncclGroupStart() {
  ++group_depth;
  return NcclStatus::success;
}

NcclStatus ncclGroupEnd() {
  --group_depth;
  return receive_soon([] {});
}

NcclStatus ncclSend(const void* from, std::size_t count, NcclType type, int peer, NcclGroup* group) {
  group->mailbox.send(peer, from, passed_size(count, type));
  return connect_to(*group, peer);
}

NcclStatus ncclRecv(void* into, std::size_t count, NcclType type, int peer, NcclGroup* group) {
  receive_from(group, peer, into, passed_size(count, type));
  return connect_to(*group, peer);
}

NcclStatus ncclBroadcast(const void* from, void* into, std::size_t count, NcclType type, int root, NcclGroup* group) {
  if (group->rank == root) send_to_all(*group, from, passed_size(count, type));
  return receive_from(group, root, into, passed_size(count, type));
}

NcclStatus ncclBcast(void* buffer, std::size_t count, NcclType type, int root, NcclGroup* group) {
  return ncclBroadcast(buffer, buffer, count, type, root, group);
}

NcclStatus ncclAllGather(const void* from, void* into, std::size_t count, NcclType type, NcclGroup* group) {
  send_to_all(*group, from, passed_size(count, type));
  return receive_soon([=] { gather(*group, into, passed_size(count, type)); });
}

NcclStatus ncclAlltoAll(const void* from, void* into, std::size_t count, NcclType type, NcclGroup* group) {
  send_to_all(*group, from, passed_size(count, type), passed_size(count, type));
  return receive_soon([=] { gather(*group, into, passed_size(count, type)); });
}

NcclStatus ncclAllReduce(const void* from, void* into, std::size_t count, NcclType type, Reduction reduction,
                         NcclGroup* group) {
  send_to_all(*group, from, passed_size(count, type));
  return reduce_soon(group, into, count, type, reduction);
}

NcclStatus ncclReduceScatter(const void* from, void* into, std::size_t count, NcclType type, Reduction reduction,
                             NcclGroup* group) {
  send_to_all(*group, from, passed_size(count, type), passed_size(count, type));
  return reduce_soon(group, into, count, type, reduction);
}

NcclStatus ncclReduce(const void* from, void* into, std::size_t count, NcclType type, Reduction reduction, int root,
                      NcclGroup* group) {
  group->mailbox.send(root, from, passed_size(count, type));
  return group->rank == root ? reduce_soon(group, into, count, type, reduction) : NcclStatus::success;
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace vramplan::standin
