/// Keeps cameras that stall from using up the process's file descriptors.
#pragma once

#include "firesight/watch/camera.hpp"

namespace firesight {

/// Makes a live source read only in one of the process's slots, whose number follows the limit on
/// open files. Cameras whose last read stalled share half of them. In the other half, a read that
/// takes seconds is ended when another camera waits, so one that answers is never kept out for
/// long.
std::shared_ptr<FrameSource> with_read_slots(std::shared_ptr<FrameSource> source);

}  // namespace firesight
