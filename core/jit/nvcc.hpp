#pragma once

#include <filesystem>
#include <vector>

#include "jit/job.hpp"
#include "jit/nvrtc.hpp"

namespace kernelab::jit {

/// Has nvcc do what Nvrtc::compile does for a program without its probes. It works in a temporary folder, on the
/// program's own text, so the user's files are not read again. Throws Error if nvcc is killed.
CompilerOutput compile_with_nvcc(const std::filesystem::path& nvcc, const Job& job, const Program& program);

}  // namespace kernelab::jit
