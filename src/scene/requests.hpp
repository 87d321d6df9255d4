/// Keeps a model busy with jobs about pictures.
#pragma once

#include <vector>

#include "firesight/base/language_model.hpp"
#include "firesight/base/progress.hpp"

namespace firesight::scene {

/// The jobs about one picture.
struct Batch {
  std::filesystem::path image;  ///< Empty if none of them needs it.
  std::vector<int64_t> jobs;
};

/// A batch's picture, encoded once for all its jobs.
struct Attachment {
  std::shared_ptr<const std::string> image;
  std::string error;
};

struct JobEnd {
  std::string error;
  bool failed_before = false;  ///< Then another failure says nothing about the server.
};

struct Workload {
  int64_t batches = 0;
  std::function<Batch(int64_t)> plan;
  std::function<JobEnd(int64_t job, const Attachment&, const std::stop_token&)> work;
  Progress start;  ///< With the jobs that earlier runs did.
};

/// `plan` and `work` run on many threads. The next pictures are encoded while requests are in
/// flight. Throws Error once nothing but failures come, about ten pictures or more.
void run_workload(const LanguageModel& model, const Workload& workload,
                  const ProgressCallback& progress);

/// Asks with the picture. One that could not be read gives a failed reply.
Reply ask_about(const LanguageModel& model, ChatRequest request, const Attachment& attachment,
                const std::stop_token& stop);

}  // namespace firesight::scene
