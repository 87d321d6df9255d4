#include "net/login_guard.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <list>
#include <thread>

#include "firesight/base/login.hpp"

using namespace firesight;

namespace {

/// Cameras on a fake clock.
struct Site {
  struct Camera {
    LoginGuard guard;
    bool right = false;
    int reads = 0;
  };

  Camera& add(const std::string& url, bool right) {
    return cameras.emplace_back(LoginGuard(url, {.clock = [this] { return now; }}), right);
  }

  /// Reads each camera every ten seconds.
  void run(double minutes) {
    for (const double end = now + 60 * minutes; now < end; now += 10) {
      for (Camera& camera : cameras) read(camera);
    }
  }

  void read(Camera& camera) {
    const auto log_in = [&] {
      if (camera.right) return;
      refusals.push_back(now);
      throw LoginError("refused");
    };
    try {
      camera.guard.attempt(log_in, {});
      ++camera.reads;
    } catch (const LoginError& error) {
      REQUIRE(std::string_view(error.what()).starts_with("refused"));
    }
  }

  double now = 0;
  std::list<Camera> cameras;
  std::vector<double> refusals;
};

}  // namespace

TEST_CASE("a wrong password is tried twice in half an hour, however many cameras have it") {
  for (const int count : {1, 2, 16}) {
    Site site;
    for (int i = 0; i < count; ++i) {
      const std::string channel = std::to_string(i);
      site.add(i % 2 == 0 ? "rtsp://admin:wrong@nvr.test:554/" + channel
                          : "http://NVR.test/shot?user=admin&password=wrong&channel=" + channel,
               false);
    }
    site.run(180);
    REQUIRE(site.refusals.size() >= 8);
    for (size_t i = 2; i < site.refusals.size(); ++i)
      CHECK(site.refusals[i] - site.refusals[i - 2] >= 1800);

    for (Site::Camera& camera : site.cameras) camera.right = true;
    site.run(40);
    for (const Site::Camera& camera : site.cameras) CHECK(camera.reads > 0);
  }
}

TEST_CASE("a password that changes under working cameras is refused twice") {
  Site site;
  for (int i = 0; i < 16; ++i) site.add("http://admin:old@nvr.test/" + std::to_string(i), true);
  site.run(1);
  for (Site::Camera& camera : site.cameras) camera.right = false;
  site.run(29);
  CHECK(site.refusals.size() == 2);
}

TEST_CASE("a refused camera does not blind those whose login is right") {
  Site site;
  site.add("http://admin:pine@nvr.test/forbidden", false);
  const auto& sibling = site.add("http://admin:pine@nvr.test/allowed", true);
  site.add("http://admin:pine@nvr.test/forbidden-too", false);
  const auto& behind_router = site.add("http://admin:pine@router.test:81/", true);
  site.add("http://admin:pine@router.test:82/", false);
  site.add("http://admin:pine@router.test:83/", false);
  const auto& other_login = site.add("http://admin:oak@router.test:82/", true);
  site.run(10);
  CHECK(sibling.reads == 60);
  CHECK(behind_router.reads == 60);
  CHECK(other_login.reads == 60);
}

TEST_CASE("an address without a password is never held back") {
  Site site;
  site.add("http://cam.test/shot?channel=1", false);
  site.run(1);
  CHECK(site.refusals.size() == 6);
}

TEST_CASE("cameras that start together wait for the first answers") {
  std::list<LoginGuard> guards;
  for (int i = 0; i < 8; ++i)
    guards.emplace_back("http://admin:wrong@nvr.test/", LoginGuard::Options{.wait_seconds = 600});
  std::atomic<int> started = 0, tries = 0, errors = 0;
  const auto refuse = [&] {
    ++tries;
    while (started < 8) std::this_thread::yield();
    throw LoginError("refused");
  };
  std::list<std::jthread> threads;
  for (LoginGuard& guard : guards) {
    threads.emplace_back([&] {
      ++started;
      try {
        guard.attempt(refuse, {});
      } catch (const LoginError&) {
        ++errors;
      }
    });
  }
  threads.clear();
  CHECK(tries == 2);
  CHECK(errors == 8);
}
