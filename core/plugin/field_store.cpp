#include "plugin/field_store.hpp"

#include <span>

namespace kernelab {

const char* FieldStore::keep(std::string_view text) {
    const auto found = names_.find(text);
    return (found != names_.end() ? *found : *names_.insert(texts_.emplace_back(text)).first).data();
}

kernelab_field* FieldStore::blank(std::string_view key, kernelab_type type) {
    return &fields_.emplace_back(
        kernelab_field{.size = sizeof(kernelab_field), .type = type, .key = keep(key), .unit = ""});
}

kernelab_field* FieldStore::add_group(std::string_view key, kernelab_type type, Fields items) {
    kernelab_field* field = blank(key, type);
    field->count = items.size();
    field->value.items = groups_.emplace_back(std::move(items)).data();
    return field;
}

kernelab_field* FieldStore::add_reals(std::string_view key, const std::vector<double>& numbers) {
    kernelab_field* field = blank(key, KERNELAB_REALS);
    field->count = numbers.size();
    field->value.reals = reals_.emplace_back(numbers).data();
    return field;
}

kernelab_field* FieldStore::add(std::string_view key, const Json& value, kernelab_role role) {
    kernelab_field* field = nullptr;
    Fields items;
    if (value.is_array()) {
        for (const Json& item : value.items()) items.push_back(add("", item));
        field = add_group(key, KERNELAB_LIST, std::move(items));
    } else if (value.is_object()) {
        for (const auto& [name, member] : value.members()) items.push_back(add(name, member));
        field = add_group(key, KERNELAB_OBJECT, std::move(items));
    } else if (value.is_text()) {
        field = blank(key, KERNELAB_TEXT);
        field->count = value.text().size();
        field->value.text = texts_.emplace_back(value.text()).c_str();
    } else if (value.is_bool()) {
        field = blank(key, KERNELAB_BOOLEAN);
        field->value.integer = value.boolean() ? 1 : 0;
    } else if (value.is_integer()) {
        field = blank(key, KERNELAB_INTEGER);
        field->value.integer = value.integer();
    } else if (value.is_number()) {
        field = blank(key, KERNELAB_REAL);
        field->value.real = value.number();
    } else {
        field = blank(key, KERNELAB_NULL);
    }
    field->role = role;
    return field;
}

Json field_to_json(const kernelab_field* field) {
    if (field == nullptr) return {};
    switch (field->type) {
        case KERNELAB_BOOLEAN: return field->value.integer != 0;
        case KERNELAB_INTEGER: return field->value.integer;
        case KERNELAB_REAL: return field->value.real;
        case KERNELAB_TEXT: return std::string_view(field->value.text, field->count);
        case KERNELAB_REALS: return Json::array_of(std::span(field->value.reals, field->count));
        case KERNELAB_LIST: {
            Json list = Json::array();
            for (const kernelab_field* item : std::span(field->value.items, field->count))
                list.push(field_to_json(item));
            return list;
        }
        case KERNELAB_OBJECT: {
            Json object = Json::object();
            for (const kernelab_field* member : std::span(field->value.items, field->count))
                object.set(member->key, field_to_json(member));
            return object;
        }
        default: return {};
    }
}

}  // namespace kernelab
