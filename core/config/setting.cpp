#include "config/setting.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace kernelab {
namespace {

[[noreturn]] void refuse_kind(const Setting& setting, std::string_view wanted) {
    const std::string found = setting.is_table()  ? "a table"
                              : setting.is_list() ? "a list"
                                                  : expr::describe(setting.value);
    setting.refuse(formatted("'{}' must be {}, not {}", setting.key, wanted, found));
}

}  // namespace

const expr::Value& Setting::scalar() const {
    if (kind != Kind::scalar) refuse_kind(*this, "a single value");
    return value;
}

const std::string& Setting::text() const {
    if (!is_text()) refuse_kind(*this, "text in quotes");
    return std::get<std::string>(value);
}

bool Setting::boolean() const {
    if (kind != Kind::scalar || !std::holds_alternative<bool>(value))
        refuse_kind(*this, "true or false, without quotes");
    return std::get<bool>(value);
}

const std::string& Setting::one_of(const std::vector<std::string>& choices) const {
    if (std::find(choices.begin(), choices.end(), text()) == choices.end())
        refuse(formatted("'{}' cannot be '{}'{}", key, text(), suggestion(text(), choices)));
    return text();
}

const std::vector<Setting>& Setting::members() const {
    if (!is_table()) refuse_kind(*this, "a table");
    return children;
}

std::vector<Setting> Setting::items() const { return is_list() ? children : std::vector<Setting>{*this}; }

const Setting* Setting::find(std::string_view name) const {
    for (const Setting& member : members())
        if (member.key == name) return &member;
    return nullptr;
}

const Setting& Setting::require(std::string_view name) const {
    const Setting* member = find(name);
    if (member == nullptr) refuse(formatted("'{}' needs the key '{}'", key, name));
    return *member;
}

const Setting& Setting::table(std::string_view name) const {
    static const Setting empty;
    const Setting* member = find(name);
    if (member != nullptr && !member->is_table()) refuse_kind(*member, "a table");
    return member != nullptr ? *member : empty;
}

std::vector<Setting> Setting::list(std::string_view name) const {
    const Setting* member = find(name);
    return member != nullptr ? member->items() : std::vector<Setting>{};
}

void Setting::allow_keys(const std::vector<std::string>& keys, std::string_view what) const {
    for (const Setting& member : members())
        if (std::find(keys.begin(), keys.end(), member.key) == keys.end())
            member.refuse(formatted("unknown key '{}' in {}{}", member.key, what, suggestion(member.key, keys)));
}

void Setting::refuse(std::string_view cause) const { throw Refusal(formatted("{}: {}", place, cause)); }

Json Setting::to_json() const {
    if (kind == Kind::scalar) return expr::to_json(value);
    if (is_list()) {
        Json list = Json::array();
        for (const Setting& item : children) list.push(item.to_json());
        return list;
    }
    Json::Object object;
    object.reserve(children.size());
    for (const Setting& member : children) object.emplace_back(member.key, member.to_json());
    return object;
}

Setting merged(const Setting& base, const Setting& over, int depth) {
    if (depth == 0 || !base.is_table() || !over.is_table()) return over;
    Setting result = base;
    if (!over.place.empty()) {
        result.place = over.place;
        result.key = over.key;
    }
    for (const Setting& member : over.children) {
        const auto same = [&](const Setting& other) { return other.key == member.key; };
        if (const auto old = std::find_if(result.children.begin(), result.children.end(), same);
            old != result.children.end()) {
            *old = merged(*old, member, depth - 1);
        } else {
            result.children.push_back(member);
        }
    }
    return result;
}

}  // namespace kernelab
