#include "runner/interrupt.hpp"

#include <csignal>
#include <initializer_list>

namespace kernelab {
namespace {

volatile std::sig_atomic_t received = 0;

}  // namespace

void catch_interrupts() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action {};
        sigaction(number, nullptr, &action);
        if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // Under nohup.
        action.sa_handler = [](int caught) { received = caught; };
        action.sa_flags = SA_RESETHAND;
        sigaction(number, &action, nullptr);
    }
}

int interruption() { return received; }

}  // namespace kernelab
