#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <set>

#include "core/text.hpp"
#include "firesight/file.hpp"
#include "firesight/url.hpp"
#include "firesight/watch_config.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

constexpr int64_t kMaxBytes = 8 << 20;

template <class... Args>
[[noreturn]] void fail_at(const toml::source_region& where, fmt::format_string<Args...> format,
                          Args&&... args) {
  fail<UsageError>("{}: line {}: {}", *where.path, where.begin.line,
                   fmt::format(format, std::forward<Args>(args)...));
}

template <class Check>
void check_at(const toml::node& node, const Check& check) {
  try {
    check();
  } catch (const UsageError& error) {
    fail_at(node.source(), "{}", error.what());
  }
}

std::string percent_encoded(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text)
    result +=
        special.find(c) == std::string::npos ? std::string(1, c) : fmt::format("%{:02X}", int{c});
  return result;
}

/// People type passwords as they are, so a login runs to the last '@', unless the URL begins with
/// a plain host and port.
void encode_login(std::string& url) {
  const size_t at = url.rfind('@');
  if (!is_url(url) || at == std::string::npos) return;
  const size_t host = url.find("://") + 3;
  const std::string first = url.substr(host, url.find_first_of("/?#", host) - host);
  const size_t colon = first.rfind(':');
  const bool no_password =
      colon == std::string::npos || parse_number(first.substr(colon + 1)) || first.ends_with(']');
  if (no_password && host + first.size() < at) return;
  url.replace(host, at - host, percent_encoded(url.substr(host, at - host), "@/?# "));
}

/// A table whose every key must be read.
class Table {
 public:
  explicit Table(const toml::table& table) : table_(table) {}

  const toml::node* find(const char* key) {
    known_.emplace_back(key);
    return table_.get(key);
  }

  /// Leaves `value` as it is where the key is missing. Then runs `check` on the key's line.
  template <class T>
  void read(const char* key, T& value, const std::function<void()>& check = {}) {
    const toml::node* node = find(key);
    if (node == nullptr) return;
    convert(key, *node, value);
    if (check) check_at(*node, check);
  }

  /// Text in which ${NAME} stands for an environment variable.
  void read_expanded(const char* key, std::string& text, const std::function<void()>& check = {}) {
    read(key, text, [&] {
      text = std::string(trim(text));
      encode_login(text);
      for (size_t at = 0; (at = text.find("${", at)) != std::string::npos;) {
        const size_t end = text.find('}', at);
        const char* value = end == std::string::npos
                                ? nullptr
                                : std::getenv(text.substr(at + 2, end - at - 2).c_str());
        if (value == nullptr)
          fail<UsageError>("{} names an environment variable that is not set", key);
        const bool in_login =
            is_url(text) && text.find('@', at) < text.find('/', text.find("://") + 3);
        const std::string own = percent_encoded(trim(value), in_login ? "%@/?#: " : "");
        text.replace(at, end + 1 - at, own);
        at += own.size();
      }
      if (text.find_first_of("\r\n") != std::string::npos)
        fail<UsageError>("{} must be one line", key);
      if (check) check();
    });
  }

  /// Calls `use` for each table of an array, or for a single one.
  void each(const char* key, const std::function<void(Table&)>& use) {
    const toml::node* node = find(key);
    const auto one = [&](const toml::node& item) {
      if (!item.is_table()) fail_at(item.source(), "{0} must be a table, as in [[{0}]]", key);
      Table table(*item.as_table());
      use(table);
    };
    if (node == nullptr) return;
    if (!node->is_array()) return one(*node);
    for (const toml::node& item : *node->as_array()) one(item);
  }

  /// An unknown key comes first, as it is often the misspelling of a missing one.
  void finish(std::initializer_list<const char*> required = {}) const {
    for (const auto& [key, value] : table_) {
      if (std::ranges::count(known_, key.str()) > 0) continue;
      fail_at(key.source(), "there is no setting \"{}\" here; there are: {}",
              printable(key.str(), 40), fmt::join(known_, ", "));
    }
    for (const char* key : required) {
      if (!table_.contains(key)) fail_at(table_.source(), "\"{}\" is missing", key);
    }
  }

  [[nodiscard]] const toml::node& node() const { return table_; }

 private:
  template <class T>
  static void convert(const char* key, const toml::node& node, T& value) {
    constexpr bool kFlag = std::is_same_v<T, bool>;
    constexpr bool kText = std::is_same_v<T, std::string>;
    std::optional<T> given;
    if (node.is_boolean() == kFlag) given = node.value<T>();
    const char* kind = kText                   ? "text in quotes"
                       : kFlag                 ? "true or false"
                       : std::is_integral_v<T> ? "a whole number"
                                               : "a number";
    if (!given) fail_at(node.source(), "{} must be {}", key, kind);
    value = *given;
  }
  template <class T>
  static void convert(const char* key, const toml::node& node, std::optional<T>& value) {
    convert(key, node, value.emplace());
  }
  static void convert(const char* key, const toml::node& node, Box& box) {
    const toml::array* list = node.as_array();
    if (list == nullptr || list->size() != 4)
      fail_at(node.source(), "{} must be [left, top, right, bottom]", key);
    size_t i = 0;
    for (float* side : {&box.x1, &box.y1, &box.x2, &box.y2}) convert(key, (*list)[i++], *side);
  }

  const toml::table& table_;
  std::vector<std::string> known_;
};

/// What stands at the top for all cameras, and in each for itself.
void read_shared(Table& table, Camera& camera) {
  const auto check = [&] { camera.check(); };
  table.read("interval_seconds", camera.interval_seconds, check);
  table.read("timeout_seconds", camera.timeout_seconds, check);
  table.read("tile", camera.tile, check);
  table.read("threshold", camera.confirm.threshold, check);
  table.read("confirm_seconds", camera.confirm.confirm_seconds, check);
  table.read("update_seconds", camera.confirm.update_seconds, check);
  table.read("end_seconds", camera.confirm.end_seconds, check);
}

void check_source(std::string& source, const fs::path& folder) {
  static const std::set<std::string> schemes{"http", "https", "rtsp", "rtsps", "rtmp", "rtmps"};
  std::error_code ignored;
  if (is_url(source)) {
    const size_t end = source.find(':');
    source.replace(0, end, lower(source.substr(0, end)));
    if (schemes.contains(source.substr(0, end))) return;
  } else if (!source.empty() && fs::exists(folder / source, ignored)) {
    source = folder / source;
    return;
  }
  fail<UsageError>(
      "source must be an http, https, rtsp or rtmp URL, or a file or folder that exists");
}

void claim(std::set<std::string>& names, const std::string& name) {
  if (!names.insert(name).second) fail<UsageError>("this name is given twice");
}

CameraConfig read_camera(Table& table, const Camera& usual, const fs::path& folder,
                         std::set<std::string>& names) {
  CameraConfig config{usual, {}};
  Camera& camera = config.camera;
  table.read("name", camera.name, [&] {
    camera.check();
    claim(names, camera.name);
  });
  table.read_expanded("source", config.source, [&] { check_source(config.source, folder); });
  read_shared(table, camera);
  table.each("mask", [&](Table& part) {
    std::vector<CameraMask>& masks = camera.confirm.masks;
    masks.push_back({fmt::format("mask {}", masks.size() + 1), {}});
    part.read("name", masks.back().name, [&] {
      if (std::ranges::count(masks, masks.back().name, &CameraMask::name) > 1)
        fail<UsageError>("this name is given twice");
    });
    part.read("box", masks.back().box, [&] { camera.check(); });
    part.finish({"box"});
  });
  auto& heading = camera.confirm.heading;
  auto& field = camera.confirm.field_of_view;
  table.read("heading", heading,
             [&] { ConfirmOptions{.heading = heading, .field_of_view = 1}.check(); });
  table.read("field_of_view", field,
             [&] { ConfirmOptions{.heading = 0, .field_of_view = field}.check(); });
  table.finish({"name", "source"});
  check_at(table.node(), [&] { camera.check(); });
  return config;
}

template <class Service>
void read_service(Table& table, Service& service) {
  table.read_expanded("url", service.url, [&] {
    if (!is_http_url(service.url)) fail<UsageError>("url must start with http:// or https://");
  });
  table.read("timeout_seconds", service.timeout_seconds,
             [&] { check_range("timeout_seconds", service.timeout_seconds, 0.01, 3600); });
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
    part.read("name", hook.name);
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
