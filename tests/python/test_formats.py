"""Labels in each format, as people have them."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

import firesight as fs

ODD = '=cmd|<b>"é"&'


def boxes_of(data):
    """By the file's stem: each box's class and corners."""
    return {
        name.rpartition("/")[2].rpartition(".")[0]: sorted(
            (data.class_names[label], *np.round(xyxy, 4).tolist()) for xyxy, label in data.boxes(i)
        )
        for i, name in enumerate(data.file_names)
    }


def picture(path, size=(200, 100), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size).save(path, **options)


@pytest.fixture
def coco(tmp_path):
    content = {"info": {"by": ["us"]}, "licenses": [], "images": [], "annotations": []}
    content["categories"] = [{"id": -4, "name": ODD, "colour": "red"}, {"id": 2**40, "name": "no"}]
    for i, name in enumerate(["a.jpg", "sub/b.PNG", "empty.webp"]):
        picture(tmp_path / name)
        image = {"id": f"id {i}", "file_name": name, "width": 200, "height": 100}
        content["images"].append(image | {"scene": "hill", "taken": {"at": None}})
    for i, bbox in enumerate([[10.25, 20, 30, 40.125], [-0.5, 0, 20, 100.5], [1, 1, 1, 1]]):
        owner = {"id": i + 1, "image_id": f"id {i // 2}", "category_id": [-4, 2**40][i % 2]}
        content["annotations"].append(owner | {"bbox": bbox, "area": 5, "iscrowd": 0, 'k"ey': [[]]})
    content["annotations"][1]["bbox"][3] = 100
    (tmp_path / "labels.json").write_text(json.dumps(content, indent=1))
    return tmp_path / "labels.json"


def test_coco_keeps_every_field(coco, tmp_path):
    fs.save_dataset(coco, tmp_path / "copy.json")
    assert json.loads((tmp_path / "copy.json").read_text()) == json.loads(coco.read_text())
    fs.save_dataset(coco, tmp_path / "elsewhere/copy.json")
    assert all(path.exists() for path in fs.load_dataset(tmp_path / "elsewhere/copy.json").paths)


@pytest.mark.parametrize("pictures", [True, False])
def test_every_format_and_back_keeps_every_box(coco, tmp_path, cli, pictures):
    if not pictures:
        (tmp_path / "a.jpg").unlink()
    source, expected = coco, fs.load_dataset(coco)
    for kind in ("yolo", "voc", "coco"):
        result = cli("data", "convert", source, kind, "--to", kind)
        assert "3 images, 3 boxes" in result.out
        assert ("images not found" in result.out) != pictures
        source = tmp_path / kind
        assert boxes_of(fs.load_dataset(source)) == boxes_of(expected)
    back = COCO(source / "annotations.json")
    assert back.cats[-4] == {"id": -4, "name": ODD, "colour": "red"}
    assert (back.imgs["id 1"]["scene"], back.imgs["id 1"]["taken"]) == ("hill", {"at": None})


def test_nothing_is_overwritten(coco, tmp_path, cli):
    before = coco.read_bytes()
    for out in (coco, tmp_path, tmp_path / "sub", tmp_path / "a.jpg"):
        result = cli("data", "convert", coco, out)
        assert (result.status, "would be overwritten" in result.err) == (2, True)
    assert cli("data", "check", coco, "--json", coco).status == 2
    assert cli("eval", coco, "--html", coco).status == 2
    assert coco.read_bytes() == before


def test_names_cannot_lead_out_of_the_new_folder_or_collide(tmp_path):
    names = ["../x.jpg", "one/x.jpg", "two/X.png", "classes.jpg"]
    for name in names:
        picture(tmp_path / "in" / name)
    content = {"images": [{"id": i, "file_name": name} for i, name in enumerate(names)]}
    content["categories"] = [{"id": 1, "name": "smoke"}]
    content["annotations"] = [
        {"image_id": i, "category_id": 1, "bbox": [i, 1, 2, 2]} for i in range(4)
    ]
    (tmp_path / "in/l.json").write_text(json.dumps(content))
    assert fs.save_dataset(tmp_path / "in/l.json", tmp_path / "out", "yolo") == {
        "images renamed": 3
    }
    assert sorted(rows[0][1] for rows in boxes_of(fs.load_dataset(tmp_path / "out")).values()) == [
        0,
        1,
        2,
        3,
    ]


BOX = {"a": [("smoke", 80, 25, 120, 75)]}


@pytest.mark.parametrize(
    "text",
    [
        "0 0.5 0.5 0.2 0.5",
        "\ufeff0 0.5 0.5 0.2 0.5\r\n\r\n",
        "\n  0.0\t.5  5e-1 0.2 0.5 \r",
        "0 0.4 0.25 0.6 0.3 0.5 0.75\n",
    ],
)
def test_yolo_as_people_save_it(tmp_path, text):
    exif = Image.Exif()
    exif[274] = 6
    picture(tmp_path / "Images/val/a.JPG", (100, 200), exif=exif)
    (tmp_path / "Labels/val").mkdir(parents=True)
    (tmp_path / "Labels/val/a.TXT").write_bytes(text.encode())
    (tmp_path / "classes.txt").write_bytes(b"smoke\r\n")
    assert boxes_of(fs.load_dataset(tmp_path)) == BOX
    yaml = "\ufeffpath: C:\\else\\where\r\nval: Images\\val\r\nnames:\r\n  0: smoke\r\n"
    (tmp_path / "DATA.YML").write_bytes(yaml.encode())
    assert boxes_of(fs.load_dataset(tmp_path / "DATA.YML")) == BOX


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0 1.2 0.5 0.1 0.1", "1.2 is not from 0 to 1"),
        ("0;0.5;0.5;0.1;0.1", "is not a number"),
        ("0 0,5 0,5 0,1 0,1", "is not a number"),
        ("0 0.5 0.5 0.1 0.1 0.9", "it has 6 numbers"),
        ("0 nan 0.5 0.1 0.1", "is not a number"),
        ("3 0.5 0.5 0.1 0.1", "class 3 has no name"),
    ],
)
def test_a_bad_yolo_line_is_named(tmp_path, line, cause):
    picture(tmp_path / "a.jpg")
    (tmp_path / "a.txt").write_text(f"0 0.5 0.5 1.01 0.1\n\n{line}\n")
    (tmp_path / "classes.txt").write_text("smoke")
    with pytest.raises(fs.Error, match=rf"a\.txt: line 3: .*{cause}"):
        fs.load_dataset(tmp_path)


def test_what_is_left_out_or_assumed_is_counted(tmp_path):
    for name in "ab":
        picture(tmp_path / f"{name}.jpg")
    assert fs.load_dataset(tmp_path).notes == {"pictures without a label file, taken as empty": 2}
    (tmp_path / "gone.txt").write_text("0 0.5 0.5 0.2 0.5")
    with pytest.raises(fs.Error, match="none of its 1 label files has a picture"):
        fs.load_dataset(tmp_path)
    shutil.copy(tmp_path / "gone.txt", tmp_path / "a.txt")
    assert fs.load_dataset(tmp_path).notes["label files without a picture, left out"] == 1


def test_text_files_are_labels_only_where_they_have_a_picture(tmp_path, coco):
    (tmp_path / "notes.txt").write_text("taken in May")
    assert fs.load_dataset(tmp_path).num_boxes == 3
    for name in ("test", "license_plate"):
        picture(tmp_path / f"yolo/{name}.jpg")
        (tmp_path / f"yolo/{name}.txt").write_text("0 0.5 0.5 0.2 0.5")
    (tmp_path / "yolo/README.txt").write_text("ours")
    data = fs.load_dataset(tmp_path / "yolo")
    assert (data.num_boxes, data.notes) == (2, {})


VOC = """<annotation><filename>old name.jpg</filename><size><width>200</width><height>100</height>
</size><object><name> smoke </name><part><bndbox><xmin>1</xmin></bndbox></part>
<bndbox><xmin>80</xmin><ymin>25.0</ymin><xmax> 120 </xmax><ymax>75</ymax></bndbox></object>
</annotation>"""


def test_voc_as_people_save_it(tmp_path):
    picture(tmp_path / "JPEGImages/a.JPEG")
    path = tmp_path / "a.XML"
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        path.write_bytes(VOC.replace("\n", "\r\n").encode(encoding))
        assert boxes_of(fs.load_dataset(tmp_path)) == BOX
    for text, cause in [
        (VOC.replace(" 120 ", "40"), "line 2: the corners"),
        (VOC.replace("25.0", "25,0"), "line 2: <ymin> must hold a number"),
        (VOC[:-9], "line 4"),
        ("<a>" * 300_000, "line 1"),
    ]:
        path.write_text(text)
        with pytest.raises(fs.Error, match=rf"a\.XML: {cause}"):
            fs.load_dataset(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,200,100,smoke,80,25,120,75",
        '\ufeffBoxes, "by us\r\n\r\nMinX;MinY;MaxX;MaxY;File Name\r\n'
        '80,0;25;120;75;"day\\a.jpg"\r\n;;;;\r\n',
        "image\tx\ty\tw\th\tlabel\ra.jpg\t80\t25\t40\t50\tsmoke\r",
    ],
)
def test_csv_as_people_save_it(tmp_path, text):
    (tmp_path / "boxes.CSV").write_bytes(text.encode())
    assert boxes_of(fs.load_dataset(tmp_path / "boxes.CSV")) == BOX


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.jpg;500;533;231;255", "line 3: .*are the last two a size"),
        ("a.jpg;1,234;1;2000;2", 'line 3: xmin must be a plain number, not "1,234"'),
        ("```", "line 3: it has neither a box nor a picture's name"),
        ("a.jpg;1;2;3", "line 3: ymax must be"),
        ("a.jpg;1;2;3;4;5", "line 3: it has 6 cells"),
        ("a.jpg;0.1;0.1;0.5;0.5", "its boxes are shares"),
        ("a.jpg;-1e308;1;1e308;2", "line 3: .*fits no picture"),
        pytest.param(";" * 20_000, "line 3: it has more than 16384 cells", id="wide"),
        ('"a.jpg;1;2;3;4', "a quote is never closed"),
    ],
)
def test_a_bad_csv_row_is_named(tmp_path, row, cause):
    (tmp_path / "b.csv").write_text(f"filename;xmin;ymin;xmax;ymax\nempty.jpg;;;;\n{row}\n")
    with pytest.raises(fs.Error, match=rf"b\.csv: {cause}"):
        fs.load_dataset(tmp_path / "b.csv")


def test_deep_and_huge_files_are_refused(tmp_path):
    (tmp_path / "data.yaml").write_text("names: " + "[" * 100_000)
    with pytest.raises(fs.Error, match=r"data\.yaml: line"):
        fs.load_dataset(tmp_path / "data.yaml")
    for name in ("big.json", "big.csv", "big.yaml"):
        with (tmp_path / name).open("wb") as file:
            file.truncate(2 << 30)
        with pytest.raises(fs.Error, match="too large"):
            fs.load_dataset(tmp_path / name)


def test_real_exports(data):
    formats = data / "smoke/formats"
    voc, yolo = (
        fs.load_dataset(formats / "voc"),
        fs.load_dataset(formats / "yolo-roboflow/data.yaml"),
    )
    assert (yolo.splits, yolo.subset("train").num_images) == (["train", "test"], 3)
    theirs = {name.partition("_")[0]: rows for name, rows in boxes_of(yolo).items()}
    for name, [(label, *corners)] in boxes_of(voc).items():  # Roboflow counted VOC's pixels from 1
        assert theirs[name] == [(label, *(np.array(corners) - 1))]
    assert all(path.exists() for path in voc.paths + yolo.paths)
    assert fs.load_dataset(formats / "yolo-pyronear").box_counts == [0, 1]
    table = next((formats / "csv").iterdir())
    rows = sum(line.strip().endswith(".jpg") for line in table.read_text().splitlines())
    assert fs.load_dataset(table).num_boxes == rows
    chess = formats / "coco-roboflow/test/_annotations.coco.json"
    assert fs.load_dataset(formats / "coco-roboflow").num_boxes == len(COCO(chess).anns)


HEADER = "filename,class,xmin,ymin,xmax,ymax\n"


def test_text_in_another_encoding_is_refused_and_not_garbled(tmp_path):
    picture(tmp_path / "yolo/a.jpg")
    for name, text, source in [
        ("a.csv", HEADER + "día.jpg,smoke,1,2,3,4", "a.csv"),
        ("b.csv", HEADER + "a.jpg,fumée,1,2,3,4", "b.csv"),
        ("voc/a.xml", VOC.replace("smoke", "fumée"), "voc"),
        ("yolo/classes.txt", "smoke\nfumée", "yolo"),
        ("data.yaml", "train: yolo\nnames: [fumée]", "data.yaml"),
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode("cp1252"))
        with pytest.raises(fs.Error, match=rf"{name}: line 2: .*save the file as UTF-8"):
            fs.load_dataset(tmp_path / source)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("\n  0: ''", "needs a name"),
        ("\n  0: ~", "needs a name"),
        ("\n  {0: a, 0: b}", "same number"),
    ],
)
def test_a_yaml_class_that_is_blank_or_given_twice(tmp_path, names, cause):
    (tmp_path / "data.yaml").write_text(f"names:{names}\n")
    with pytest.raises(fs.Error, match=rf"data\.yaml: line 2: .*{cause}"):
        fs.load_dataset(tmp_path / "data.yaml")


def test_case_and_no_break_spaces_make_no_new_class(tmp_path):
    names = ["thin smoke", "Thin\u00a0Smoke", "thin smoke\u00a0"]
    (tmp_path / "b.csv").write_text(HEADER + "".join(f"a.jpg,{name},1,2,3,4\n" for name in names))
    assert fs.load_dataset(tmp_path / "b.csv").class_names == ["thin smoke"]


@pytest.mark.parametrize(
    ("usual", "rare", "misspelt"),
    [
        *[("smoke", rare, True) for rare in ("smkoe", "smok", "Smokee", "snoke", "smoke.")],
        *[("smoke", rare, False) for rare in ("smoke2", "flame", "smoker's")],
        ("fog", "log", False),
    ],
)
def test_a_misspelt_class_is_a_problem(tmp_path, cli, usual, rare, misspelt):
    def check(count):
        rows = [f"{i}.jpg,{name},1,2,3,4\n" for i, name in enumerate([usual] * 10 + [rare] * count)]
        (tmp_path / "b.csv").write_text(HEADER + "".join(rows))
        result = cli("data", "check", "b.csv", "--labels-only")
        assert (f'misspelling of "{usual}"' in result.out) == (result.status == 1)
        return result.status == 1

    assert check(1) == misspelt
    assert not check(2)
