from types import SimpleNamespace

Folder = SimpleNamespace
