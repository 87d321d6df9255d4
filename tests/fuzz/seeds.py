"""Writes valid inputs for a fuzz target to start from: seeds.py TARGET FOLDER."""

import argparse
import io
import json
import sys
import zipfile
from pathlib import Path


def image_header():
    from PIL import Image

    exif = Image.Exif()
    exif[274] = 6
    yield exif.tobytes()
    for kind in ("JPEG", "PNG", "WEBP", "TIFF", "BMP"):
        for options in ({}, {"exif": exif}, {"lossless": True, "progressive": True}):
            file = io.BytesIO()
            Image.new("RGB", (5, 3), "grey").save(file, kind, **options)
            yield file.getvalue()


def tensor_file():
    import numpy as np
    from safetensors.numpy import save

    about = {"version": 1, "gamma": 2.0, "threshold": 0.5, "num_samples": 2}
    svdd = {"support_vectors": np.eye(2), "alpha": np.full(2, 0.5)}
    yield save(svdd, {"firesight.svdd": json.dumps(about)})
    yield save({"a": np.ones((2, 3), "f2"), "b": np.ones((0, 4), "i1"), "c": np.ones((), "f4")})


def label_lines():
    yield "0 0.5 0.5 0.25 0.125\r\n# note\n\n3 0.1 0.1 0.9 0.1 +0.5 9e-1\n"
    yield "filename,class,xmin,ymin,xmax,ymax,width,height\na.jpg,smoke,1,2,30,40,64,48\nb.jpg,,,,,"
    yield '\ufeffTitle\n\nImage;X;Y;W;H;Scene\n"a;""b"".jpg";1,5;2;3;4;"two\nlines"\n'
    yield "path\tleft\ttop\tright\tbottom\timage_width\timage_height\na\\b\t1\t2\t3\t4\t9\t9"


def names():
    yield from ("cam/1465065600_+00060.jpg", "2016-06-04T20-40-00Z.png", "a_20160604_204000.jpg")
    yield from ("a_FR-12.jpg", "a_frame12_jpg.rf." + "0f" * 16 + ".jpg", "a_mp4-3.jpg")
    yield from ("http://u:p@h:80/a?token=1&b=0123456789abc#c", "rtsp://h/user=a_password=b;p=1")


def choice():
    yield from ("B", "(C) Both", "The answer is clearly **B**.", "\\boxed{\\text{A}}", "答案是B。")
    yield "<think>A?</think> I think A or B. No, wait, that is wrong: option C is correct."
    yield "A. Fire: not visible\nB. Smoke - seems right\nSo I go with both fire and smoke are seen"
    yield "Not sure; it isn't one, maybe 1.5 km\0(a) One\0b) 1.5 km\0The two\0Neither"


def documents():
    box = {"image_id": 1, "category_id": 1, "bbox": [1, 2.5, "3", 4]}
    image = {"id": 1, "file_name": "a.jpg", "width": 9, "height": 9, "scene": "s", "more": [{}]}
    label = {**box, "id": 0, "area": 12, "iscrowd": False}
    coco = {"images": [image], "categories": [{"id": 1, "name": "smoke"}], "annotations": [label]}
    yield "c" + json.dumps(coco)
    yield "p" + json.dumps([{**box, "score": 0.5}, {**box, "image_id": "b", "score": 1}])
    yield (
        "v<annotation><filename>a.jpg</filename><size><width>9</width><height>9</height></size>"
        "<object><name>smoke</name><difficult>1</difficult><bndbox><xmin>1</xmin><ymin>2</ymin>"
        "<xmax>3</xmax><ymax>4</ymax></bndbox></object></annotation>"
    )
    yield "ypath: .\ntrain: [a, data.yaml]\nval: b\nnames:\n  0: smoke\n  1: fire\n"
    yield (
        'tlisten = "localhost:1"\ntile = 640\n[[camera]]\nname = "a"\n'
        'source = "rtsp://u:p@h/${PWD}"\n'
        "heading = 1\nfield_of_view = 60.5\n[[camera.mask]]\nbox = [0, 0, 1, 0.5]\n"
        '[[webhook]]\nurl = "http://h"\npicture = true\n'
        '[second_opinion]\nurl = "http://h"\nmodel = "m"'
    )
    question = {"id": 7, "image": "a.jpg", "question": "What?", "answer": "B", "version": 1}
    for options in (["A. Fire", "B. Smoke", "C. A and B"], {"A": 1, "B": "None of the above"}):
        yield "q" + json.dumps({**question, "options": options}) + "\r\n"
    frame = {"width": 9, "height": 9, "sight": "day", "moved": False, "boxes": [[1, 2, 3, 4, 1, 0]]}
    frames = [{**frame, "time": time} for time in (0, 60, 400)]
    recording = {"name": "a", "threshold": 0.5, "ignition": 30, "errors": [], "frames": frames}
    yield "r" + json.dumps({"version": 1, "recordings": [recording]})


def torch_file():
    import torch

    state = torch.nn.Linear(2, 2).state_dict(keep_vars=True) | {"b": torch.ones(2).bfloat16()}
    for zipped in (False, True):
        file = io.BytesIO()
        saved = {"model": state, "args": argparse.Namespace(num_queries=3)}
        torch.save(saved, file, _use_new_zipfile_serialization=zipped)
        yield file.getvalue()
    yield b"Z" + zipfile.ZipFile(file).read("archive/data.pkl")


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(globals()[sys.argv[1]]()):
        (folder / f"seed-{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
