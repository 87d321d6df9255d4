#include "watch/status_server.hpp"

#include <arpa/inet.h>
#include <httplib.h>

#include "base/text.hpp"
#include "firesight/base/url.hpp"
#include "watch/status_text.hpp"

namespace firesight {
namespace {

using httplib::Request;
using httplib::Response;
using Handled = httplib::Server::HandlerResponse;

constexpr int kEventsShown = 20;

bool is_loopback(const std::string& host) {
  static const std::regex names(R"((localhost|127\.\d+\.\d+\.\d+|\[::1\]|::1)(:\d+)?)");
  return host.size() < 64 && std::regex_match(lower(host), names);
}

/// Another site's name may be made to point at this machine, so that its scripts can read us. Such
/// a script can set X-Forwarded-Host and the like, but not Host, so only Host counts. An IP address
/// cannot be made to point elsewhere.
bool is_ours(const std::string& header, const std::vector<std::string>& allowed) {
  std::string host = lower(header);
  in6_addr unused{};
  if (host.starts_with('['))
    return inet_pton(AF_INET6, host.substr(1, host.find(']') - 1).c_str(), &unused) == 1;
  host.resize(std::min(host.size(), host.find(':')));
  return host == "localhost" || inet_pton(AF_INET, host.c_str(), &unused) == 1 ||
         std::ranges::count(allowed, host, [](const std::string& name) { return lower(name); }) > 0;
}

}  // namespace

Address::Address(const std::string& text) {
  const size_t colon = text.rfind(':');
  const auto number =
      colon == std::string::npos ? std::nullopt : parse_number(text.substr(colon + 1));
  if (!number || colon == 0 || *number < 0 || *number > 65535 || is_url(text)) {
    fail<UsageError>("listen must be HOST:PORT, as in 127.0.0.1:8470, or empty");
  }
  host = text.starts_with('[') ? text.substr(1, colon - 2) : text.substr(0, colon);
  port = static_cast<int>(*number);
}

StatusServer::StatusServer(const Address& address, const std::vector<std::string>& allowed_hosts,
                           const Store& store, const std::function<WatchStatus()>& status)
    : server_(std::make_unique<httplib::Server>()) {
  httplib::Server& server = *server_;
  // The default would share the port with another watcher.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(1);
  server.set_default_headers(
      {{"Content-Security-Policy", "default-src 'none'; img-src 'self'; style-src 'unsafe-inline'"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-store"}});
  const bool guarded = is_loopback(address.host) || !allowed_hosts.empty();
  server.set_pre_routing_handler(
      [guarded, allowed_hosts](const Request& request, Response& response) {
        if (request.method != "GET" && request.method != "HEAD") {
          response.status = 405;
        } else if (guarded && !is_ours(request.get_header_value("Host"), allowed_hosts)) {
          response.status = 403;
          response.set_content(
              "Ask for this page as localhost. Behind a proxy, add this name to allowed_hosts in "
              "the watcher's file.\n",
              "text/plain");
        } else {
          return Handled::Unhandled;
        }
        return Handled::Handled;
      });
  server.Get("/", [&store, status](const Request&, Response& response) {
    response.set_header("Refresh", "10");
    response.set_content(status_page(status(), store.recent_events(kEventsShown)),
                         "text/html; charset=utf-8");
  });
  server.Get("/metrics", [status](const Request&, Response& response) {
    response.set_content(metrics_text(status()), "text/plain; version=0.0.4; charset=utf-8");
  });
  server.Get(R"(/pictures/([-\w]{1,80})\.jpg)",
             [&store](const Request& request, Response& response) {
               const std::string jpeg = store.picture(request.matches[1]);
               response.status = jpeg.empty() ? 404 : 200;
               response.set_content(jpeg, "image/jpeg");
             });

  int port = address.port;
  if (port == 0) {
    port = server.bind_to_any_port(address.host);
  } else if (!server.bind_to_port(address.host, port)) {
    port = -1;
  }
  if (port < 0)
    fail("cannot listen on {}:{}; is another watcher there? Set `listen` to another port",
         address.host, address.port);
  const bool six = address.host.find(':') != std::string::npos;
  url_ = fmt::format("http://{}:{}/", six ? '[' + address.host + ']' : address.host, port);
  thread_ = std::thread([this] {
    server_->listen_after_bind();
    returned_ = true;
  });
}

StatusServer::~StatusServer() {
  // It takes no stop before it has started.
  while (!server_->is_running() && !returned_) std::this_thread::yield();
  server_->stop();
  thread_.join();
}

}  // namespace firesight
