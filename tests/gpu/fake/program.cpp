// Each argument is a step: a number of MiB to allocate, `launch` or `crash`. It exits 7 when memory runs out.
#include <csignal>
#include <iostream>
#include <span>
#include <string>

#include "calls.hpp"

int main(int argc, char** argv) {
  fake::start();
  for (const std::string_view step : std::span(argv, static_cast<std::size_t>(argc)).subspan(1)) {
    std::cout << step << std::endl;
    if (step == "crash") return std::raise(SIGKILL);
    if (step == "launch") {
      fake::launch(12);
    } else if (!fake::allocate(std::strtoull(step.data(), nullptr, 10) << 20U)) {
      return 7;
    }
  }
}
