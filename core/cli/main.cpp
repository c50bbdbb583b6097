#include <csignal>

#include "base/error.hpp"
#include "cli/parser.hpp"
#include "runner/console.hpp"

namespace {

int fail(const std::exception& error, int status) {
    kernelab::tell(std::string("kernelab: ") + error.what());
    return status;
}

}  // namespace

int main(int argc, char** argv) {
    // A write past a file size limit then fails like one to a full disk, and can be reported.
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        return kernelab::dispatch({argv, argv + argc});
    } catch (const kernelab::Refusal& error) {
        return fail(error, 2);
    } catch (const kernelab::StorageError& error) {
        return fail(error, 3);
    } catch (const std::exception& error) {
        return fail(error, 1);
    }
}
