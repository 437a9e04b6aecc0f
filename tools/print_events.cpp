// Prints the requests that rank 0 of a model makes of its allocator, as CSV. tools/pytorch/line_up.py reads them.
//
//   print_events CARD GPUS MODEL:k=v,k=v [PARAMS_FILE...]
#include <fmt/format.h>

#include "engine/disk.hpp"
#include "engine/machines.hpp"
#include "engine/program.hpp"

namespace vramplan {
namespace {

void print_events(const Names& arguments) {
  const engine::Disk disk;
  engine::Task task({.files = &disk});
  engine::Program program{.models = {{arguments.at(2)}}};
  for (const std::string& file : std::span(arguments).subspan(3)) program.params.push_back({file});
  const InstalledGpu gpu{engine::read_one_card({{arguments[0]}}, disk)->facts()};
  const InstalledGpus node(static_cast<std::size_t>(parse_count(arguments[1])), gpu);
  const model::Request request = engine::read_program(program, task).front();

  fmt::print("op,id,bytes,stream,name\n");
  model::make_job(request, node).process(0).events([](const Event& event) {
    if (const auto* block = std::get_if<Allocate>(&event.action)) {
      fmt::print("alloc,{},{},{},{}\n", index_of(block->id), block->bytes, block->stream, block->label->name);
    } else if (const auto* freed = std::get_if<Free>(&event.action)) {
      fmt::print("free,{},,,\n", index_of(freed->id));
    }
    return true;
  });
}

}  // namespace
}  // namespace vramplan

int main(int argc, char** argv) {
  try {
    vramplan::print_events({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs(error.what(), stderr));
    return 2;
  }
}
