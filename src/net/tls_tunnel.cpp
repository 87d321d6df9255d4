#include "net/tls_tunnel.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <list>
#include <system_error>
#include <thread>

#include "base/text.hpp"
#include "firesight/base/secrets.hpp"
#include "net/transfer.hpp"

namespace firesight {
namespace {

class Socket {
 public:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  [[nodiscard]] int get() const { return descriptor_; }
  /// Ends every wait on it, in any thread.
  void shut() const { shutdown(descriptor_, SHUT_RDWR); }

  [[nodiscard]] bool send_all(const char* data, size_t size) const {
    for (size_t done = 0; done < size;) {
      const ssize_t sent = send(descriptor_, data + done, size - done, MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) return false;
      done += static_cast<size_t>(std::max<ssize_t>(sent, 0));
    }
    return true;
  }

 private:
  int descriptor_;
};

/// A TLS connection whose certificate has been accepted.
class TlsConnection {
 public:
  TlsConnection(const std::string& server, bool http, const NetworkOptions& options)
      : transfer_(handles_, "https://" + server, options) {
    curl_easy_setopt(curl(), CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(curl(), CURLOPT_SSL_ENABLE_ALPN, 0L);
    if (!http) curl_easy_setopt(curl(), CURLOPT_PROXY, "");  // https_proxy is not meant for these
    transfer_.receive();
    transfer_.check_camera_certificate();
    transfer_.check();
    curl_easy_getinfo(curl(), CURLINFO_ACTIVESOCKET, &socket_);
  }

  /// Passes bytes both ways until either side closes.
  void relay(const Socket& local) {
    std::array<char, 1 << 14> buffer{};
    while (true) {
      size_t came = 0;
      const CURLcode code = curl_easy_recv(curl(), buffer.data(), buffer.size(), &came);
      if (code != CURLE_AGAIN && (came == 0 || !local.send_all(buffer.data(), came))) return;
      const ssize_t asked = recv(local.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
      if (asked == 0 || (asked < 0 && errno != EAGAIN)) return;
      if (asked > 0 && !send_all(buffer.data(), static_cast<size_t>(asked))) return;
      std::array<pollfd, 2> both{{{local.get(), POLLIN, 0}, {socket_, POLLIN, 0}}};
      if (came == 0 && asked < 0) poll(both.data(), both.size(), -1);
    }
  }

 private:
  [[nodiscard]] CURL* curl() const { return handles_.easy.get(); }

  /// Requests are small, so a server that takes none of one for a second is gone.
  bool send_all(const char* data, size_t size) {
    for (size_t done = 0; done < size;) {
      size_t sent = 0;
      const CURLcode code = curl_easy_send(curl(), data + done, size - done, &sent);
      pollfd room{socket_, POLLOUT, 0};
      if (code != CURLE_OK && (code != CURLE_AGAIN || poll(&room, 1, 1000) == 0)) return false;
      done += sent;
    }
    return true;
  }

  HttpConnection::Handles handles_;
  Transfer transfer_;
  curl_socket_t socket_ = CURL_SOCKET_BAD;
};

}  // namespace

class TlsTunnel::State {
 public:
  State(const std::string& address, NetworkOptions options)
      : options_(std::move(options)), http_(is_http_url(address)) {
    add_secrets_of(address);
    const size_t start = address.find("://") + 3;
    const size_t end = std::min(address.find_first_of("/?#", start), address.size());
    const size_t host = std::max(start, address.rfind('@', end) + 1);
    const std::string scheme = lower(address.substr(0, start - 4));  // less its "s://"
    server = address.substr(host, end - host);
    const bool has_port = server.find(':') != server.npos && !server.ends_with(']');
    if (!has_port && scheme == "rtsp") server += ":322";
    first_ = std::make_unique<TlsConnection>(server, http_, options_);
    url = fmt::format("{}://{}127.0.0.1:{}{}", scheme, address.substr(start, host - start),
                      start_listening(), address.substr(end));
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
  }

  std::string url, server;

 private:
  struct Link {
    explicit Link(int descriptor) : local(descriptor) {}

    Socket local;
    std::atomic<bool> ended = false;
    std::jthread thread;
  };

  /// Gives the port.
  int start_listening() {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), 4) != 0 ||
        getsockname(listener_.get(), generic, &size) != 0) {
      fail("cannot open a local port for TLS: {}", std::generic_category().message(errno));
    }
    return ntohs(address.sin_port);
  }

  void serve(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { listener_.shut(); });
    do {
      const int descriptor = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC);
      if (descriptor < 0) break;
      links_.remove_if([](const Link& link) { return link.ended.load(); });
      Link& link = links_.emplace_back(descriptor);
      try {
        link.thread = std::jthread(
            [this, &link, made = std::move(first_)](const std::stop_token& ending) mutable {
              relay(link, std::move(made), ending);
            });
      } catch (const std::system_error&) {
        links_.pop_back();  // there is no thread to be had, and the reader finds its socket closed
      }
    } while (http_);
    listener_.shut();
  }

  void relay(Link& link, std::unique_ptr<TlsConnection> connection, const std::stop_token& stop) {
    const std::stop_callback wake(stop, [&] { link.local.shut(); });
    try {
      const NetworkOptions options{options_.timeout_seconds, stop, options_.certificate};
      if (!connection) connection = std::make_unique<TlsConnection>(server, http_, options);
      connection->relay(link.local);
    } catch (const std::exception&) {
      link.local.shut();  // the reader reports the broken connection
    }
    // What has been sent stays readable.
    shutdown(link.local.get(), SHUT_WR);
    link.ended = true;
  }

  NetworkOptions options_;
  bool http_;
  Socket listener_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::unique_ptr<TlsConnection> first_;  ///< Made at once, so that its errors reach the caller.
  std::list<Link> links_;
  std::jthread thread_;
};

TlsTunnel::TlsTunnel(const std::string& url, const NetworkOptions& options)
    : state_(std::make_unique<State>(url, options)) {}

TlsTunnel::~TlsTunnel() = default;

const std::string& TlsTunnel::url() const { return state_->url; }
const std::string& TlsTunnel::server() const { return state_->server; }

}  // namespace firesight
