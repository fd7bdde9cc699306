"""What the set-up reads from a file of boxes, before a run has checked it."""

import pytest

from killgate.inputs.boxes.recognise import classes_and_scores


@pytest.mark.parametrize("categories", ["null", '["pit"]', '{"1": "pit"}', '[{"id": [1]}]'])
def test_coco_with_odd_categories_gives_boxes_with_no_class(tmp_path, categories):
    path = tmp_path / "labels.json"
    path.write_text(f'{{"categories": {categories}, "annotations": [{{"category_id": 1}}, 7]}}')
    assert list(classes_and_scores("coco", path, "utf-8")) == [("", None)]
