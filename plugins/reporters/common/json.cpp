#include "common/json.hpp"

#include <cmath>

namespace kernelab::plugin {

std::string json_text(std::string_view text) {
    constexpr std::string_view hex = "0123456789abcdef";
    std::string json = "\"";
    for (const char c : text) {
        if (static_cast<unsigned char>(c) < 0x20) {
            json += {'\\', 'u', '0', '0', hex[c / 16], hex[c % 16]};
        } else {
            if (c == '"' || c == '\\') json += '\\';
            json += c;
        }
    }
    return json + "\"";
}

std::string json_number(double value) {
    if (!std::isfinite(value)) return "null";
    char digits[32];
    return {digits, std::to_chars(digits, digits + sizeof digits, value).ptr};
}

std::string json_list(const Texts& items, std::string_view separator) { return "[" + join(items, separator) + "]"; }

JsonObject& JsonObject::add(std::string_view key, std::string_view json) {
    members_.push_back(json_text(key).append(":").append(json));
    return *this;
}

std::string json_of_role(const Report& report, Field record, kernelab_role role) {
    JsonObject object;
    for (const Field member : record.all(role)) object.add(member.key(), report.json(member));
    return object.str();
}

}  // namespace kernelab::plugin
