// The three layouts of Slurm's listings, each read into the same rows.
#pragma once

#include <optional>

#include "core/text.hpp"

namespace vramplan::importing {

// Some nodes, with each field as Slurm writes it.
struct SlurmRow {
  std::string partitions;  // with commas between
  std::string gres;
  std::string features;
  std::string memory;  // in MiB
  std::string nodes = "1";
  std::optional<std::string> allocated;  // a list of TRES
};
using SlurmRows = std::vector<SlurmRow>;

// Each gives none where the text is not in its layout.
SlurmRows scontrol_rows(std::string_view text);
SlurmRows sinfo_rows(std::string_view text);
SlurmRows slurm_json_rows(std::string_view text);

}  // namespace vramplan::importing
