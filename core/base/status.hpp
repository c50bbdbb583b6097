#pragma once

#include <optional>
#include <string_view>

namespace kernelab {

/// How a point ended. The names are part of the record format.
enum class Status { ok, unchecked, skipped, wrong, fault, timeout, compile_error, invalid };

std::string_view to_string(Status status);
std::optional<Status> parse_status(std::string_view name);

/// The point ran to its end and nothing was found wrong with it.
constexpr bool succeeded(Status status) { return status == Status::ok || status == Status::unchecked; }

constexpr bool fails_run(Status status) { return !succeeded(status) && status != Status::skipped; }

}  // namespace kernelab
