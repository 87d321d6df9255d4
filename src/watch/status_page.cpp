// The page is built as a tree, so that whatever it is given stays text.
#include <fmt/ranges.h>

#include <pugixml.hpp>
#include <sstream>

#include "base/json.hpp"
#include "base/wait.hpp"
#include "watch/health.hpp"
#include "watch/messages.hpp"
#include "watch/status_text.hpp"

namespace firesight {
namespace {

constexpr auto kStyle =
    "body{font:15px system-ui,sans-serif;margin:2em auto;max-width:76em;padding:0 1em}"
    "table{border-collapse:collapse;width:100%}td,th{border-bottom:1px solid #ccc;padding:.3em "
    ".7em;"
    "text-align:left;overflow-wrap:break-word}img{width:320px}.smoke,.fault{background:#b00020;"
    "color:#fff}"
    ".fault{padding:.6em}.suspect{background:#ffe08a}.blind{background:#444;color:#fff}"
    ".clear{background:#dcf2dc}";

pugi::xml_node add(pugi::xml_node parent, const char* tag, const std::string& text = {}) {
  pugi::xml_node node = parent.append_child(tag);
  if (!text.empty()) node.text() = text.c_str();
  return node;
}

pugi::xml_node add_row(pugi::xml_node table, const std::vector<std::string>& cells,
                       const char* tag = "td") {
  const pugi::xml_node row = add(table, "tr");
  for (const std::string& cell : cells) add(row, tag, cell);
  return row;
}

pugi::xml_node add_table(pugi::xml_node body, const char* title,
                         const std::vector<std::string>& header) {
  add(body, "h2", title);
  const pugi::xml_node table = add(body, "table");
  add_row(table, header, "th");
  return table;
}

const std::string& name_of(CameraState state) {
  return camera_state_names().at(static_cast<size_t>(state));
}

std::string remarks_on(const CameraStatus& camera) {
  std::vector<std::string> remarks;
  if (!camera.cause.empty()) remarks.push_back(camera.cause);
  if (camera.condition == CameraState::kNight && camera.state != CameraState::kNight)
    remarks.emplace_back("it is night");
  if (camera.views > 1) remarks.push_back(fmt::format("{} views take turns", camera.views));
  if (camera.turned) remarks.emplace_back("its heading and masks are not for this view");
  return fmt::format("{}", fmt::join(remarks, "; "));
}

void add_cameras(pugi::xml_node body, std::vector<CameraStatus> cameras) {
  std::ranges::stable_sort(cameras, {}, [](const CameraStatus& camera) {
    return camera.open_events > 0                  ? 0
           : camera.state == CameraState::kSuspect ? 1
           : is_blind(camera.state)                ? 2
                                                   : 3;
  });
  const auto table = add_table(body, "Cameras",
                               {"Camera", "State", "Since", "Cause", "Last new frame",
                                "Open events", "Searched", "Dropped", "Masked boxes"});
  for (const CameraStatus& camera : cameras) {
    std::vector<std::string> masks;
    masks.reserve(camera.suppressed.size());
    for (const auto& [name, boxes, last] : camera.suppressed) {
      masks.push_back(
          fmt::format("{}: {}{}", name, boxes, last ? ", last at " + utc_text(*last) : ""));
    }
    const auto row =
        add_row(table, {camera.name, name_of(camera.state), utc_text(camera.since),
                        remarks_on(camera), camera.last_frame ? utc_text(*camera.last_frame) : "",
                        std::to_string(camera.open_events), std::to_string(camera.searched),
                        std::to_string(camera.dropped), fmt::format("{}", fmt::join(masks, "; "))});
    row.first_child().next_sibling().append_attribute("class") =
        is_blind(camera.state) ? "blind" : name_of(camera.state).c_str();
  }
}

void add_events(pugi::xml_node body, const std::vector<StoredEvent>& events) {
  const auto table =
      add_table(body, "Recent events", {"Started", "Alert", "Now", "Second opinion", "Picture"});
  for (const auto& [start, has_picture, ended, opinion] : events) {
    const auto row = add_row(table, {parse_json(start.json).at("time"), start.summary,
                                     ended ? "ended" : "open", opinion, ""});
    if (!has_picture) continue;
    const std::string address = "pictures/" + start.id + ".jpg";
    pugi::xml_node link = add(row.last_child(), "a");
    link.append_attribute("href") = address.c_str();
    pugi::xml_node image = add(link, "img");
    image.append_attribute("src") = address.c_str();
    image.append_attribute("alt") = "the frame that raised the alert";
  }
}

std::string headline(const WatchStatus& status) {
  int64_t events = 0;
  int64_t blind = 0;
  for (const CameraStatus& camera : status.cameras) {
    events += camera.open_events;
    blind += is_blind(camera.state) ? 1 : 0;
  }
  return fmt::format("Open events: {}. Blind cameras: {} of {}.", events, blind,
                     status.cameras.size());
}

}  // namespace

std::string status_page(const WatchStatus& status, const std::vector<StoredEvent>& events) {
  pugi::xml_document page;
  pugi::xml_node html = page.append_child("html");
  html.append_attribute("lang") = "en";
  const pugi::xml_node head = add(html, "head");
  add(head, "title", "firesight: " + headline(status));
  add(head, "style", kStyle);
  const pugi::xml_node body = add(html, "body");
  add(body, "h1", headline(status));
  add(body, "p", "As of " + utc_text(wall_seconds()) + ". This page reloads itself.");
  if (!status.store_error.empty()) {
    add(body, "p",
        fmt::format("The store: {}. Messages held only in memory: {}.", status.store_error,
                    status.unstored))
        .append_attribute("class") = "fault";
  }
  for (const std::string& notice : status.store_notices)
    add(body, "p", "The store: " + notice + '.').append_attribute("class") = "suspect";
  add_events(body, events);
  add_cameras(body, status.cameras);
  const auto table = add_table(
      body, "Deliveries", {"Receiver", "Waiting", "Delivered", "Failed tries", "Last failure"});
  for (const SinkStatus& sink : status.sinks) {
    add_row(table, {sink.name, std::to_string(sink.waiting), std::to_string(sink.delivered),
                    std::to_string(sink.failures), sink.cause});
  }
  std::ostringstream text;
  text << "<!doctype html>";
  page.save(text, "",
            pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  return text.str();
}

}  // namespace firesight
