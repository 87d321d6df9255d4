/// The JSON of the chat API, without its transport.
#pragma once

#include "firesight/net/chat.hpp"

namespace firesight {

/// Where requests go, from any way of writing the base URL.
std::string completions_url(std::string_view base);

/// The fields that all requests share, as the inside of a JSON object.
std::string shared_fields(const Endpoint& endpoint);

std::string request_body(std::string_view shared_fields, std::string_view max_tokens_name,
                         const ChatRequest& request);

/// Throws Error for a body that is no chat completion, or one with no content and no reason.
Reply read_completion(std::string_view body);

/// The server's own words in the body of a refusal, which may be JSON, HTML or plain text.
std::string read_complaint(std::string_view body);

}  // namespace firesight
