// Counts the blocks of PyTorch's pool, for Python's side to judge what can be skipped.
#pragma once

#include "core/bytes.hpp"

// Python reads it around every operator, where a call would cost too much. preload/python's standin.py has its twin.
struct VramplanCensus {
  vramplan::Bytes allocated = 0;
  vramplan::Bytes peak = 0;
  vramplan::Count blocks = 0;
  vramplan::Bytes tagged = 0;
  // Digests of the large blocks since Python last cleared them: of their sizes, and of where they were put.
  std::uint64_t sizes = 0;
  std::uint64_t places = 0;
  bool tags = false;  // while Python sets it, each new block is tagged
};
extern "C" VramplanCensus vramplan_census;

namespace vramplan::standin {

// The session's lock is held for these.
void count_block(const void* block, Bytes size, Bytes asked);
void count_free(const void* block, Bytes size);
// Unless it is larger than `at_most`.
void untag(const void* block, Bytes at_most);

}  // namespace vramplan::standin
