#include "jit/prelude/stand_ins.hpp"

#include <array>

#include "base/format.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"

namespace kernelab::jit {
namespace {

constexpr std::string_view stand_ins_text =
#include "stand_ins.txt.inc"
    ;

constexpr std::string_view vector_math_text =
#include "vector_math.cuh.inc"
    ;

/// What NVRTC declares globally, and the C++ library in std too.
constexpr std::string_view built_in_names =
    "size_t ptrdiff_t clock_t printf malloc free memcpy memset abs labs llabs isnan isinf isfinite signbit";
constexpr std::string_view math_functions =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs fdim floor fma "
    "fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan "
    "nearbyint nextafter pow remainder remquo rint round scalbn sin sinh sqrt tan tanh tgamma trunc";

/// The C++ library takes integers and mixed types for double, as in `sqrt(n)` and `pow(2, i)`. NVRTC finds those calls
/// ambiguous, and `min(int64_t, long)` too, since its int64_t is not long.
std::string promoting_overload(const std::string& name) {
    if (name == "min" || name == "max")
        return formatted(
            "template <class __A, class __B, char (*)[sizeof(__A) == 8 && sizeof(__B) == 8 ? 1 : -1] = nullptr>\n"
            "__host__ __device__ auto {}(__A __a, __B __b) -> decltype(__a % __b) {{ return {} ? __b : __a; }}\n",
            name, name == "min" ? "__b < __a" : "__a < __b");
    if (is_one_of(name, "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"))
        return formatted(
            "template <class __A, class __B>\n"
            "__host__ __device__ double {0}(__A __a, __B __b) {{ return {0}(double(__a), double(__b)); }}\n",
            name);
    return formatted(
        "template <class __A, class = decltype(__A() % 1), class... __Rest>\n"
        "__host__ __device__ auto {0}(__A __a, __Rest... __rest) {{ return {0}(double(__a), __rest...); }}\n",
        name);
}

struct StandIns {
    std::map<std::string, std::string> headers;
    std::map<std::string, std::string, std::less<>> lines;  ///< By the name that each declares.
    NameSet only_on_error;
};

StandIns parse_stand_ins() {
    StandIns parsed;
    std::vector<std::string> current;
    for (const std::string& line : split(stand_ins_text, '\n')) {
        if (line.starts_with("= ")) {
            current = split(line.substr(2), ' ');
            for (const std::string& name : current) parsed.headers[name];
            continue;
        }
        std::string text = line + '\n', name;
        if (line.starts_with("#define ")) {
            name = directive_words({Token::directive, line})[1].text;
            text = formatted("#ifndef {}\n{}#endif\n", name, text);
        } else if (line.starts_with("typedef ")) {
            name = line.substr(line.rfind(' ') + 1, line.size() - line.rfind(' ') - 2);
        }
        if (!name.empty()) parsed.lines[name] = text;
        if (!name.empty() && current[0] == "(only-on-error)") parsed.only_on_error.insert(name);
        for (const std::string& header : current) parsed.headers[header] += text;
    }
    for (const std::string& name : split(formatted("{} min max isnan isinf isfinite", math_functions), ' ')) {
        parsed.lines[name] = promoting_overload(name);
        parsed.only_on_error.insert(name);
    }
    // NVRTC rejects the keyword, which nvcc only warns of.
    parsed.lines["register"] = "#define register\n";
    return parsed;
}

const StandIns& stand_ins() {
    static const StandIns once = parse_stand_ins();
    return once;
}

/// The parts of the C++ library that the toolkit has in cuda::std. Each name stands for its _t and _v forms too.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> library_headers = {{
    {"limits", "numeric_limits"},
    {"type_traits",
     "enable_if conditional decay common_type underlying_type integral_constant bool_constant true_type false_type "
     "void_t invoke_result alignment_of aligned_storage make_signed make_unsigned conjunction disjunction negation "
     "remove_cv remove_cvref remove_const remove_volatile remove_reference remove_pointer remove_extent add_const "
     "add_pointer is_same is_integral is_floating_point is_arithmetic is_signed is_unsigned is_pointer is_enum is_void "
     "is_const is_class is_array is_reference is_scalar is_fundamental is_convertible is_base_of is_empty is_trivial "
     "is_trivially_copyable is_standard_layout is_constructible is_invocable"},
    {"utility",
     "pair make_pair swap exchange declval index_sequence integer_sequence make_index_sequence make_integer_sequence "
     "index_sequence_for"},
    {"array", "array"},
    {"tuple", "tuple make_tuple tie get tuple_size tuple_element apply"},
    {"complex", "complex"},
    {"functional",
     "plus minus multiplies divides modulus negate less less_equal greater greater_equal equal_to not_equal_to "
     "logical_and logical_or bit_and bit_or bit_xor invoke"},
    {"bit", "bit_cast popcount countl_zero countr_zero has_single_bit bit_ceil bit_floor bit_width"},
    {"cstddef", "byte"},
}};

std::string_view library_header_of(std::string_view name) {
    const std::string_view stem = name.ends_with("_t") || name.ends_with("_v") ? name.substr(0, name.size() - 2) : name;
    for (const auto& [header, names] : library_headers)
        if (is_one_of(name, names) || is_one_of(stem, names)) return header;
    return {};
}

/// A member of std that needs no header, or nothing.
std::string std_member(const std::string& name) {
    constexpr const char* generic = "template <class __T> __host__ __device__ constexpr const __T&";
    if (name == "min" || name == "max")
        return formatted("{} {}(const __T& __a, const __T& __b) {{ return {} ? __b : __a; }}", generic, name,
                         name == "min" ? "__b < __a" : "__a < __b");
    if (name == "clamp")
        return formatted("{} clamp(const __T& __x, const __T& __a, const __T& __b) {{ {} }}", generic,
                         "return __x < __a ? __a : __b < __x ? __b : __x;");
    if (name == "nullptr_t") return "typedef decltype(nullptr) nullptr_t;";
    const bool is_math = is_one_of(name, math_functions) ||
                         (name.ends_with('f') && is_one_of(name.substr(0, name.size() - 1), math_functions));
    const bool is_type = name.ends_with("_t") && stand_ins().lines.contains(name);
    return is_math || is_type || is_one_of(name, built_in_names) ? formatted("using ::{};", name) : "";
}

}  // namespace

const std::map<std::string, std::string>& stand_in_headers() { return stand_ins().headers; }

bool has_stand_in(const std::string& name) { return stand_ins().headers.contains(name); }

std::string_view vector_math_stand_in() { return vector_math_text; }

const std::string& stand_ins_version() {
    static const std::string once = Hasher().add(stand_ins_text).add(vector_math_text).hex();
    return once;
}

void StandardNames::scan(std::span<const Token> tokens) {
    const auto text_at = [&](size_t at) { return at < tokens.size() ? tokens[at].text : std::string_view(); };
    bool in_typedef = false;
    for (size_t at = 0; at < tokens.size(); ++at) {
        const std::string_view word = tokens[at].text, before = text_at(at - 1), after = text_at(at + 1);
        if (tokens[at].kind == Token::directive) {
            const std::vector<Token> words = directive_words(tokens[at]);
            if (!words.empty() && words[0] != "include") scan(words);
        }
        if (word == "typedef" || word == ";") in_typedef = word == "typedef";
        if (tokens[at].kind != Token::name) continue;

        const bool is_in_std = before == "::" && text_at(at - 2) == "std" && text_at(at - 4) != "cuda";
        if (is_in_std) from_std_.emplace(word);
        if (word == "std" && before == "namespace") uses_namespace_std_ = true;
        if (after == "<" && before != "::" && is_one_of(word, "numeric_limits is_same enable_if"))
            templates_.emplace(word);
        if (!stand_ins().lines.contains(word) || stand_ins().only_on_error.contains(word)) continue;
        used_.emplace(word);
        const bool is_assigned = after == "=" && text_at(at + 2) != "=";
        if (!is_in_std && (is_assigned || (in_typedef && after == ";") || before == "define" || before == "struct"))
            declared_.emplace(word);
    }
}

bool StandardNames::insist_on(const std::string& name) {
    if (!stand_ins().lines.contains(name)) return false;
    const bool is_new = used_.insert(name).second;
    return declared_.erase(name) > 0 || is_new;
}

std::string StandardNames::declarations() const {
    std::string text;
    for (const std::string& name : used_)
        if (!declared_.contains(name) || from_std_.contains(name)) text += stand_ins().lines.at(name);
    NameSet members = from_std_;
    if (uses_namespace_std_) members.insert(templates_.begin(), templates_.end());
    for (const std::string& name : members) {
        if (const std::string_view header = library_header_of(name); !header.empty())
            text += formatted("#include <cuda/std/{}>\nnamespace std {{ using ::cuda::std::{}; }}\n", header, name);
        else if (const std::string member = std_member(name); !member.empty())
            text += formatted("namespace std {{ {} }}\n", member);
    }
    return text;
}

}  // namespace kernelab::jit
