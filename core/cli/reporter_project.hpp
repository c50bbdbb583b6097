#pragma once

#include <string>

namespace kernelab {

/// Makes the folder `name` with a CMake project for a reporter of that name, and says how to build and use it.
/// `name` may be a path, whose last part names the reporter. Throws Refusal if the folder holds anything already.
void write_reporter_project(const std::string& name);

}  // namespace kernelab
