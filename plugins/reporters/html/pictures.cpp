#include "html/pictures.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "common/json.hpp"

namespace kernelab::plugin {
namespace {

constexpr size_t most_bytes = size_t{16} << 20;

std::string real_path(const std::string& path) {
    char* resolved = realpath(path.c_str(), nullptr);
    std::string text = resolved != nullptr ? resolved : "";
    std::free(resolved);
    return text;
}

/// Empty unless the file is a PNG inside the folder: a page that will be passed on must hold nothing from elsewhere.
std::string read_png(const std::string& folder, const std::string& name) {
    const std::string path = real_path(folder + "/" + name);
    FILE* file = name.ends_with(".png") && path.starts_with(folder + "/") ? std::fopen(path.c_str(), "rb") : nullptr;
    if (file == nullptr) return "";
    std::string bytes;
    char piece[1 << 16];
    for (size_t count = 1; count > 0 && bytes.size() <= most_bytes; bytes.append(piece, count))
        count = std::fread(piece, 1, sizeof piece, file);
    std::fclose(file);
    return bytes.starts_with("\x89PNG") ? bytes : "";
}

std::string base64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (size_t start = 0; start < bytes.size(); start += 3) {
        const size_t count = std::min<size_t>(3, bytes.size() - start);
        uint32_t group = 0;
        for (size_t byte = 0; byte < 3; ++byte)
            group = group << 8 | (byte < count ? static_cast<unsigned char>(bytes[start + byte]) : 0);
        for (size_t digit = 0; digit < 4; ++digit)
            text += digit <= count ? digits[group >> (18 - 6 * digit) & 63] : '=';
    }
    return text;
}

}  // namespace

std::string pictures_json(const Report& report) {
    std::map<std::string, Texts> records_by_file, records_by_contents;
    for (size_t index = 0; index < report.records().size(); ++index)
        for (const Field file : report.records().at(index)["files"])
            records_by_file[file.display()].push_back(std::to_string(index));

    size_t total = 0;
    for (const auto& [name, records] : records_by_file) {
        const std::string bytes = read_png(report.folder(), name);
        const size_t added = records_by_contents.contains(bytes) ? 0 : bytes.size();
        if (bytes.empty() || total + added > most_bytes) continue;
        total += added;
        Texts& savers = records_by_contents[bytes];
        savers.insert(savers.end(), records.begin(), records.end());
    }

    Texts pictures;
    for (const auto& [bytes, records] : records_by_contents)
        pictures.push_back(JsonObject()
                               .add("url", "\"data:image/png;base64," + base64(bytes) + "\"")
                               .add("records", json_list(records))
                               .str());
    return json_list(pictures);
}

}  // namespace kernelab::plugin
