#include "nn/train/sample_source.hpp"

#include "firesight/detect/change.hpp"

namespace firesight {
namespace {

/// A share of 0 draws nothing, so that an option that is off leaves the other draws as they are.
bool happens(double share, Random& random) { return share > 0 && random.chance(share); }

}  // namespace

SampleSource::SampleSource(const std::vector<Dataset>& sets, const TrainOptions& options,
                           const ImageLoader& load_image, std::vector<FalseAlarm> false_alarms)
    : sets_(sets),
      augment_(options.augment),
      load_image_(load_image),
      earlier_(sets),
      false_alarms_(std::move(false_alarms)) {
  const std::vector<double>& weights = options.dataset_weights;
  double total = 0;
  for (size_t i = 0; i < sets.size(); ++i) {
    if (!sets[i].images.empty()) {
      total += weights.empty() ? static_cast<double>(sets[i].num_images()) : weights.at(i);
    }
    cumulative_weights_.push_back(total);
    for (const LabelledImage& image : sets[i].images) {
      if (image.annotations.empty()) empty_images_.push_back({&sets[i], &image});
      if (image.annotations.empty() || augment_.transplants == 0) continue;
      const std::span frames = earlier_.before(image);
      const auto clear = std::find_if(frames.rbegin(), frames.rend(), [](const ImageInSet& frame) {
        return frame.image->annotations.empty();
      });
      if (clear != frames.rend()) real_plumes_.emplace_back(ImageInSet{&sets[i], &image}, *clear);
    }
  }
}

ImageInSet SampleSource::draw(Random& random, bool with_reference) const {
  constexpr double kKeepPhoto = 0.15;
  for (;;) {
    const double point = random.uniform(0, cumulative_weights_.back());
    const auto set = std::ranges::upper_bound(cumulative_weights_, point);
    const Dataset& data = sets_.at(set - cumulative_weights_.begin());
    const LabelledImage& image = random.pick(data.images);
    if (!with_reference || !earlier_.before(image).empty() || random.chance(kKeepPhoto))
      return {&data, &image};
  }
}

Image SampleSource::load(ImageInSet source) const {
  return load_labelled_image(*source.data, *source.image, load_image_);
}

Image SampleSource::reference_frame(const SourceFrame& frame, ImageInSet source,
                                    Random& random) const {
  constexpr size_t kRecent = 12;
  std::span frames = earlier_.before(*source.image);
  if (frames.empty()) {
    Box moving = frame.objects.empty() ? Box{} : frame.objects.front().box;
    for (const Detection& object : frame.objects) moving = hull(moving, object.box);
    return drifted(frame.image, moving, random);
  }
  if (random.chance(0.7)) frames = frames.last(std::min(kRecent, frames.size()));
  return load(frames[random.below(frames.size())]);
}

std::optional<Box> SampleSource::transplant(Canvas& canvas, Random& random) const {
  const auto& [burning, clear] = random.pick(real_plumes_);
  const Box box = random.pick(burning.image->annotations).box.corners();
  const Image frame = load(burning);
  const Image before = load(clear);
  return add_plume(canvas, random, RealPlume{frame, before, box});
}

SourceFrame SampleSource::plain(ImageInSet source) const {
  SourceFrame frame{load(source), {}, {}, source.image->file_name};
  for (const Annotation& label : source.image->annotations) {
    frame.objects.push_back(
        {intersection(label.box.corners(), frame.image.size().bounds()), 1, label.label});
  }
  return frame;
}

SourceFrame SampleSource::next(bool with_reference, Random& random) const {
  if (false_alarms_.empty() || !happens(augment_.mining, random))
    return painted(draw(random, with_reference), with_reference, random);
  const FalseAlarm& alarm = random.pick(false_alarms_);
  SourceFrame frame = painted(alarm.source, with_reference, random);
  frame.decoy = alarm.box;
  return frame;
}

SourceFrame SampleSource::painted(ImageInSet source, bool with_reference, Random& random) const {
  SourceFrame frame = plain(source);
  const bool paints = augment_.weather + augment_.plumes + augment_.transplants > 0;
  Canvas canvas{paints ? Image(frame.image.view()) : frame.image};  // a loader may share its pixels
  if (with_reference) canvas.reference = Image(reference_frame(frame, source, random).view());
  if (with_reference && canvas.reference->size() != canvas.frame.size()) canvas.reference.reset();

  if (happens(augment_.weather, random)) change_light(canvas, random);
  if (frame.objects.empty()) {
    if (happens(augment_.weather, random)) add_weather(canvas, random);
    // A fixed camera's frame has ground for a fire to start on, which a photograph may lack.
    const auto keep = [&](const std::optional<Box>& box) {
      if (box && box->area() > 0) frame.objects.push_back({*box, 1, 0});
    };
    if (paints && !earlier_.before(*source.image).empty()) {
      if (happens(augment_.plumes, random)) keep(add_plume(canvas, random));
      if (!real_plumes_.empty() && happens(augment_.transplants, random))
        keep(transplant(canvas, random));
    }
  }
  frame.image = canvas.frame;
  if (canvas.reference) frame.change = change_between(canvas.frame, *canvas.reference);
  return frame;
}

}  // namespace firesight
