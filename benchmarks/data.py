"""Synthetic inputs for the benchmarks. Each is written once, under benchmarks/data."""

import json
import multiprocessing
import random
import shutil
from pathlib import Path

import duckdb
from PIL import Image

HOME = Path(__file__).parent / "data"
ROLES = ("labels", "predictions")
PATH_ID = "printf('line%d/2026-12-%02d/cam%d/part_%09d.png', i % 4, 1 + i % 28, i % 3, i)"
# Steps that share no factor with a power of ten, so each visits every row in an order of its own.
STRIDES = {"labels": 48_271_003, "predictions": 69_621_007, "baseline": 40_692_011}


def cached(name, write):
    folder = HOME / name
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        # In a child, since a process that is timed starts its peak memory from this one's.
        child = multiprocessing.get_context("fork").Process(target=write, args=[folder])
        child.start()
        child.join()
        if child.exitcode:
            raise SystemExit(f"{folder} could not be written")
        (folder / "complete").touch()
    return folder


def _uniform(salt):
    return f"(hash(i * 31 + {salt}) % 1000000007) / 1000000007"


def query(role, rows, *, ids=PATH_ID, defects=4, wrong=0.02, decimals=6, columns=""):
    """7% of the parts are defective, and a model gives the wrong verdict on `wrong` of all."""
    salt = list(STRIDES).index(role)
    parts = f"""
        SELECT i, {ids} AS id, 'defect_' || hash(i * 31 + 3) % {defects} AS kind,
            {_uniform(0)} < 0.07 AS bad, bad <> ({_uniform(salt)} < {wrong}) AS rejected
        FROM (SELECT n * {STRIDES[role]} % {rows} AS i FROM range({rows}) AS t (n))"""
    if role == "labels":
        own = "if(bad, kind, 'OK') AS label, 'L' || i % 8 AS line"
    else:
        score = f"round((rejected::INT + {_uniform(4 + salt)}) / 2, {decimals})"
        own = f"if(rejected, kind, 'OK') AS prediction, {score} AS score"
    return f"SELECT id, {own}{columns} FROM ({parts})"


def run(rows, name="", roles=ROLES, label_columns="", **shape):
    def write(folder):
        for role in roles:
            extra = {"columns": label_columns} if role == "labels" and label_columns else {}
            duckdb.sql(query(role, rows, **shape | extra)).write_csv(str(folder / f"{role}.csv"))

    return cached(f"{name or 'run'}_{rows}", write)


def converted(rows, name, convert):
    """The plain run, with each file passed through `convert(source, target folder, role)`."""

    plain = run(rows)

    def write(folder):
        for role in ROLES:
            convert(plain / f"{role}.csv", folder, role)

    return cached(f"{name}_{rows}", write)


def to_parquet(source, folder, role):
    duckdb.read_csv(str(source)).write_parquet(str(folder / f"{role}.parquet"))


def to_json(extension):
    def convert(source, folder, role):
        options = f"FORMAT json, ARRAY {extension == 'json'}"
        duckdb.sql(f"COPY (FROM '{source}') TO '{folder / role}.{extension}' ({options})")

    return convert


def to_gbk(source, folder, role):
    text = source.read_text().replace("defect_", "划伤").replace("\n", "\r\n")
    (folder / source.name).write_bytes(text.encode("gbk"))


def with_last_row(row):
    def convert(source, folder, role):
        (folder / source.name).write_text(source.read_text() + (row if role == "labels" else ""))

    return convert


def to_excel(source, folder, role):
    import openpyxl

    table, book = duckdb.read_csv(str(source)), openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [table.columns, *table.fetchall()]:
        sheet.append(row)
    book.save(folder / f"{role}.xlsx")


def to_audit(source, folder, role):
    """Labels for all the rejects and 2% of the passed parts, and the line in the model's file."""
    both = f"'{source.with_name('labels.csv')}' JOIN '{source.with_name('predictions.csv')}' USING (id)"
    columns = {"labels": "id, label", "predictions": "id, prediction, score, line"}[role]
    kept = "prediction <> 'OK' OR hash(score) % 50 = 0" if role == "labels" else "TRUE"
    duckdb.sql(f"SELECT {columns} FROM {both} WHERE {kept}").write_csv(str(folder / source.name))


def to_retests(time_format, one_in):
    """Gives each prediction a time, and one part in `one_in` a second test an hour later."""

    def convert(source, folder, role):
        if role == "labels":
            shutil.copy(source, folder)
            return
        at = "TIMESTAMP '2026-12-01' + to_seconds(hash(id) % 2000000 + 3600 * test)"
        tests = f"""
            SELECT id, prediction, score, strftime({at}, '{time_format}') AS time
            FROM '{source}', range(2) AS t (test) WHERE test = 0 OR hash(id) % {one_in} = 0
            ORDER BY hash(id, test)"""
        duckdb.sql(tests).write_csv(str(folder / source.name))

    return convert


def to_mes(source, folder, role):
    shutil.copy(source, folder)
    machines = f"SELECT id, 'M' || hash(id) % 8 AS machine FROM '{source}' ORDER BY hash(id)"
    duckdb.sql(machines).write_csv(str(folder / "mes.csv"))


def to_shards(source, folder, role):
    header, *rows = source.read_text().splitlines(keepends=True)
    (folder / role).mkdir()
    for number in range(1000):
        (folder / role / f"{number:04}.csv").write_text("".join([header, *rows[number::1000]]))


def gallery():
    """10,000 links to one 12-megapixel JPEG, half of them misjudged."""

    def write(folder):
        Image.effect_noise((1000, 750), 40).resize((4000, 3000)).convert("RGB").save(
            folder / "one.jpg"
        )
        (folder / "images").mkdir()
        for number in range(10_000):
            (folder / f"images/{number}.jpg").hardlink_to(folder / "one.jpg")
        for role in ROLES:
            table = query(role, 10_000, ids="i || '.jpg'", wrong=0.5)
            duckdb.sql(table).write_csv(str(folder / f"{role}.csv"))

    return cached("gallery", write)


def coco(images, labelled, predicted):
    """`labelled` and `predicted` are boxes on each image; most labelled ones are found."""

    def write(folder):
        rng, truths, found = random.Random(0), [], []

        def box(image):
            bbox = [round(rng.uniform(*span), 2) for span in [(0, 4000)] * 2 + [(20, 120)] * 2]
            return {"image_id": image, "category_id": rng.randint(1, 5), "bbox": bbox}

        for image in range(1, images + 1):
            own = [box(image) for _ in range(labelled)]
            truths += own
            near = [
                b | {"bbox": [round(s + rng.uniform(-6, 6), 2) for s in b["bbox"]]} for b in own
            ]
            near += [box(image) for _ in range(predicted - labelled)]
            found += [b | {"score": round(rng.random(), 5)} for b in near]
        content = {
            "images": [
                {"id": n, "file_name": f"{n}.jpg", "width": 4200, "height": 4200}
                for n in range(1, images + 1)
            ],
            "categories": [{"id": n, "name": f"defect_{n}"} for n in range(1, 6)],
            "annotations": [
                b | {"id": n, "iscrowd": 0, "area": 1} for n, b in enumerate(truths, 1)
            ],
        }
        (folder / "labels.json").write_text(json.dumps(content))
        (folder / "predictions.json").write_text(json.dumps(found))

    return cached(f"coco_{images}_{predicted}", write)


def yolo(source):
    """The boxes of `coco`, as a text file for each image."""

    def write(folder):
        truth = json.loads((source / "labels.json").read_text())
        found = json.loads((source / "predictions.json").read_text())
        (folder / "images.txt").write_text("".join(f"{i['file_name']}\n" for i in truth["images"]))
        for role, boxes in {"labels": truth["annotations"], "predictions": found}.items():
            (folder / role).mkdir()
            for box in boxes:
                x, y, width, height = (side / 4200 for side in box["bbox"])
                shares = " ".join(f"{n:g}" for n in (x + width / 2, y + height / 2, width, height))
                with (folder / role / f"{box['image_id']}.txt").open("a") as file:
                    file.write(f"{box['category_id']} {shares} {box.get('score', '')}\n")

    return cached(f"{source.name}_yolo", write)
