"""Records in text.json what NumPy's loadtxt, genfromtxt and savetxt do. Run it in this folder."""

import io
import json
import warnings
from pathlib import Path

import numpy as np

TEXTS = [
    "1 2 3\n4 5 6\n", "# h\n\n1,2 # c\r\n3, 4e1\n", "7\n", "1\n2\n", "1,2,\n3,4,\n", "1,2\n3\n", "", "a,b\n1,-inf\n,nan\n",
    '"1","2"\n', "1.5\t300\n-1\t1_0\n", "True,0\nfalse,2\n",
]
OPTIONS = [
    ({}, {}),
    ({"delimiter": ","}, {"Delimiter": ","}),
    ({"delimiter": ",", "skiprows": 1, "ndmin": 2}, {"Delimiter": ",", "SkipRows": 1, "MinDims": 2}),
    ({"delimiter": ",", "usecols": [-1, 0], "max_rows": 1}, {"Delimiter": ",", "Columns": [-1, 0], "MaxRows": 1}),
    ({"dtype": "uint8", "ndmin": 1}, {"MinDims": 1}),
    ({"dtype": "bool", "delimiter": ","}, {"Delimiter": ","}),
]
STRICT = [({"delimiter": ",", "quotechar": '"'}, {"Delimiter": ",", "Quote": '"'})]
LENIENT = [({"delimiter": ",", "skip_footer": 1, "filling_values": 9}, {"Delimiter": ",", "SkipFooter": 1, "Fill": [9]})]
FORMATS = ["%.18e", "%s", "%d", "%+09.2f", "%-8g|", "%#.3G", "% 5.3i", "%#x", "<%s;%e>", "%d %d %d"]
ARRAYS = [("float64", [0.1, -1e16, 1.5e-5, 0]), ("float32", [0.1, 1e6, -2.5, 123456.7]), ("float16", [0.1, 1000, -2, 6e-8]),
          ("int16", [0, -255, 7, 32767]), ("bool", [0, 1, 1, 0])]


def load(text: str, lenient: bool, ours: dict[str, object], theirs: dict[str, object]) -> dict[str, object]:
    if lenient:
        theirs = {{"skiprows": "skip_header"}.get(k, k): v for k, v in theirs.items()}
    case = {"Text": text, "Options": ours | {"Lenient": lenient}, "DType": theirs.get("dtype", "float64")}
    try:
        x = (np.genfromtxt if lenient else np.loadtxt)(io.StringIO(text, newline=None), **theirs)
    except (ValueError, OverflowError) as error:
        return case | {"Error": type(error).__name__}
    return case | {"Shape": x.shape, "Hex": x.tobytes().hex()}


def save(dtype: str, values: list[float], fmt: str) -> dict[str, object]:
    out, case = io.StringIO(), {"DType": dtype, "Values": values, "Format": fmt}
    try:
        np.savetxt(out, np.array(values, dtype).reshape(2, 2), fmt=fmt, header="a\nb")
    except (ValueError, TypeError) as error:
        return case | {"Error": type(error).__name__}
    return case | {"Text": out.getvalue()}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    loads = [load(text, lenient, ours, theirs) for text in TEXTS for lenient in (False, True)
             for theirs, ours in OPTIONS + (LENIENT if lenient else STRICT)]
    saves = [save(dtype, values, fmt) for dtype, values in ARRAYS for fmt in FORMATS]
    lines = [",\n".join(map(json.dumps, cases)) for cases in (loads, saves)]
    Path("text.json").write_text(f'{{"Loads": [\n{lines[0]}\n], "Saves": [\n{lines[1]}\n]}}\n')
