// The one file that includes Boost.DLL.
#include "plugin/library.hpp"

#include <dlfcn.h>

#include <boost/dll/shared_library.hpp>

#include "base/format.hpp"

namespace kernelab {

void* load_symbol(const std::filesystem::path& library, const std::string& symbol) {
    // Binding everything now turns a missing function into a refusal, not a crash after the measurements.
    // The code stays mapped because a plugin may have left threads or exit handlers behind.
    const auto mode = boost::dll::load_mode::rtld_now | static_cast<boost::dll::load_mode::type>(RTLD_NODELETE);
    std::error_code failure;
    const boost::dll::shared_library loaded(std::filesystem::absolute(library), failure, mode);
    if (failure) {
        const char* cause = dlerror();
        throw LoadFailure(formatted("cannot load {}: {}", library.string(), cause ? cause : failure.message()));
    }
    if (!loaded.has(symbol))
        throw Refusal(formatted("{} is not a plugin of this kind: it does not export {}", library.string(), symbol));
    return &loaded.get<char>(symbol);
}

}  // namespace kernelab
