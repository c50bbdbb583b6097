#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/json.hpp"

namespace kernelab {

struct Message {
    Json head;
    std::string body;  ///< Bytes that need not be text.
};

/// One end of the socket between the parent and a worker.
class Channel {
  public:
    explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

    /// To an end that has gone, it does nothing: that shows on receiving.
    void send(const Json& head, std::string_view body = {});

    /// Waits for a whole message. Nothing if the other end has gone.
    std::optional<Message> receive();

    int descriptor() const { return socket_.get(); }

  private:
    Descriptor socket_;
};

}  // namespace kernelab
