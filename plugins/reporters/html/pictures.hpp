#pragma once

#include "common/records.hpp"

namespace kernelab::plugin {

/// The PNG files that the run saved, as a JSON list of {"url", "records"}: a data URL, and the indices of the records
/// that saved exactly those bytes. Stops at a size that a browser opens at once.
std::string pictures_json(const Report& report);

}  // namespace kernelab::plugin
