#include "base/files.hpp"
#include "base/format.hpp"
#include "base/installation.hpp"
#include "base/text.hpp"
#include "plugin/library.hpp"

namespace kernelab {

std::vector<fs::path> plugin_search_path() {
    std::vector<fs::path> folders;
    for (const std::string& entry : split(environment_variable("KERNELAB_PLUGIN_PATH").value_or(""), ':'))
        if (!entry.empty()) folders.push_back(fs::absolute(entry));
    folders.push_back(plugin_folder());
    return folders;
}

std::map<std::string, fs::path> installed_plugins(std::string_view kind) {
    const std::string prefix = std::string(kind) + "-";
    std::map<std::string, fs::path> plugins;
    for (const fs::path& folder : plugin_search_path()) {
        std::error_code unreadable;
        for (const fs::directory_entry& file : fs::directory_iterator(folder, unreadable)) {
            const std::string stem = file.path().stem().string();
            if (file.path().extension() == ".so" && stem.starts_with(prefix))
                plugins.emplace(stem.substr(prefix.size()), file.path());
        }
    }
    return plugins;
}

fs::path find_plugin(std::string_view kind, const std::string& name) {
    if (name.find('/') != std::string::npos) {
        std::error_code unreadable;
        if (!fs::is_regular_file(name, unreadable))
            throw Refusal(formatted("cannot load the {} {}: there is no such file", kind, name));
        return fs::absolute(name).lexically_normal();
    }
    std::vector<std::string> names;
    for (const auto& [known, file] : installed_plugins(kind)) {
        if (known == name) return file;
        names.push_back(known);
    }
    if (name.ends_with(".so"))
        throw Refusal(formatted("unknown {} '{}'; to load a file, give its path: ./{}", kind, name, name));
    if (names.empty())
        throw Refusal(formatted("unknown {} '{}': there are none in {}", kind, name, plugin_folder().string()));
    throw Refusal(formatted("unknown {} '{}'{}", kind, name, suggestion(name, names)));
}

}  // namespace kernelab
