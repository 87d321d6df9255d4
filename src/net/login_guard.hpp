/// Keeps a wrong password from locking a camera's account, which some do after five tries.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "base/wait.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// One for each camera. Those with the same host, user and password count refusals together: after
/// two, none of them tries for half an hour. While a server accepts the login for one camera, its
/// refusal of another is no wrong password, and holds back only that other.
/// A guard is for one thread at a time; different guards need no lock between them.
class FIRESIGHT_API LoginGuard {
 public:
  static constexpr double kHoldSeconds = 30 * 60;

  struct Options {
    double retry_seconds = 30;  ///< Between the two tries of a camera that has the login alone.
    double wait_seconds = 5;    ///< The longest wait for the answers to other cameras' tries.
    std::function<double()> clock = steady_seconds;
  };

  /// It never holds back a URL that has no password.
  LoginGuard(const std::string& url, Options options);

  /// Runs `log_in`, which returns if the login was accepted, and throws LoginError if it was
  /// refused. While the login is held back, throws LoginError with the last cause instead.
  void attempt(const std::function<void()>& log_in, const std::stop_token& stop);

 private:
  struct Account;
  struct Server;
  struct Refusal {
    double time;
    int64_t acceptances;  ///< The server's count at that time.
    std::string cause;
  };

  void wait_for_turn(const std::stop_token& stop);
  void note_acceptance();
  void note_refusal(const std::string& cause);

  Options options_;
  std::shared_ptr<Account> account_;
  Server* server_ = nullptr;
  bool accepted_ = false;  ///< The last answer to this camera.
  std::optional<Refusal> refusal_;
};

}  // namespace firesight
