// The rules of delivery and of the store, one by one.
#include "firesight/pipeline/cameras.hpp"
#include "watch/rig.hpp"

using namespace firesight;
using namespace firesight::test;

namespace {

using Ids = std::vector<std::string>;

AlertSink sink(const std::string& name, int parallel = 16) { return {name, {}, {}, parallel}; }

/// A webhook that the file gives no name, called by its path here.
AlertSink unnamed(const std::string& path, const std::string& token = "") {
  return webhook({.name = path, .url = "http://a.example/" + path, .token = token, .named = false});
}

void fail_while(Rig& rig, const Answer& fault,
                const std::function<bool(const std::string&, const Message&)>& condition) {
  rig.answer = [=](const std::string& sink, const Message& message) {
    return condition(sink, message) ? fault : Answer{};
  };
}

/// Leaves "a-start" waiting for the sink called `down`, and lets all answer from then on.
void leave_waiting(Rig& rig, const std::vector<AlertSink>& sinks, const std::string& down) {
  fail_while(rig, kDown, [=](const std::string& sink, const Message&) { return sink == down; });
  rig.start(sinks);
  rig.write(message("a", "start"));
  rig.pass(1);
  rig.kill();
  rig.tries.clear();
  rig.answer = [](const std::string&, const Message&) { return Answer{}; };
}

Ids takers(Rig& rig, const std::vector<AlertSink>& sinks) {
  rig.tries.clear();
  rig.start(sinks);
  rig.pass(1);
  Ids names;
  for (const Rig::Try& each : rig.tries) names.push_back(each.sink);
  return names;
}

Ids stored(const Rig& rig) {
  Ids ids;
  read_messages(rig.options.store, [&](const Message& each) { ids.push_back(each.id); });
  return ids;
}

}  // namespace

TEST_CASE("a start overtakes a backlog, and ends an exchange that hangs in its way") {
  for (const int parallel : {1, 16}) {
    for (const char* kind : {"blind", "start"}) {
      Rig rig;
      fail_while(rig, {kDown.receipt, 3600},
                 [](const std::string&, const Message& each) { return each.event != "fire"; });
      rig.start({sink("s", parallel)});
      for (int i = 0; i < parallel; ++i)
        rig.write(message(std::to_string(i), kind, std::to_string(i)));
      rig.pass(1);
      rig.write(message("fire", "start", "0"));
      rig.pass(2.25);
      CHECK(rig.taken("s") == Ids{"fire-start"});
    }
  }
}

TEST_CASE("a slow receiver takes every start, however many wait") {
  Rig rig;
  rig.answer = [](const std::string&, const Message&) { return Answer{{}, 8}; };
  rig.start({sink("s", 2)});
  for (int i = 0; i < 6; ++i) rig.write(message(std::to_string(i), "start"));
  rig.pass(40);
  CHECK(rig.dispatchers[0].status().waiting == 0);
}

TEST_CASE("Retry-After holds a start for 5 seconds, and another message for as long as it says") {
  Rig rig;
  fail_while(rig, {{Receipt::Kind::kLater, "busy", 100}},
             [&](const std::string&, const Message&) { return rig.now < 1; });
  rig.start({sink("s")});
  rig.write(message("a", "start"));
  rig.write(message("b", "blind", "valley"));
  rig.pass(101);
  REQUIRE(rig.tries.size() == 4);
  CHECK(rig.tries[2].time == 5);
  CHECK(rig.tries[2].message.jpeg == "picture");
  CHECK(rig.tries[3].time == 100);
}

TEST_CASE("after an outage a camera's messages come in order, with their pictures") {
  for (int outage = 100; outage < 160; outage += 7) {
    Rig rig;
    fail_while(rig, kDown, [&](const std::string&, const Message&) { return rig.now < outage; });
    rig.start({sink("s")});
    for (const char* kind : {"start", "update", "end"}) rig.write(message("a", kind));
    rig.write(message("b", "blind"));
    rig.pass(outage);
    rig.write(message("b", "seeing"));
    rig.pass(40);
    CHECK(rig.taken("s") == Ids{"a-start", "a-update", "a-end", "b-blind", "b-seeing"});
    CHECK(std::ranges::find(rig.tries, true, &Rig::Try::taken)->message.jpeg == "picture");
  }
}

TEST_CASE("a message that always fails holds up no other, and goes when it can") {
  for (const Answer& fault : {kDown, kRefusal}) {
    for (const char* kind : {"blind", "start"}) {
      Rig rig;
      fail_while(rig, fault, [&](const std::string&, const Message& each) {
        return each.event == "poison" && rig.now < 60;
      });
      rig.start({sink("s", 1)});
      rig.write(message("poison", kind));
      rig.write(message("a", "end"));
      rig.pass(3);
      CHECK(rig.taken("s") == Ids{"a-end"});
      CHECK(rig.dispatchers[0].status().cause == fault.receipt.cause);
      rig.pass(40);
      rig.write(message("b", "end"));
      rig.pass(1);
      CHECK(rig.taken("s") == Ids{"a-end", "b-end"});
      CHECK(rig.dispatchers[0].settled());
      rig.now += 3600;
      rig.pass(1);
      CHECK(rig.dispatchers[0].status().waiting == 0);
      CHECK(rig.dispatchers[0].status().cause.empty());
    }
  }
}

TEST_CASE("a receiver that is down is not flooded with a long backlog") {
  Rig rig;
  rig.answer = [](const std::string&, const Message&) { return kDown; };
  rig.start({sink("s")});
  for (int i = 0; i < 100; ++i) rig.write(message(std::to_string(i), "start"));
  rig.pass(10);
  rig.tries.clear();
  rig.pass(10);
  CHECK(rig.tries.size() <= 100);
}

TEST_CASE("a queue follows its receiver through edits of the list") {
  Rig rig;
  leave_waiting(rig, {unnamed("chat"), unnamed("pager", "t1")}, "pager");
  SUBCASE("another place, and a new one above") {
    CHECK(takers(rig, {unnamed("new"), unnamed("pager", "t1"), unnamed("chat")}) == Ids{"pager"});
  }
  SUBCASE("a new token, login and query") {
    const AlertSink pager =
        webhook({"p", "https://u:new@a.example/pager?key=2", "t2", true, 10, false});
    CHECK(takers(rig, {unnamed("new"), pager, unnamed("chat", "t3")}) == Ids{"p"});
  }
  SUBCASE("a name") {
    const AlertSink pager = webhook({"p", "http://a.example/pager"});
    CHECK(takers(rig, {unnamed("new"), pager, unnamed("chat")}) == Ids{"p"});
  }
  SUBCASE("a new address") {
    CHECK(takers(rig, {unnamed("chat"), unnamed("moved")}) == Ids{"moved"});
  }
  SUBCASE("removed, and put back") {
    CHECK(takers(rig, {unnamed("chat")}).empty());
    CHECK(rig.status().store_notices.size() == 1);
    CHECK(takers(rig, {unnamed("chat"), unnamed("new")}).empty());
    CHECK(takers(rig, {unnamed("chat"), unnamed("pager", "t1")}) == Ids{"pager"});
  }
  SUBCASE("a run without any") {
    CHECK(takers(rig, {}).empty());
    CHECK(takers(rig, {unnamed("chat"), unnamed("moved")}) == Ids{"moved"});
  }
}

TEST_CASE("a named receiver keeps its queue at a new address, and a token tells twins apart") {
  Rig named;
  leave_waiting(named, {webhook({"p", "http://a.example/1"})}, "p");
  CHECK(takers(named, {unnamed("1"), webhook({"p", "http://b.example/2"})}) == Ids{"p"});
  Rig twins;
  AlertSink second = unnamed("hook", "t2");
  second.name = "second";
  leave_waiting(twins, {unnamed("hook", "t1"), second}, "second");
  CHECK(takers(twins, {second, unnamed("hook", "t1")}) == Ids{"second"});
}

TEST_CASE("what would reach nobody goes to the receivers that stay") {
  Rig rig;
  leave_waiting(rig, {sink("broken")}, "broken");
  rig.start({sink("broken"), sink("good")});
  CHECK(takers(rig, {sink("good")}) == Ids{"good"});
}

TEST_CASE("history is stored and shown, but not sent and not asked about") {
  Rig rig;
  rig.start({sink("s")});
  rig.store->write({.messages = {message("old", "start")}, .history = true});
  CHECK(takers(rig, {sink("s")}).empty());
  CHECK(rig.store->recent_events(9).size() == 1);
  CHECK(!rig.store->without_opinion());
  rig.write(message("new", "start"));
  CHECK(rig.store->without_opinion()->id == "new-start");
}

TEST_CASE("messages age by the time that passes, and not by the clock's jumps") {
  constexpr double kDay = 86400;
  Rig rig;
  rig.start({});
  rig.write(message("a", "end"));
  rig.wall_offset += 60 * kDay;
  rig.pass(10);
  rig.kill();
  rig.wall_offset += 60 * kDay;
  rig.start({});
  rig.now += 28 * kDay;
  rig.pass(10);
  rig.start({});
  CHECK(stored(rig) == Ids{"a-end"});
  rig.now += 2 * kDay;
  rig.pass(10);
  CHECK(stored(rig).empty());
}

TEST_CASE("a store that is removed under a watcher is written again") {
  Rig rig;
  rig.start({sink("s")});
  rig.store->write({{message("a", "start"), message("a", "update")}, "ridge", "memory"});
  std::filesystem::remove_all(rig.options.store);
  rig.store->tidy();
  CHECK(rig.status().store_damage == 1);
  CHECK_THROWS_AS(Store(rig.options, {}), Error);
  takers(rig, {sink("s")});
  CHECK(rig.taken("s") == Ids{"a-start", "a-update"});
  CHECK(rig.tries[0].message.jpeg == "picture");
  CHECK(rig.store->memories().at("ridge") == "memory");
}

TEST_CASE("a damaged file is set aside, and the starts that waited in it are sent") {
  Rig rig;
  leave_waiting(rig, {sink("up"), sink("down")}, "down");
  rig.spoil_page(0);
  CHECK(takers(rig, {sink("up"), sink("down")}) == Ids{"down"});
  CHECK(rig.tries[0].message.json == message("a", "start").json);
  CHECK(rig.status().store_damage == 1);
  CHECK(rig.status().store_error.empty());
  CHECK(std::filesystem::exists(rig.options.store / "damaged-1.sqlite"));
}

TEST_CASE("a damaged record holds up no other, and what is left of a start is sent") {
  Rig rig;
  rig.start({sink("s")});
  rig.store->write({{message("a", "start"), message("a", "update"), message("a", "end")}});
  rig.kill();
  std::filesystem::remove(rig.options.store / "waiting-starts.json");
  REQUIRE(rig.edit("UPDATE messages SET json = '{' WHERE kind != 'end'"));
  takers(rig, {sink("s")});
  CHECK(rig.taken("s") == Ids{"a-start", "a-end"});
  CHECK(rig.tries[0].message.json.find(R"("damaged":true)") != std::string::npos);
  CHECK(rig.status().store_damage == 2);
  CHECK(stored(rig).size() == 3);
}
