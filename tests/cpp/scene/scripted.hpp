/// Question sets whose texts say what made-up models are to reply.
#pragma once

#include <doctest/doctest.h>

#include <fstream>

#include "firesight/base/file.hpp"
#include "firesight/base/language_model.hpp"
#include "firesight/scene/question.hpp"

namespace firesight::scene::test {

/// A picture's encoding is the stem of its name.
inline LanguageModel model_that(const std::string& name,
                                const std::function<Reply(const ChatRequest&)>& reply) {
  return {name, "", 2,
          [](const std::filesystem::path& path) {
            return std::make_shared<const std::string>(path.stem());
          },
          [reply](const ChatRequest& request, const std::stop_token&) { return reply(request); }};
}

/// To the question "[AB!]", voter 0 replies A and voter 1 B. "!" is a request that fails, "~" a
/// reply that is cut off, and "?" one without a choice.
inline LanguageModel voter(size_t place) {
  return model_that("voter " + std::to_string(place), [place](const ChatRequest& request) {
    const char sign = request.text.at(request.text.find('[') + 1 + place);
    if (sign == '!') return Reply{.error = "busy"};
    if (sign == '~') return Reply{.text = "A", .finish_reason = "length"};
    return Reply{.text = sign == '?' ? "No idea." : std::string{sign}, .model = "served"};
  });
}

/// Its right answer is A.
inline Question about(const std::string& picture, const std::string& text,
                      const std::string& scenario = "Forest", const std::string& dimension = {}) {
  return {.image = picture,
          .scenario = scenario,
          .dimension = dimension,
          .text = text,
          .options = {"Fire", "Smoke", "Fog"}};
}

/// Also makes each picture that is missing, with its name for bytes.
inline std::filesystem::path write_set(const std::filesystem::path& file,
                                       const std::vector<Question>& questions) {
  std::ofstream lines(file);
  for (Question question : questions) {
    question.image = file.parent_path() / question.image;
    if (!exists(question.image)) std::ofstream(question.image) << question.image.filename();
    lines << to_jsonl(question, file.parent_path());
  }
  return file;
}

inline std::vector<Question> read_set(const std::filesystem::path& file) {
  std::vector<Question> questions;
  read_questions(file, [&](const Question& question) { questions.push_back(question); });
  return questions;
}

inline doctest::String text_of(const std::filesystem::path& file) {
  return read_file(file, 1 << 20).c_str();
}

}  // namespace firesight::scene::test
