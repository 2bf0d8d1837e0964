"""Print the multiplications and additions that the network makes for a line of JSON Lines, on average."""

import json
import math
import sys
import tempfile
from pathlib import Path

import onnxruntime

import layloom

with tempfile.TemporaryDirectory() as scratch:
    sessions = []

    class Profiled(onnxruntime.InferenceSession):
        def __init__(self, path, options, **rest):
            options.enable_profiling, options.profile_file_prefix = True, f"{scratch}/{len(sessions)}"
            super().__init__(path, options, **rest)
            sessions.append(self)

    onnxruntime.InferenceSession = Profiled
    pages = layloom.load(sys.argv[1]).pages
    for page in pages:
        layloom.fill(page)
    operations = 0
    for session in sessions:
        for event in json.loads(Path(session.end_profiling()).read_text()):
            if "MatMul" in (node := event.get("args", {})).get("op_name", ""):
                (left,), (product,) = (node[f"{end}_type_shape"][0].values() for end in ("input", "output"))
                operations += 2 * math.prod(product) * left[-1]
    print(operations / len(pages))
