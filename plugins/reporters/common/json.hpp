// Puts JSON together from values that are JSON already, such as those of Report::json.
#pragma once

#include "common/records.hpp"

namespace kernelab::plugin {

std::string json_text(std::string_view text);
/// NaN and infinities become null.
std::string json_number(double value);
/// `separator` may hold a line break.
std::string json_list(const Texts& items, std::string_view separator = ",");

class JsonObject {
  public:
    JsonObject& add(std::string_view key, std::string_view json);
    std::string str() const { return "{" + join(members_, ",") + "}"; }

  private:
    Texts members_;
};

/// An object of the record's fields in this role.
std::string json_of_role(const Report& report, Field record, kernelab_role role);

}  // namespace kernelab::plugin
