#pragma once

#include <string>
#include <vector>

namespace kernelab {

/// Parses the command line and runs its command, or prints the help or version. Returns the exit status, or throws.
int dispatch(const std::vector<std::string>& words);

}  // namespace kernelab
