#include "config/buffer_spec.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "config/axis.hpp"

namespace kernelab {
namespace {

using Kind = ValueSource::Kind;

bool names_npy(std::string_view text) { return to_lower(text).ends_with(".npy"); }

ValueSource read_source(const Setting& setting, const std::string& field, bool is_init) {
    const std::string_view word = setting.is_text() ? trim(setting.text()) : "";
    if (word == "zeros") return {Kind::zeros, field};
    if (names_npy(word)) return {Kind::file, field, std::nullopt, Pattern(setting)};
    if (word == "reference") {
        if (is_init) setting.refuse("the reference gives results, so it belongs in 'expect'");
        return {Kind::reference, field};
    }
    if (word == "uniform" || word == "normal") {
        if (!is_init) setting.refuse("random values belong in 'init'");
        return {word == "uniform" ? Kind::uniform : Kind::normal, field};
    }
    return {Kind::expression, field, Formula(setting)};
}

/// Nested tables and lists name the fields of a struct.
void read_sources(const Setting& setting, const std::string& field, bool is_init, std::vector<ValueSource>& sources) {
    if (field.empty() && setting.is_table() && setting.find("file") != nullptr) {
        setting.allow_keys({"file"}, "a data file");
        sources.push_back({Kind::file, field, std::nullopt, Pattern(setting.require("file"))});
    } else if (setting.is_table()) {
        for (const Setting& member : setting.members())
            read_sources(member, field.empty() ? member.key : field + "." + member.key, is_init, sources);
    } else if (setting.is_list() && !field.empty()) {
        for (size_t index = 0; index < setting.children.size(); ++index)
            read_sources(setting.children[index], formatted("{}[{}]", field, index), is_init, sources);
    } else {
        sources.push_back(read_source(setting, field, is_init));
    }
}

std::vector<ValueSource> read_sources(const Setting& table, std::string_view key) {
    std::vector<ValueSource> sources;
    if (const Setting* setting = table.find(key); setting != nullptr && !setting->is_false())
        read_sources(*setting, "", key == "init", sources);
    return sources;
}

}  // namespace

const Pattern* BufferSpec::npy_file() const {
    for (const auto* sources : {&init, &expect})
        for (const ValueSource& source : *sources)
            if (source.kind == Kind::file && source.field.empty() && names_npy(source.file.text())) return &source.file;
    return nullptr;
}

BufferSpec read_buffer(const Setting& table) {
    check_name(table);
    table.allow_keys({"type", "shape", "memory", "init", "expect", "rtol", "atol", "max_mismatches", "scratch", "save"},
                     formatted("the buffer '{}'", table.key));
    BufferSpec buffer{.name = table.key, .place = table.place, .definition = table.to_json().dump()};
    buffer.init = read_sources(table, "init");
    buffer.expect = read_sources(table, "expect");
    if (buffer.npy_file() == nullptr || table.find("type") != nullptr) buffer.type = Pattern(table.require("type"));
    if (buffer.npy_file() == nullptr || table.find("shape") != nullptr) {
        buffer.shape = read_formulas(table.require("shape").items());
        if (buffer.shape.empty()) table.refuse("'shape' needs at least one count");
    }
    if (const Setting* memory = table.find("memory")) buffer.memory = memory->one_of({"device", "pinned", "pageable"});
    if (const Setting* rtol = table.find("rtol")) buffer.rtol = Formula(*rtol);
    if (const Setting* atol = table.find("atol")) buffer.atol = Formula(*atol);
    if (const Setting* most = table.find("max_mismatches")) buffer.max_mismatches = Formula(*most);

    const Setting* scratch = table.find("scratch");
    if (scratch != nullptr && scratch->boolean() && !buffer.expect.empty())
        scratch->refuse(
            "a scratch buffer is not checked, so it cannot have 'expect'; a variant drops that with expect = false");
    buffer.scratch = (scratch != nullptr && scratch->boolean()) || (buffer.init.empty() && buffer.expect.empty());

    for (const Setting& file : table.list("save")) {
        if (file.is_false()) continue;
        if (!names_npy(file.text()) && !to_lower(file.text()).ends_with(".png"))
            file.refuse(formatted("'save' writes a .npy or a .png file, and '{}' is neither", file.text()));
        buffer.save.emplace_back(file);
    }
    return buffer;
}

}  // namespace kernelab
