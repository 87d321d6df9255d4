#include "firesight/base/folder.hpp"

#include <doctest/doctest.h>

#include <fstream>

#include "firesight/base/error.hpp"
#include "scratch.hpp"

using namespace firesight;
namespace fs = std::filesystem;

namespace {

using Names = std::vector<std::string>;

struct Tree : Scratch {
  explicit Tree(const Names& names) {
    for (const std::string& name : names) add(name, 100);
  }

  void add(const std::string& name, size_t bytes) const {
    fs::create_directories((path / name).parent_path());
    std::ofstream(path / name) << std::string(bytes, 'x');
  }

  [[nodiscard]] Names listed(const std::string& folder = "") const {
    Names names;
    for (const fs::path& file : list_files(path / folder))
      names.push_back(file.lexically_relative(path));
    return names;
  }
};

}  // namespace

TEST_CASE("files are listed at any depth, in the order of their paths") {
  const Names names{"a/b/c.jpg", "a/z.txt", "a-1.jpg", "a.jpg", "b/a.jpg", "c.jpg"};
  CHECK(Tree(names).listed() == names);
}

TEST_CASE("what servers and desktops leave beside pictures is not listed") {
  const Tree tree({"a.jpg",
                   "clip.mp4",
                   "._a.jpg",
                   ".a.jpg.Xy12",
                   ".AppleDouble/a.jpg",
                   "@eaDir/a.jpg/SYNOPHOTO_THUMB_M.jpg",
                   "__MACOSX/a.jpg",
                   "$RECYCLE.BIN/b.jpg",
                   "$Recycle.Bin/b.jpg",
                   "#recycle/b.jpg",
                   "System Volume Information/b.jpg",
                   "Thumbs/9f.jpg",
                   "_thumbnails/2024/9f.jpg",
                   "thumb/a.png",
                   "a_thumb.jpg",
                   "a-Thumbnail.png",
                   "a.jpg.thumb.jpg",
                   "tn_a.jpg",
                   "clip.THM",
                   "clip_thumb.jpg"});
  tree.add("a-150x150.jpg", 10);
  tree.add("small/a.jpg", 10);
  fs::create_symlink("a.jpg", tree.path / "latest.jpg");
  CHECK(tree.listed() == Names{"a.jpg", "clip.mp4"});
  const FolderListing listing = walk_folder(tree.path);
  CHECK(listing.thumbnails.size() == 11);
  CHECK(listing.skipped == 3);
}

TEST_CASE("pictures that are only named like thumbnails are listed") {
  const Names names{"fire.jpg",       "fire_1920x1080.jpg", "fire_small.jpg",
                    "latest.jpg",     "only/thumbs/a.jpg",  "small/fire.jpg",
                    "thumb/0001.jpg", "thumb_butte/a.jpg",  "toms_thumb.jpg"};
  const Tree tree(names);
  CHECK(tree.listed() == names);
  tree.add("thumbs/a.jpg", 1);
  tree.add(".hidden/a.jpg", 1);
  CHECK(tree.listed("thumbs") == Names{"thumbs/a.jpg"});
  CHECK(tree.listed(".hidden") == Names{".hidden/a.jpg"});
}

TEST_CASE("a folder is entered once, under its own name, however it is linked") {
  const Tree tree({"top/9/a.jpg", "disk/b.jpg", "beside.jpg"});
  for (int from = 0; from < 14; ++from) {
    const fs::path folder = tree.path / "top" / std::to_string(from);
    fs::create_directories(folder);
    for (int to = 0; to < 14; ++to)
      fs::create_symlink("../" + std::to_string(to), folder / std::to_string(to));
    fs::create_symlink("../../disk", folder / "disk");
    fs::create_symlink("../..", folder / "up");
  }
  CHECK(tree.listed("top") == Names{"top/0/disk/b.jpg", "top/9/a.jpg"});
  CHECK(walk_folder(tree.path / "top", {.without = tree.path / "disk"}).files.size() == 1);
}

TEST_CASE("a missing folder is an error, unless it was deleted during the walk") {
  const Tree tree({"a/1.jpg", "b/2.jpg"});
  CHECK_THROWS_WITH_AS(static_cast<void>(tree.listed("c")),
                       doctest::Contains("c: cannot read: No such"), Error);
  CHECK_THROWS_WITH_AS(static_cast<void>(tree.listed("a/1.jpg")),
                       doctest::Contains("Not a directory"), Error);
  const auto remove = [&](const Progress& progress) {
    if (progress.done > 0) fs::remove_all(tree.path / "a");
  };
  const FolderListing listing = walk_folder(tree.path, {.progress = remove});
  CHECK(listing.unreadable.empty());
  CHECK(listing.files == std::vector{tree.path / "b/2.jpg"});
}

TEST_CASE("a video's name is told by its extension, in either case") {
  for (const char* name : {"a.mp4", "b/c.MOV", "d.h264"}) CHECK(has_video_name(name));
  for (const char* name : {"a.mp4.txt", "mp4", "a.jpg", ""}) CHECK_FALSE(has_video_name(name));
}

TEST_CASE("an empty folder lists nothing") { CHECK(Tree(Names{}).listed().empty()); }
