/// What a model is asked to write about a picture, and how much of its reply is valid.
#pragma once

#include "firesight/scene/generate.hpp"

namespace firesight::scene {

struct Annotation {
  std::string caption;  ///< Empty where the reply is of no use.
  std::vector<std::string> key_indicators;
  std::vector<Question> questions;  ///< With their text, dimension, options and answer.
  std::string problem;              ///< The first thing that was wrong.
};

/// Its answer is "Yes".
Question relevance_question(const std::string& scenario);

ChatRequest annotation_request(const std::string& scenario, const GenerateOptions& options);

/// Keeps whatever is whole and valid, also of JSON that breaks off.
Annotation read_annotation(std::string_view reply, const GenerateOptions& options);

}  // namespace firesight::scene
