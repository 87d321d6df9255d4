// Trains on Nemo's configuration "dda", and prints the figures on a validation set.
#include <firesight/firesight.hpp>
#include <iomanip>
#include <iostream>

namespace fs = firesight;

int main(int argc, char** argv) try {
  if (argc != 7) {
    std::cerr << "usage: train_density TRAIN NEGATIVES VAL WEIGHTS EPOCHS OUT\n"
                 "WEIGHTS is the model.safetensors of "
              << fs::default_weights({}) << ", or none.\n";
    return 2;
  }
  fs::TrainOptions options;
  options.configuration = "dda";
  options.negatives = fs::load_dataset(argv[2]);
  options.backbone_weights = argv[4];
  options.epochs = std::stod(argv[5]);
  // These make it a quick trial. Leave them out for a model that is to be used.
  options.augment.crop_sizes = {96};
  options.batch_size = 2;
  options.validations = options.threads = 1;
  const fs::TestSet val(fs::load_dataset(argv[3]), {.configuration = options.configuration});

  const fs::TrainResult run =
      fs::train({fs::load_dataset(argv[1])}, {}, argv[6], fs::read_image, options);
  const auto detector = fs::load_detector(run.best, {.threads = options.threads});
  const fs::Report report = val.report(*detector, fs::read_image);

  std::cout << std::setprecision(9) << "loss " << run.best_validation.loss << "\nthreshold "
            << detector->info().threshold << '\n';
  for (const auto& [name, figure] : report.metrics)
    std::cout << name << ' ' << figure.value << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
