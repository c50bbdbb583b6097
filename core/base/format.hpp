// {fmt} behind one function, so that its header-only form is compiled once and not in every file.
// Arguments are numbers, characters and strings; pass a path as path.string().
#pragma once

#include <fmt/core.h>

#include <string>

namespace kernelab {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
std::string formatted(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
    return format_arguments(pattern, fmt::make_format_args(arguments...));
}

}  // namespace kernelab
