#include "best/header.hpp"

#include <algorithm>

#include "common/json.hpp"

namespace kernelab::plugin {
namespace {

constexpr std::string_view reserved_words =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype "
    "default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int "
    "long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template this "
    "thread_local throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t while xor "
    "xor_eq NULL linux unix std device entry best Problem Tune Settings";

/// The nearest C++ name that is not in `taken`, which gains it.
std::string identifier(std::string_view text, Texts& taken) {
    static const Texts reserved = split(reserved_words, ' ');
    std::string name;
    for (const char c : text)
        name += (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ? c : '_';
    if (name.empty() || name[0] <= '9') name.insert(0, "_");
    while (contains(reserved, name) || contains(taken, name)) name += '_';
    taken.push_back(name);
    return name;
}

/// Octal escapes have a fixed length, so no following character can join one.
std::string string_literal(std::string_view text) {
    std::string literal = "\"";
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte < 0x20 || byte > 0x7e || c == '"' || c == '\\' || c == '?') {
            literal += {'\\', static_cast<char>('0' + byte / 64), static_cast<char>('0' + byte / 8 % 8),
                        static_cast<char>('0' + byte % 8)};
        } else {
            literal += c;
        }
    }
    return literal + "\"";
}

/// One axis as a member of a struct.
struct Member {
    std::string key, name;
    uint32_t type = KERNELAB_NULL;

    /// Widens the type to hold this value too.
    void admit(Field value) {
        if (!value || value.type() == type) return;
        const bool numbers = value.is_number() && (type == KERNELAB_INTEGER || type == KERNELAB_REAL);
        type = type == KERNELAB_NULL ? value.type() : numbers ? uint32_t{KERNELAB_REAL} : uint32_t{KERNELAB_TEXT};
    }

    std::string declaration() const {
        if (type == KERNELAB_BOOLEAN) return "bool " + name;
        if (type == KERNELAB_INTEGER) return "long long " + name;
        return (type == KERNELAB_REAL ? "double " : "std::string_view ") + name;
    }

    std::string literal(Field value) const {
        if (!value) return "{}";
        if (type == KERNELAB_TEXT) return string_literal(value.display());
        return type == KERNELAB_REAL ? real_literal(value) : value.display();
    }

    static std::string real_literal(Field value) {
        const std::string digits = json_number(value.number());
        return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
    }
};

std::vector<Member> members_of(const Fields& records, kernelab_role role) {
    std::vector<Member> members;
    Texts taken;
    for (const std::string& key : keys_of(records, role)) {
        Member& member = members.emplace_back(Member{key, identifier(key, taken)});
        for (const Field record : records) member.admit(record.find(role, key.c_str()));
    }
    return members;
}

void write_struct(const Report& report, const char* name, const std::vector<Member>& members) {
    report << "struct " << name << " {\n";
    for (const Member& member : members) report << "    " << member.declaration() << ";\n";
    report << "};\n\n";
}

std::string initialiser(Field record, kernelab_role role, const std::vector<Member>& members) {
    Texts values;
    for (const Member& member : members) values.push_back(member.literal(record.find(role, member.key.c_str())));
    return "{" + join(values, ", ") + "}";
}

void write_lookup(const Report& report, const std::vector<Member>& problem) {
    std::string parameters, matches;
    for (const Member& member : problem) {
        parameters += member.declaration() + ", ";
        matches += "entry.problem." + member.name + " == " + member.name + " && ";
    }
    report << "/// The best settings for exactly this problem, or null. Without a device, those of the first.\n"
           << "constexpr const Settings* find(" << parameters << "std::string_view device = {}) {\n"
           << "    for (const Settings& entry : best)\n"
           << "        if (" << matches << "(device.empty() || entry.device == device)) return &entry;\n"
           << "    return nullptr;\n}\n\n";
}

void write_experiment(const Report& report, const std::string& space, const Fields& records) {
    const std::vector<Member> problem = members_of(records, KERNELAB_PROBLEM);
    const std::vector<Member> tune = members_of(records, KERNELAB_TUNE);
    Texts entries;
    for (const Field record : records)
        if (record["best"].is_true())
            entries.push_back(
                "    {" +
                join({string_literal(record["device"].text()), initialiser(record, KERNELAB_PROBLEM, problem),
                      string_literal(record["variant"].text()), initialiser(record, KERNELAB_TUNE, tune),
                      Member::real_literal(record.metric("time_us"))},
                     ", ") +
                "},\n");

    report << "\nnamespace " << space << " {\n\n";
    write_struct(report, "Problem", problem);
    report << "/// An axis that the variant does not have is zero or empty.\n";
    write_struct(report, "Tune", tune);
    report << "struct Settings {\n    std::string_view device;\n    Problem problem;\n    std::string_view variant;\n"
           << "    Tune tune;\n    double time_us;\n};\n\n"
           << "inline constexpr std::array<Settings, " << std::to_string(entries.size()) << "> best = {{\n"
           << join(entries, "") << "}};\n\n";
    write_lookup(report, problem);
    report << "}  // namespace " << space << "\n";
}

}  // namespace

void write_header(const Report& report) {
    report << "// The fastest settings that kernelab found for each problem. Generated: do not edit.\n"
           << "#pragma once\n\n#include <array>\n#include <string_view>\n";
    std::string outer;
    for (const std::string& part : split(report.option("namespace"), ':')) {
        Texts none;
        outer += identifier(part, none) + "::";
    }
    Texts experiments, taken;
    for (const Field problem : report.problems()) add_once(experiments, problem["experiment"].text());
    for (const std::string& experiment : experiments) {
        Fields records = items_of(report.records());
        std::erase_if(records, [&](Field record) { return record["experiment"].text() != experiment; });
        write_experiment(report, outer + identifier(experiment, taken), records);
    }
}

}  // namespace kernelab::plugin
