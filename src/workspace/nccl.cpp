#include "workspace/nccl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace vramplan::workspace {
namespace {

// Measured with NCCL 2.28 on an H100 (tests/data/nccl-h100.csv).
constexpr Bytes kNcclCodeOnHopper = 198 * kMiB;
constexpr Bytes kCommunicatorBase = 4 * kMiB;
constexpr Bytes kChannelTables = 6 * kMiB;  // three small tables, each of which takes a page
constexpr Bytes kNcclStack = 960;           // more for each resident thread, once its kernels have run
constexpr Count kChannelsAlone = 64;

// Published (tests/data/nccl-public.csv): one rank on an RTX 3090, and an all-to-all on eight H100s.
constexpr Bytes kNcclCodeElsewhere = 96 * kMiB;
constexpr Count kChannelsOfNvLinkPeer = 32;

// From NCCL's transport/p2p.cc: a page to send, and the three protocols' buffers to receive.
constexpr Bytes kConnection = 2 * kMiB + 10 * kMiB;
// From transport/net.cc and nvls.cc: what sends beyond the node share, and the buffers of reductions in a switch.
constexpr Bytes kSharedNetworkBuffers = 512 * kMiB;
constexpr Bytes kSwitchBuffers = 256 * kMiB;
constexpr Count kPeersInNode = 7;

struct ChannelCounts {
  Count usual = 0;
  Count high = 0;
};

// The chips that are sold in NVLink boards. Their PCIe boards take less, which the low bound allows for.
bool may_have_nvlink(ComputeCapability capability) {
  const bool is_data_centre_chip = capability.minor == 0 || capability.major == 10;
  return is_data_centre_chip && capability.major >= 6 && capability.major < 12;
}

// NCCL takes two for each of a GPU's links, up to 32, and two to eight over PCIe or a network.
ChannelCounts channels_of(const Communicator& communicator, bool has_nvlink) {
  if (const Count given = communicator.channels; given > 0) return {given, given};
  if (communicator.ranks == 1) return {kChannelsAlone, kChannelsAlone};
  return has_nvlink ? ChannelCounts{24, 32} : ChannelCounts{4, 8};
}

void add_part(NcclCost& cost, std::string_view name, Bytes bytes, Bytes high) {
  cost.bytes += bytes;
  cost.high += high;
  if (bytes > 0)
    cost.arithmetic += fmt::format("{}{} {}", cost.arithmetic.empty() ? "" : ", ", name, format_bytes(bytes));
}

// A ring has one connection each way in a channel. A tree adds one, or two between nodes. Where a buffer is the host's,
// as without peer access, the card holds none.
void add_collectives(NcclCost& cost, Count ranks, const ChannelCounts& channels, ComputeCapability capability) {
  const Count usual = ranks > 2 ? 2 : 1;
  const Count most = ranks > kPeersInNode + 1 ? 3 : usual;
  const bool may_have_switch = ranks > 2 && may_have_nvlink(capability) && capability.major >= 9;
  add_part(cost, "collectives", channels.usual * usual * kConnection,
           channels.high * most * kConnection + (may_have_switch ? kSwitchBuffers : 0));
}

// The one published figure is a sixth above this rule; half as much again is a judgement.
void add_peers(NcclCost& cost, Count peers, bool has_nvlink, NcclState& state) {
  const bool is_first = peers > 0 && !std::exchange(state.has_peers, true);
  const Count near = std::min(peers, kPeersInNode);
  const Bytes buffers = near * (has_nvlink ? kChannelsOfNvLinkPeer : 2) * kConnection;
  add_part(cost, "peers", buffers, buffers + buffers / 2 + (is_first ? kSharedNetworkBuffers : 0));
}

}  // namespace

NcclCost nccl_cost(const Communicator& communicator, const CardFacts& card, NcclState& state) {
  const bool has_nvlink = may_have_nvlink(card.compute_capability);
  NcclCost cost;
  if (!communicator.is_open) {
    const bool is_hopper_or_later = has_nvlink && card.compute_capability.major >= 9;
    const Bytes code = is_hopper_or_later ? kNcclCodeOnHopper : kNcclCodeElsewhere;
    if (!std::exchange(state.has_code, true)) add_part(cost, "code", code, 2 * kNcclCodeOnHopper);
    const ChannelCounts channels = channels_of(communicator, has_nvlink);
    add_part(cost, plural(channels.usual, "channel"), kCommunicatorBase + channels.usual * kChannelTables,
             kCommunicatorBase + channels.high * kChannelTables);
    if (communicator.ranks > 1) add_collectives(cost, communicator.ranks, channels, card.compute_capability);
  }
  const bool runs_kernels = communicator.ranks > 1 || communicator.peers > 0;
  if (runs_kernels && !std::exchange(state.has_stack, true)) {
    const Bytes stack = round_up(kNcclStack * card.resident_threads, 2 * kMiB);
    add_part(cost, "stack", stack, stack);
  }
  add_peers(cost, std::min(communicator.peers, communicator.ranks - 1), has_nvlink, state);
  return cost;
}

}  // namespace vramplan::workspace
