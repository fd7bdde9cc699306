from pathlib import Path
from types import SimpleNamespace


class Engine:
    def __init__(self, **options):
        self.trainer = self

    def fit(self, model, datamodule):
        assert any(Path(datamodule.normal_dir).iterdir())
        self.model = model
        Path("results").mkdir(exist_ok=True)
        self.save_checkpoint("results/model.ckpt")

    def save_checkpoint(self, path):
        Path(path).write_text(str(self.model.size))

    def predict(self, model, data_path):
        """As in anomalib, each path is absolute, and a score is a number only after `.item()`."""
        for path in sorted(Path(data_path).resolve().rglob("*.png")):
            score = SimpleNamespace(item=model.score(path).item)
            yield [SimpleNamespace(image_path=str(path), pred_score=score)]
