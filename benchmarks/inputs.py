"""Inputs for the suite, drawn from a seed. Each is made once, in a folder of its own."""

import functools
import json
import shutil
import subprocess

import cv2
import evaluation
import numpy as np
import runtimes
import smoke_peers

import firesight as fs

PHOTO = (704, 576)


def cached(make):
    """Gives `make` a new folder. Its result, or else that folder, serves every later call."""

    @functools.cache
    def once(self, *arguments):
        folder = self.root / "-".join([make.__name__, *map(str, arguments)])
        folder.mkdir()
        return make(self, folder, *arguments) or folder

    return once


class Inputs:
    def __init__(self, root, seed):
        self.root, self.seed, self.random = root, seed, np.random.default_rng(seed)

    def _grainy(self, pixels, size):
        """With a sensor's noise, without which a JPEG is unusually quick to decode."""
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC)
        grain = self.random.integers(0, 13, (size[1], size[0], 1), dtype=np.uint8)
        return cv2.add(pixels, grain.repeat(3, 2))

    def _save(self, path, rgb):
        cv2.imwrite(str(path), rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])

    @functools.cached_property
    def _scenes(self):
        return [fs.render_scene(*PHOTO, seed=self.seed + i, smoke=i % 4 < 3) for i in range(8)]

    @cached
    def picture(self, folder, size):
        self._save(folder / "0.jpg", self._grainy(self._scenes[0][0], size))
        corners = self.random.uniform(0.1, 0.7, (10, 2))
        boxes = np.hstack([corners, corners + 0.2]) * (size * 2)
        boxes.astype(np.float32).tofile(folder / "boxes.bin")

    @cached
    def photos(self, folder, count):
        """Eight scenes over and over, of which two have no smoke. labels.json lies beside them."""
        images, boxes = [], []
        (folder / "labels").mkdir()
        (folder / "empty").mkdir()
        for i in (3, 7):
            self._save(folder / f"empty/empty-{i}.jpg", self._grainy(self._scenes[i][0], PHOTO))
        for i in range(count):
            pixels, (x1, y1, x2, y2) = self._scenes[i % 8]
            if i < 8:
                self._save(folder / f"labels/{i}.jpg", self._grainy(pixels, PHOTO))
            else:
                shutil.copy(folder / f"labels/{i % 8}.jpg", folder / f"labels/{i}.jpg")
            images += [{"id": i, "file_name": f"{i}.jpg", "width": PHOTO[0], "height": PHOTO[1]}]
            box = {"id": i + 1, "image_id": i, "category_id": 1, "bbox": [x1, y1, x2 - x1, y2 - y1]}
            boxes += [box | {"area": (x2 - x1) * (y2 - y1), "iscrowd": 0}] * (x2 > x1)
        content = {
            "images": images,
            "annotations": boxes,
            "categories": [{"id": 1, "name": "smoke"}],
        }
        (folder / "labels.json").write_text(json.dumps(content))

    @cached
    def converted(self, folder, count, kind):
        fs.save_dataset(self.photos(count) / "labels.json", folder / kind, kind)
        return folder / kind

    @cached
    def training(self, folder, count):
        shutil.copytree(self.photos(count), folder, dirs_exist_ok=True)
        fs.save_dataset(self.photos(4) / "labels.json", folder / "val.json")
        model = fs.Model(fs.Architecture(), ["smoke"])
        model.save(folder / "start.safetensors")

    @cached
    def camera(self, folder, size, count=12):
        """A frame a minute, with smoke in the second half."""
        views = [fs.render_scene(*PHOTO, seed=self.seed, smoke=smoke)[0] for smoke in (False, True)]
        for i in range(count):
            name = f"{1700000000 + 60 * i}_{60 * (i - count // 2):+06}.jpg"
            self._save(folder / name, self._grainy(views[2 * i >= count], size))

    @cached
    def flames(self, folder, size):
        """Glowing patches on a landscape, with their mask."""
        cells = self.random.normal(size=(9, 12)).astype(np.float32)
        heat = cv2.resize(cells, PHOTO, interpolation=cv2.INTER_CUBIC)
        mask, pixels = heat > np.quantile(heat, 0.93), self._scenes[3][0].copy()
        glow = cv2.normalize(heat[mask], None, 90, 220, cv2.NORM_MINMAX).reshape(-1, 1)
        pixels[mask] = [240, 0, 0] + glow * [0, 1, 0.3]
        self._save(folder / "0.jpg", self._grainy(pixels, size))
        cv2.imwrite(str(folder / "mask.png"), cv2.resize(mask * np.uint8(255), size))

    @cached
    def flame_model(self, folder):
        marked = self.flames(PHOTO)
        flame = fs.FlameDetector.fit(fs.read_image(marked / "0.jpg"), marked / "mask.png")
        flame.save(folder / "flame.safetensors")
        return folder / "flame.safetensors"

    @cached
    def video(self, folder, size, seconds):
        """H.264 at 25 frames a second, of a view that sways."""
        sway = f"crop=iw-16:ih-16:8+8*sin(t):8,scale={size[0]}:{size[1]},noise=alls=4:allf=t"
        ffmpeg = ["ffmpeg", "-v", "error"]
        still = ["-loop", "1", "-i", self.flames(PHOTO) / "0.jpg", "-t", "1", "-vf", sway]
        encoding = ["-pix_fmt", "yuv420p", "-preset", "veryfast"]
        subprocess.run([*ffmpeg, *still, *encoding, folder / "second.mp4"], check=True)
        again = ["-stream_loop", str(seconds - 1), "-i", folder / "second.mp4", "-c", "copy"]
        subprocess.run([*ffmpeg, *again, folder / "clip.mp4"], check=True)
        return folder / "clip.mp4"

    @cached
    def scored(self, folder, images):
        evaluation.write_files(folder, images, self.seed)

    @cached
    def points(self, folder, count):
        self.random.normal(size=(count, 16)).tofile(folder / "points.bin")
        return folder / "points.bin"

    @cached
    def svdd(self, folder):
        svdd = fs.Svdd.fit(self.random.normal(size=(3000, 16)), 0.1, 1 / 16)
        svdd.save(folder / "svdd.safetensors")
        names = ("support_vectors", "alpha", "gamma", "threshold")
        np.savez(folder / "svdd.npz", **{name: getattr(svdd, name) for name in names})
        return folder / "svdd.safetensors"

    @cached
    def embeddings(self, folder, count):
        labels = np.arange(count, dtype=np.int32) % 5
        rows = self.random.normal(size=(5, 384))[labels] + self.random.normal(0, 3, (count, 384))
        rows.astype(np.float32).tofile(folder / "embeddings.bin")
        labels.tofile(folder / "labels.bin")

    @cached
    def questions(self, folder, images):
        import scene

        pictures = sorted((self.photos(8) / "labels").iterdir())
        return scene.write_questions(folder / "set", pictures, images)

    @cached
    def exported(self, folder, full, paired=False):
        """The bundled model for its peers, at the finest scale at which firesight looks."""
        width = min(full[0], 1536 if paired else 768)
        size = width, round(width * full[1] / full[0])
        frames = sorted(self.camera(full).iterdir())
        samples = [(frame, frames[0]) for frame in frames[3::4]] if paired else frames[::3]
        smoke_peers.export(fs.load_model(), full, size, samples, folder)

    @cached
    def detr(self, folder):
        """COCO's DETR as transformers stores it, and exported for pictures of 4 by 3."""
        import twins

        net = twins.DetrOnBytes(twins.make("detr", folder)[1]).eval()
        runtimes.export(net, [np.zeros((1, 800, 1066, 3), np.uint8)], folder, int8=False)
        return folder / "detr"
