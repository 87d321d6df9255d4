"""What label tools and spreadsheets write."""

import json

import numpy as np
import pytest
from PIL import Image, ImageDraw
from test_formats import BOX, VOC, boxes_of, picture

import firesight as fs


def coco(folder, size=(200, 100), **fields):
    box = {"image_id": 1, "category_id": 1, "bbox": [80, 25, 40, 50]} | fields
    image = {"id": 1, "file_name": "a.jpg", "width": size[0], "height": size[1]}
    content = {"images": [image], "annotations": [box], "categories": [{"id": 1, "name": "smoke"}]}
    (folder / "labels.json").write_text(json.dumps(content))
    return folder / "labels.json"


@pytest.mark.parametrize("degrees", [30, 90, 315])
def test_a_rotated_box_becomes_its_hull_once(tmp_path, degrees):
    drawn = Image.new("L", (2000, 1000))
    ImageDraw.Draw(drawn).rectangle([800, 250, 1199, 749], 255)
    expected = np.array(drawn.rotate(-degrees).getbbox()) / 10
    labels = coco(tmp_path, segmentation=[], attributes={"occluded": False, "rotation": degrees})
    fs.save_dataset(labels, tmp_path / "copy.json")
    turn = f"<attribute><name>rotation</name><value>{degrees}</value></attribute>"
    (tmp_path / "voc").mkdir()
    xml = VOC.replace("</object>", f"<attributes>{turn}</attributes></object>")
    (tmp_path / "voc/a.xml").write_text(xml)
    for source in (labels, tmp_path / "copy.json", tmp_path / "voc"):
        assert fs.load_dataset(source).boxes(0)[0][0] == pytest.approx(expected, abs=0.2)


def test_cvats_masks_count_and_real_crowds_are_counted(tmp_path):
    mask = {"iscrowd": 1, "segmentation": {"counts": [5, 5], "size": [100, 200]}}
    perfect = [{"image_id": 1, "category_id": 1, "bbox": [80, 25, 40, 50], "score": 1}]
    painted = coco(tmp_path, **mask, attributes={"occluded": False})
    assert fs.evaluate(painted, perfect).stats[1] == pytest.approx(1)
    crowd = fs.load_dataset(coco(tmp_path, **mask))
    assert fs.evaluate(crowd, perfect).stats[1] == -1
    assert crowd.notes == {"crowd regions, neither trained on nor scored": 1}


def test_conversion_does_not_hide_a_size_that_is_turned(tmp_path):
    exif = Image.Exif()
    exif[274] = 8
    picture(tmp_path / "a.jpg", exif=exif)
    with pytest.raises(fs.Error, match=r"a\.jpg: upright, it is 100 x 200"):
        fs.save_dataset(coco(tmp_path), tmp_path / "yolo", "yolo")
    noted = {"pictures whose upright size is not that of their labels": 1}
    assert fs.save_dataset(coco(tmp_path), tmp_path / "voc", "voc") == noted
    assert fs.save_dataset(coco(tmp_path, (200, 400)), tmp_path / "half", "yolo") == noted
    assert boxes_of(fs.load_dataset(tmp_path / "half")) == {"a": [("smoke", 40, 12.5, 60, 37.5)]}


@pytest.mark.parametrize(
    ("points", "shape"),
    [
        ("0.45 0.3 0.55 0.7", [2, 2]),
        ("0.45 0.3 1 0 0 0", [2, 3]),
        ("0.45 0.3 2 0.5 0.5 1", None),
        ("0.45 0.3 1", None),
    ],
)
def test_keypoints_after_a_box_are_no_outline(tmp_path, points, shape):
    picture(tmp_path / "val/a.jpg")
    (tmp_path / "val/a.txt").write_text(f"0 0.5 0.5 0.2 0.5 {points}")
    (tmp_path / "classes.txt").write_text("smoke")
    if shape:
        with pytest.raises(fs.Error, match="may be outlines, or boxes with keypoints"):
            fs.load_dataset(tmp_path)
        (tmp_path / "data.yaml").write_text(f"val: val\nnames: [smoke]\nkpt_shape: {shape}")
    assert boxes_of(fs.load_dataset(tmp_path)) == BOX


@pytest.mark.parametrize("prefix", ["", "./", "data/", "/home/them/set/", "D:\\set\\"])
def test_lists_of_pictures_under_any_key_and_from_any_root(tmp_path, prefix):
    keys = ["Test", "north", "Validation", "Train"]
    for key in keys:
        picture(tmp_path / f"images/{key}/a.jpg")
        (tmp_path / "labels" / key).mkdir(parents=True)
        (tmp_path / f"labels/{key}/a.txt").write_text("0 0.5 0.5 0.2 0.5")
        (tmp_path / f"{key}.txt").write_text(f"{prefix}images/{key}/a.jpg\n")
    lists = "".join(f"{key}: {key}.txt\n" for key in keys)
    (tmp_path / "data.yaml").write_text(f"{lists}names: [smoke]\npath: .\nroboflow: {{v: 1}}\n")
    data = fs.load_dataset(tmp_path)
    assert (data.splits, data.box_counts) == (["train", "val", "north", "test"], [1] * 4)
    assert data.subset("val").file_names == ["images/Validation/a.jpg"]


@pytest.mark.parametrize(
    ("header", "row", "size"),
    [
        ("file,width,height,Category Name,x,y,w,h", "200,100,fire,80,25,40,50", (200, 100)),
        ("name,w,h,tag,x,y,box_width,box_height", "200,100,fire,80,25,40,50", (200, 100)),
        ("path,name,x1,y1,x2,y2,width,height", "fire,80,25,120,75,40,50", (None, None)),
    ],
)
def test_a_tables_columns(tmp_path, header, row, size):
    (tmp_path / "b.csv").write_text(f"{header}\na.jpg,{row}\n")
    data = fs.load_dataset(tmp_path / "b.csv")
    assert (boxes_of(data), data.notes) == ({"a": [("fire", 80, 25, 120, 75)]}, {})
    fs.save_dataset(data, tmp_path / "b.json")
    (image,) = json.loads((tmp_path / "b.json").read_text())["images"]
    assert (image.get("width"), image.get("height")) == size


def test_a_tables_doubtful_columns_are_named(tmp_path):
    def load(more, cells):
        (tmp_path / "b.csv").write_text(f"file,x,y,w,h,{more}\na.jpg,80,25,40,50,{cells}\n")
        return fs.load_dataset(tmp_path / "b.csv")

    assert load("Klasse", "fire").notes == {'boxes whose column "Klasse" is not read': 1}
    assert boxes_of(load("rotation", 0)) == BOX
    with pytest.raises(fs.Error, match="line 2: the box is turned"):
        load("rotation", 30)
    with pytest.raises(fs.Error, match="line 2: the box is larger than its picture"):
        load("width,height", "4,5")


def test_ids_that_may_be_numeric_names_are_refused(tmp_path):
    for name in (1, 10, 2):
        picture(tmp_path / f"{name}.jpg")
        (tmp_path / f"{name}.txt").write_text(f"0 0.5 0.5 {name / 10} 0.5")
    rows = [
        {"image_id": n, "category_id": 0, "bbox": [100 - 10 * n, 25, 20 * n, 50], "score": 1}
        for n in (1, 2, 10)
    ]
    with pytest.raises(fs.Error, match=r"2 may mean 2\.jpg or 10\.jpg"):
        fs.evaluate(tmp_path, rows)
    named = [row | {"file_name": f"{row['image_id']}.jpg"} for row in rows]
    assert fs.evaluate(tmp_path, named).stats[0] == pytest.approx(1)


def test_a_class_without_predictions_is_named_everywhere(tmp_path, cli):
    (tmp_path / "none.json").write_text("[]")
    with pytest.warns(UserWarning, match='boxes of "smoke" that score 0'):
        fs.evaluate(coco(tmp_path), [])
    shown = cli("eval", "labels.json", "none.json", "--json", "o.json", "--html", "o.html").out
    for text in (shown, (tmp_path / "o.json").read_text(), (tmp_path / "o.html").read_text()):
        assert "nothing of that class was predicted" in text


def test_a_sheets_summary_rows_are_no_fires(tmp_path):
    def load(rows, encoding="utf-8"):
        (tmp_path / "t.csv").write_bytes(f"video,minutes\nMean Creek,2\n{rows}".encode(encoding))
        return [fire.name for fire in fs.time_to_detection(tmp_path / "t.csv").fires]

    assert load("Lake,ND\nAVERAGE:,2\nStd. dev.,#DIV/0!\nTotal (n=2),2") == ["Mean Creek", "Lake"]
    with pytest.raises(fs.Error, match="line 3: it names no fire"):
        load(",2")
    with pytest.raises(fs.Error, match=r"line 3: .*save the file as UTF-8"):
        load("Peña,4", "cp1252")
