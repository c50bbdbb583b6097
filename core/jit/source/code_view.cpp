#include "jit/source/code_view.hpp"

#include <algorithm>
#include <optional>

namespace kernelab::jit {
namespace {

/// Whether a macro is defined, if that is the same for every compile. The extractor's work also goes to nvcc, so
/// __CUDACC_RTC__ is not among them.
std::optional<bool> is_defined(std::string_view name) {
    if (is_one_of(name, "__CUDACC__ __cplusplus")) return true;
    if (name.starts_with("__HIP") || is_one_of(name, "_WIN32 _WIN64 _MSC_VER __APPLE__")) return false;
    return std::nullopt;
}

/// The value of the simplest conditions: a number, or one macro's being defined.
std::optional<bool> outcome(std::vector<Token> words) {
    const std::string_view directive = words[0].text;
    if (directive == "else") return true;
    std::erase_if(words, [](const Token& word) { return is_one_of(word.text, "( ) defined"); });
    const bool is_negated = words.size() == 3 && words[1] == "!";
    if (words.size() != (is_negated ? 3U : 2U)) return std::nullopt;
    const std::string_view operand = words.back().text;
    const std::optional<bool> value = is_one_of(operand, "0 1") ? operand == "1" : is_defined(operand);
    if (!value) return std::nullopt;
    return *value != (is_negated || directive.ends_with("ndef"));
}

struct Group {
    bool is_settled = false;  ///< No later branch counts.
    bool is_seen = false;     ///< The current branch counts.
    bool is_unknown = false;
    int depth_at_start = 0;
};

bool is_include_guard(std::span<const Token> all, size_t at, const std::vector<Token>& words) {
    if (at > 1 || at + 1 >= all.size() || all[at + 1].kind != Token::directive || words.size() != 2) return false;
    const std::vector<Token> next = directive_words(all[at + 1]);
    return words[0] == "ifndef" && next.size() == 2 && next[0] == "define" && next[1] == words[1].text;
}

}  // namespace

CodeView::CodeView(std::span<const Token> all) {
    std::vector<Group> groups;
    int depth = 0;
    bool is_seen = true, is_unknown = false;
    for (size_t at = 0; at < all.size(); ++at) {
        const Token& token = all[at];
        if (token.kind != Token::directive) {
            if (!is_seen) continue;
            depth += nesting_step(token);
            tokens.push_back(token);
            origins.push_back(at);
            conditional.push_back(is_unknown);
            continue;
        }
        const std::vector<Token> words = directive_words(token);
        if (words.empty()) continue;
        const bool opens = is_one_of(words[0].text, "if ifdef ifndef");
        if (opens) groups.push_back({.depth_at_start = depth});
        if (groups.empty()) continue;
        if (words[0] == "endif") {
            groups.pop_back();
        } else if (opens || is_one_of(words[0].text, "else elif elifdef elifndef")) {
            Group& group = groups.back();
            const std::optional<bool> value = is_include_guard(all, at, words) ? true : outcome(words);
            group.is_seen = !group.is_settled && depth == group.depth_at_start && value.value_or(true);
            group.is_settled = group.is_settled || value.value_or(false);
            group.is_unknown = group.is_unknown || !value;
        }
        is_seen = std::all_of(groups.begin(), groups.end(), [](const Group& group) { return group.is_seen; });
        is_unknown = std::any_of(groups.begin(), groups.end(), [](const Group& group) { return group.is_unknown; });
    }
}

}  // namespace kernelab::jit
