#pragma once

#include <stdexcept>
#include <string>

#include "base/status.hpp"

namespace kernelab {

/// The base of everything that kernelab throws. The message is for the user: it names the cause.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The command or the config is refused: exit status 2.
struct Refusal : Error {
    using Error::Error;
};

/// The run could not be stored or reported: exit status 3.
struct StorageError : Error {
    using Error::Error;
};

/// One point ends with this status. The run goes on.
struct PointFailure : Error {
    PointFailure(Status how, const std::string& message) : Error(message), status(how) {}
    Status status;
};

}  // namespace kernelab
