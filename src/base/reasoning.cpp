#include "base/reasoning.hpp"

#include <array>

#include "base/text.hpp"

namespace firesight {
namespace {

/// All in lower case.
struct Marks {
  std::string_view opening, closing;
};

constexpr auto kThinking = std::to_array<Marks>({
    {"<think>", "</think>"},
    {"<thinking>", "</thinking>"},
    {"<thought>", "</thought>"},
    {"<reason>", "</reason>"},
    {"<reasoning>", "</reasoning>"},
    {"<seed:think>", "</seed:think>"},
    {"<mm:think>", "</mm:think>"},
    {"[think]", "[/think]"},
    {"◁think▷", "◁/think▷"},
    {"<|start_thinking|>", "<|end_thinking|>"},
    {"<|begin_of_thought|>", "<|end_of_thought|>"},
    {"<|inner_prefix|>", "<|inner_suffix|>"},
    {"<|channel|>analysis", "<|channel|>final"},
    {"<|channel>thought", "<channel|>"},
    {"<unused94>", "<unused95>"},
});

/// These are ordinary words too, so they count only as a pair that starts the reply.
constexpr auto kWordedThinking = std::to_array<Marks>({
    {"analysis", "assistantfinal"},
    {"here is my thought process:", "here is my response:"},
    {"here's my thought process:", "here's my response:"},
    {"here are my reasoning steps:", "[begin final response]"},
});

constexpr auto kWrappers = std::to_array<std::string_view>(
    {"<|message|>", "<|return|>", "<|end|>", "<|start_response|>", "<|end_response|>",
     "<|start_text|>", "<|end_text|>", "<|begin_of_solution|>", "<|end_of_solution|>", "<response>",
     "</response>", "[end final response]"});

std::string_view after_worded_thinking(std::string_view text) {
  const std::string lowered = lower(text);
  for (const auto& [opening, closing] : kWordedThinking) {
    const size_t end = lowered.rfind(closing);
    if (end != std::string::npos && trim(lowered).starts_with(opening))
      return text.substr(end + closing.size());
  }
  return text;
}

}  // namespace

std::string without_reasoning(std::string_view text) {
  text = after_worded_thinking(text);
  const std::string lowered = lower(text);
  std::string answer, earlier;
  bool thinking = false;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = std::string_view(lowered).substr(at);
    const auto here = [&](std::string_view mark) { return rest.starts_with(mark); };
    if (const auto* opened = std::ranges::find_if(kThinking, here, &Marks::opening);
        opened != kThinking.end()) {
      if (!thinking && !trim(answer).empty()) earlier = answer;
      thinking = true;
      at += opened->opening.size();
    } else if (const auto* closed = std::ranges::find_if(kThinking, here, &Marks::closing);
               closed != kThinking.end()) {
      // Many chat templates open the thinking in the prompt, so all that came before was thought.
      if (!thinking) earlier.clear();
      thinking = false;
      answer.clear();
      at += closed->closing.size();
    } else if (const auto* wrapper = std::ranges::find_if(kWrappers, here);
               wrapper != kWrappers.end()) {
      at += wrapper->size();
    } else {
      answer += text[at++];
    }
  }
  if (thinking) return {};
  return std::string(trim(trim(answer).empty() ? earlier : answer));
}

std::string answer_of(const Reply& reply) {
  const bool finished = !reply.truncated() && reply.finish_reason != "content_filter";
  return without_reasoning(finished && trim(reply.text).empty() ? reply.reasoning : reply.text);
}

}  // namespace firesight
