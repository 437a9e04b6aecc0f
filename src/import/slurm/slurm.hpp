// Reads what `sinfo` and `scontrol show node` print, as text or as JSON.
#pragma once

#include "device/cluster.hpp"

namespace vramplan::importing {

// Nothing if the text is not Slurm's. Throws InputError if it is, but does not show the GPUs or is damaged.
std::optional<device::Cluster> read_slurm(std::string_view text);

}  // namespace vramplan::importing
