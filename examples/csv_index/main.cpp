// Finds the records of a CSV file, on the GPU if there is one. Start reading at ops.hpp and indexer.cpp.
#include <iostream>

#include "command.hpp"

int main(int argc, char** argv) { return csv::run_command({argv + 1, argv + argc}, std::cout, std::cerr); }
