#pragma once

#include <cstddef>

// Driver calls that tell CUPTI's subscriber of themselves, as the real ones do.
namespace fake {

void start();
bool allocate(std::size_t bytes);
void launch(unsigned blocks);

}  // namespace fake
