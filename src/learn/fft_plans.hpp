// Works out a program's cuFFT plans, whose workspaces no small run need show.
#pragma once

#include "learn/line_up.hpp"
#include "learn/program.hpp"

namespace vramplan::learn {

// The simplest plans whose sides are parameters, whose spectrum is one of the program's arrays, and whose workspaces
// are those that every run shows. The columns of those workspaces are emptied, since the plans now stand for them.
std::vector<LearnedFft> find_fft_plans(const Program& program, std::vector<Column>& columns);

}  // namespace vramplan::learn
