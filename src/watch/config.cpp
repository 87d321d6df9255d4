#include "firesight/base/file.hpp"
#include "watch/camera_config.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

constexpr int64_t kMaxBytes = 8 << 20;

template <class Service>
void read_service(Table& table, Service& service) {
  table.read_expanded("url", service.url, [&] {
    if (!is_http_url(service.url)) fail<UsageError>("url must start with http:// or https://");
  });
  table.read("timeout_seconds", service.timeout_seconds,
             [&] { check_range("timeout_seconds", service.timeout_seconds, 0.01, 3600); });
}

std::vector<std::string> to_names(const toml::node& node) {
  if (!node.is_array())
    fail_at(node.source(), "allowed_hosts must be a list, as in [\"fire.example.org\"]");
  std::vector<std::string> names;
  for (const toml::node& name : *node.as_array()) names.push_back(name.value_or(std::string()));
  return names;
}

/// toml++ limits the nesting of brackets, but overflows the stack on a key of very many parts.
void check_depth(const fs::path& path, std::string_view text) {
  constexpr int kMaxDots = 1000;
  int line = 1;
  int dots = 0;
  for (const char c : text) {
    line += c == '\n' ? 1 : 0;
    dots = c == '\n' || c == '=' ? 0 : dots + (c == '.' ? 1 : 0);
    if (dots > kMaxDots)
      fail<UsageError>("{}: line {}: it has more than {} dots", path.string(), line, kMaxDots);
  }
}

toml::table parse(const fs::path& path) {
  const std::string text = read_file(path, kMaxBytes);
  if (text.find('\0') != std::string::npos)
    fail<UsageError>("{}: it is UTF-16 or not text; save it as UTF-8", path.string());
  check_depth(path, text);
  try {
    return toml::parse(text, path.string());
  } catch (const toml::parse_error& error) {
    // It quotes what it stumbled on, which may be a password.
    std::string_view cause = error.description();
    cause = cause.substr(0, std::min(cause.find(", saw"), cause.find(": '")));
    fail<UsageError>("{}: line {}: {}", path.string(), error.source().begin.line, cause);
  }
}

}  // namespace

WatchConfig read_watch_config(const fs::path& path) {
  const toml::table root = parse(path);
  const fs::path folder = fs::absolute(path).parent_path();
  WatchConfig config;
  WatchOptions& options = config.options;
  Table table(root);
  const auto check = [&] { options.check(); };
  std::string store = options.store;
  table.read("store", store);
  options.store = folder / store;
  table.read("listen", options.listen, check);
  if (const toml::node* hosts = table.find("allowed_hosts")) {
    options.allowed_hosts = to_names(*hosts);
    check_at(*hosts, check);
  }
  table.read("keep_days", options.keep_days, check);
  table.read("max_megabytes", options.max_megabytes, check);
  table.read("blind_seconds", options.blind_seconds, check);
  table.read("model", config.model, [&] {
    std::error_code ignored;
    if (fs::exists(folder / config.model, ignored) && !config.model.empty())
      config.model = folder / config.model;
  });
  Camera usual{"camera"};
  read_shared(table, usual);

  std::set<std::string> cameras;
  table.each("camera", [&](Table& part) {
    if (cameras.size() == kMaxCameras)
      fail_at(part.node().source(), "one watcher takes {} cameras at most", kMaxCameras);
    config.cameras.push_back(read_camera(part, usual, folder, cameras));
  });
  std::set<std::string> webhooks;
  table.each("webhook", [&](Table& part) {
    WebhookConfig hook{fmt::format("webhook {}", webhooks.size() + 1), {}};
    hook.named = false;
    part.read("name", hook.name, [&] { hook.named = true; });
    read_service(part, hook);
    part.read_expanded("token", hook.token);
    part.read("picture", hook.picture);
    part.finish({"url"});
    check_at(part.node(), [&] { claim(webhooks, hook.name); });
    config.webhooks.push_back(hook);
  });
  table.each("second_opinion", [&](Table& part) {
    if (config.second_opinion) fail_at(part.node().source(), "there can be one second_opinion");
    OpinionConfig& opinion = config.second_opinion.emplace();
    read_service(part, opinion);
    part.read("model", opinion.model);
    part.read_expanded("api_key", opinion.api_key);
    part.read("question", opinion.question);
    part.finish({"url", "model"});
  });
  table.finish();
  if (config.cameras.empty()) fail<UsageError>("{}: it has no [[camera]]", path.string());
  return config;
}

}  // namespace firesight
