"""Reads MasCUDA's files in the current folder and prints what it finds, then writes files as Python's users do."""
import json

import numpy as np
import pandas as pd


def read(name):
    if name.endswith(".npz"):
        with np.load(name, allow_pickle=False) as arrays:
            return pd.DataFrame(dict(arrays))
    return pd.read_json(name, lines=True, precise_float=True) if name.endswith(".jsonl") else pd.read_csv(name)


def plain(value):
    if isinstance(value, str) and value.lstrip("-") not in ("NaN", "Infinity", "Inf"):
        return value
    value = np.nan if value is None else float(value)
    return value if np.isfinite(value) else repr(value)


found = {}
for name in [f"{table}.{kind}" for table in ("ants", "metrics", "path") for kind in ("csv", "jsonl", "npz")]:
    found[name] = {column: [plain(value) for value in values] for column, values in read(name).items()}
found["dtypes"] = {name: array.dtype.str for name, array in np.load("ants.npz").items()}
print(json.dumps(found))

frame = pd.DataFrame({"age": [3, -4, 5], "mass": [0.5, 2.0**-20, -2.0], "fed": [True, False, True],
                      "mood": ["wild", "calm", "wild"], "friend": [2, None, 0], "vel_x": [1, 3, 5], "vel_y": [2, 4, 6]})
frame.to_csv("theirs.csv", index=False)
frame.to_csv("theirs.csv.gz", index=False)
frame.to_json("theirs.jsonl", orient="records", lines=True, double_precision=15)
arrays = {name: np.array(values.tolist()) for name, values in frame.items()}
np.savez("theirs.npz", **arrays)
np.savez_compressed("theirs-odd.npz", age=arrays["age"].astype(">i2"), mass=arrays["mass"].astype("f2"),
                    fed=arrays["fed"], mood=arrays["mood"].astype(">U9"), friend=arrays["friend"].astype(">f4"),
                    vel=np.array([arrays["vel_x"], arrays["vel_y"]]).T)
np.savez("pickled.npz", mood=frame["mood"].to_numpy())
