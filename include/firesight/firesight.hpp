/// The whole library. Link `firesight::firesight`.
#pragma once

#include "firesight/annotation.hpp"
#include "firesight/assignment.hpp"
#include "firesight/dataset.hpp"
#include "firesight/detector.hpp"
#include "firesight/draw.hpp"
#include "firesight/error.hpp"
#include "firesight/evaluation.hpp"
#include "firesight/flame.hpp"
#include "firesight/flame_tensors.hpp"
#include "firesight/image_io.hpp"
#include "firesight/model.hpp"
#include "firesight/pipeline.hpp"
#include "firesight/predict.hpp"
#include "firesight/svdd.hpp"
#include "firesight/train.hpp"
#include "firesight/video.hpp"
