#include "runner/channel.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>

namespace kernelab {
namespace {

using Sizes = std::array<uint64_t, 2>;

bool receive_exactly(int socket, void* into, size_t size) {
    for (auto* at = static_cast<char*>(into); size > 0;) {
        const ssize_t count = TEMP_FAILURE_RETRY(recv(socket, at, size, 0));
        if (count <= 0) return false;
        at += count;
        size -= count;
    }
    return true;
}

}  // namespace

void Channel::send(const Json& head, std::string_view body) {
    const std::string text = head.dump();
    const Sizes sizes = {text.size(), body.size()};
    const std::string frame =
        std::string(reinterpret_cast<const char*>(&sizes), sizeof sizes) + text + std::string(body);
    for (std::string_view rest = frame; !rest.empty();) {
        const ssize_t count = TEMP_FAILURE_RETRY(::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL));
        if (count < 0) return;
        rest.remove_prefix(count);
    }
}

std::optional<Message> Channel::receive() {
    Sizes sizes{};
    if (!receive_exactly(socket_.get(), &sizes, sizeof sizes)) return std::nullopt;
    std::string text(sizes[0], '\0'), body(sizes[1], '\0');
    if (!receive_exactly(socket_.get(), text.data(), text.size()) ||
        !receive_exactly(socket_.get(), body.data(), body.size()))
        return std::nullopt;
    return Message{Json::parse(text), std::move(body)};
}

}  // namespace kernelab
