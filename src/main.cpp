#include "cli/command.hpp"

int main(int argc, char** argv) { return vramplan::cli::run(argc, argv); }
