#include "net/chat_protocol.hpp"

#include <yaml-cpp/binary.h>

#include "base/json.hpp"

namespace firesight {
namespace {

const Json& member(const Json& object, const char* key) {
  static const Json none;
  const auto found = object.find(key);
  return found == object.end() ? none : *found;
}

bool is_thinking(const Json& part) {
  const Json& type = member(part, "type");
  const std::string name = type.is_string() ? type.get<std::string>() : "";
  return name.starts_with("think") || name.starts_with("reasoning") ||
         member(part, "thought") == true;
}

/// A string, or the text parts of a list, as some servers send them.
std::string text_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  std::string text;
  if (!value.is_array()) return text;
  for (const Json& part : value) {
    if (const Json& words = member(part, "text"); words.is_string() && !is_thinking(part))
      text += words.get<std::string>();
  }
  return text;
}

/// Servers file the thinking under a name of their own, or as parts of a list.
std::string reasoning_of(const Json& message) {
  for (const char* name : {"reasoning", "reasoning_content", "reasoning_text", "thinking",
                           "reasoning_details", "content"}) {
    const Json& value = member(message, name);
    std::string text = std::string_view(name) == "content" ? "" : text_of(value);
    for (size_t i = 0; value.is_array() && i < value.size(); ++i) {
      if (is_thinking(value[i]))
        text += text_of(member(value[i], "thinking")) + text_of(member(value[i], "text"));
    }
    if (!trim(text).empty()) return text;
  }
  return {};
}

}  // namespace

std::shared_ptr<const std::string> jpeg_data_url(std::string_view jpeg) {
  return std::make_shared<const std::string>(
      "data:image/jpeg;base64," +
      YAML::EncodeBase64(reinterpret_cast<const unsigned char*>(jpeg.data()), jpeg.size()));
}

std::string completions_url(std::string_view base) {
  constexpr std::string_view kPath = "/chat/completions";
  const size_t query = std::min(base.find('?'), base.size());
  std::string url(base.substr(0, query));
  while (url.ends_with('/')) url.pop_back();
  if (std::ranges::count(url, '/') == 2) url += "/v1";
  if (!url.ends_with(kPath)) url += kPath;
  return url.append(base.substr(query));
}

std::string shared_fields(const Endpoint& endpoint) {
  Json fields{{"model", endpoint.model}};
  if (endpoint.temperature) fields["temperature"] = *endpoint.temperature;
  if (!endpoint.extra.empty()) {
    const Json extra = Json::parse(endpoint.extra, nullptr, false);
    if (!extra.is_object()) fail<UsageError>("extra must be a JSON object");
    for (const char* name :
         {"model", "messages", "stream", "api_key", "max_tokens", "max_completion_tokens"}) {
      if (extra.contains(name)) fail<UsageError>("extra cannot set \"{}\"", name);
    }
    fields.update(extra);
  }
  const std::string object = dump_json(fields);
  return object.substr(1, object.size() - 2);
}

std::string request_body(std::string_view shared_fields, std::string_view max_tokens_name,
                         const ChatRequest& request) {
  // A data URL needs no escaping, so it is copied in and never scanned.
  std::string body;
  body.reserve(1024 + request.text.size() + (request.image ? request.image->size() : 0));
  body.append(fmt::format(R"({{{},"{}":{})", shared_fields, max_tokens_name, request.max_tokens));
  if (!request.schema.empty()) {
    body.append(R"(,"response_format":{"type":"json_schema","json_schema":)")
        .append(R"({"name":"reply","strict":true,"schema":)")
        .append(request.schema)
        .append("}}");
  }
  body.append(R"(,"messages":[{"role":"user","content":)");
  const std::string text = dump_json(Json(request.text));
  if (request.image) {
    body.append(R"([{"type":"image_url","image_url":{"url":")")
        .append(*request.image)
        .append(R"("}},{"type":"text","text":)")
        .append(text)
        .append("}]");
  } else {
    body.append(text);
  }
  body.append("}]}");
  return body;
}

Reply read_completion(std::string_view body) {
  const Json root = Json::parse(body, nullptr, false);
  const Json& choices = member(root, "choices");
  if (!choices.is_array() || choices.empty())
    fail("the answer is no chat completion: {}", read_complaint(body));
  const Json& message = member(choices[0], "message");
  Reply reply{.text = text_of(member(message, "content")),
              .reasoning = reasoning_of(message),
              .finish_reason = text_of(member(choices[0], "finish_reason")),
              .model = text_of(member(root, "model"))};
  if (reply.text.empty()) reply.text = text_of(member(message, "refusal"));
  if (reply.finish_reason == "error" || reply.finish_reason == "abort")
    fail("the server broke off its reply");
  const bool explained = reply.truncated() || reply.finish_reason == "content_filter";
  if (member(message, "content").is_null() && reply.text.empty() && reply.reasoning.empty() &&
      !explained)
    fail("the reply's content is null");
  return reply;
}

std::string read_complaint(std::string_view body) {
  const Json root = Json::parse(body, nullptr, false);
  const Json& error = member(root, "error");
  for (const Json* words :
       {&member(error, "message"), &error, &member(root, "message"), &member(root, "detail")}) {
    if (words->is_string()) return words->get<std::string>();
  }
  return std::string(trim(body));
}

}  // namespace firesight
