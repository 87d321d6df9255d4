#include "net/login_guard.hpp"

#include <map>
#include <utility>

#include "base/address.hpp"
#include "base/text.hpp"
#include "firesight/base/login.hpp"

namespace firesight {
namespace {

constexpr int kMostRefusals = 2;
/// A refused camera waits longer than the rest, so that the next tries go to those.
constexpr double kRefusedHoldSeconds = LoginGuard::kHoldSeconds + 5 * 60;

struct Login {
  std::string account;  ///< The host, user and password. Empty where there is no password.
  std::string server;   ///< The host and port.
};

Login login_of(std::string_view url) {
  const size_t start = url.find("://") + 3;
  const std::string_view authority = url.substr(start, url.find_first_of("/?#", start) - start);
  const size_t host = authority.rfind('@') + 1;
  std::string user, password(authority.substr(0, host == 0 ? 0 : host - 1));
  if (password.empty()) {
    const std::string rest = "x://x" + std::string(url.substr(start + authority.size()));
    for (const AddressParts::Parameter& parameter : split_address(rest).parameters) {
      // In a path, a value runs on over the parameters after it, such as the channel.
      const std::string_view value = parameter.value.substr(0, parameter.value.find('='));
      if (names_password(parameter.name)) {
        password = value;
      } else if (names_user(parameter.name)) {
        user = std::string(value) + ":";
      }
    }
  }
  if (password.empty()) return {};
  const std::string server = lower(authority.substr(host));
  const std::string name = server.ends_with(']') ? server : server.substr(0, server.rfind(':'));
  return {fmt::format("{}{}@{}", user, password, name), server};
}

[[noreturn]] void fail_as_held(const std::string& cause) {
  fail<LoginError>(
      "{}; so that the account is not locked, it is tried twice in {:g} minutes at most", cause,
      LoginGuard::kHoldSeconds / 60);
}

}  // namespace

/// One port of a host. Behind a router, each may be a camera with a password of its own.
struct LoginGuard::Server {
  bool accepts = false;  ///< It has accepted the login, and has not refused that camera since.
  int refusals = 0;
  int64_t acceptances = 0;
};

struct LoginGuard::Account {
  /// It lives as long as a guard has it.
  static std::shared_ptr<Account> named(const std::string& name) {
    static std::mutex accounts_mutex;
    static std::map<std::string, std::weak_ptr<Account>> accounts;
    const std::scoped_lock lock(accounts_mutex);
    std::shared_ptr<Account> account = accounts[name].lock();
    if (account) return account;
    std::erase_if(accounts, [](const auto& entry) { return entry.second.expired(); });
    accounts[name] = account = std::make_shared<Account>();
    return account;
  }

  /// Those that still count.
  int refusals(double now) {
    int count = 0;
    for (auto& [name, server] : servers) {
      if (now - refused_at >= kHoldSeconds) server.refusals = 0;
      count += server.refusals;
    }
    return count;
  }

  std::mutex mutex;
  std::condition_variable_any answered;
  std::map<std::string, Server> servers;
  int trying = 0;
  double refused_at = 0;
  std::string cause;
};

LoginGuard::LoginGuard(const std::string& url, Options options) : options_(std::move(options)) {
  const Login login = login_of(url);
  if (login.account.empty()) return;
  account_ = Account::named(login.account);
  const std::scoped_lock lock(account_->mutex);
  server_ = &account_->servers[login.server];
}

void LoginGuard::attempt(const std::function<void()>& log_in, const std::stop_token& stop) {
  if (!account_) return log_in();
  wait_for_turn(stop);
  const auto finish = [this](const auto& note) {
    const std::scoped_lock lock(account_->mutex);
    note();
    --account_->trying;
    account_->answered.notify_all();
  };
  try {
    log_in();
  } catch (const LoginError& error) {
    finish([&] { note_refusal(error.what()); });
    fail_as_held(error.what());
  } catch (...) {
    finish([] {});
    throw;
  }
  finish([this] { note_acceptance(); });
}

void LoginGuard::wait_for_turn(const std::stop_token& stop) {
  Account& account = *account_;
  std::unique_lock lock(account.mutex);
  if (refusal_ && refusal_->acceptances == server_->acceptances) {
    const double pause = account_.use_count() == 1 ? options_.retry_seconds : kRefusedHoldSeconds;
    if (options_.clock() - refusal_->time < pause) fail_as_held(refusal_->cause);
  }
  const auto tries_left = [&] { return kMostRefusals - account.refusals(options_.clock()); };
  // The wait is bounded, as a camera that hangs must not keep the others from being read.
  account.answered.wait_for(lock, stop, std::chrono::duration<double>(options_.wait_seconds), [&] {
    return server_->accepts || tries_left() <= 0 || account.trying < tries_left();
  });
  if (!server_->accepts && tries_left() <= 0) fail_as_held(account.cause);
  ++account.trying;
}

void LoginGuard::note_acceptance() {
  *server_ = {.accepts = true, .refusals = 0, .acceptances = server_->acceptances + 1};
  accepted_ = true;
  refusal_.reset();
}

void LoginGuard::note_refusal(const std::string& cause) {
  const double now = options_.clock();
  refusal_ = {now, server_->acceptances, cause};
  if (std::exchange(accepted_, false)) server_->accepts = false;  // the password may have changed
  if (server_->accepts) return;
  account_->refusals(now);
  ++server_->refusals;
  account_->refused_at = now;
  account_->cause = cause;
}

}  // namespace firesight
