#pragma once

#include <string>
#include <vector>

#include "cluster/submission.hpp"

namespace kernelab {

/// The batch scripts of a task of the array, and of the last job.
std::string shard_script(const Submission& submission);
std::string finish_script(const Submission& submission);

std::string shell_command(const std::vector<std::string>& words);

}  // namespace kernelab
