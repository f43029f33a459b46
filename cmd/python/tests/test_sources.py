"""Arrays that Python reads and writes."""

import json
import subprocess
import sys
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import troupe

VALUES = np.random.default_rng(0).integers(0, 1000, (5, 40, 50)).astype("u2")


class Recorder:
    def __init__(self, values, chunks):
        self.values, self.shape, self.dtype, self.chunks = values, values.shape, values.dtype, chunks
        self.regions, self.is_busy = [], False

    def __getitem__(self, region):
        assert not self.is_busy
        self.is_busy = True
        time.sleep(0.001)
        self.is_busy = False
        self.regions.append(region)
        return self.values[region]

    def __setitem__(self, region, block):
        self[region][...] = block

    def is_read_by_chunks(self):
        return all(part.start % chunk == 0 for region in self.regions for part, chunk in zip(region, self.chunks, strict=True))


def test_a_source_is_read_late_and_by_its_chunks():
    source = Recorder(VALUES.astype(">u2"), (2, 16, 16))
    x = troupe.from_array(source, lock=True)
    total, corner = (x + 1).sum(0), x[3, 20:23, 20:23]
    assert not source.regions
    assert_array_equal(corner, VALUES[3, 20:23, 20:23])
    assert source.regions == [np.s_[2:4, 16:23, 16:23]]
    assert_array_equal(total, (VALUES + 1).sum(0))
    assert source.is_read_by_chunks()


def test_a_source_s_exception_reaches_the_caller():
    with pytest.raises(ZeroDivisionError, match="on tile"):
        troupe.from_array(VALUES, getitem=lambda x, region: 1 / 0).compute()


def test_a_memory_map_stays_lazy(tmp_path):
    mapped = np.memmap(tmp_path / "raw", "u2", "w+", shape=VALUES.shape)
    x = troupe.from_array(mapped)
    mapped[:] = VALUES
    assert_array_equal(x, VALUES)


def test_no_two_writes_share_a_chunk():
    target = Recorder(np.zeros((9, 60, 50), "u2"), (2, 16, 50))
    troupe.store(troupe.from_array(VALUES, 7), target, regions=np.s_[3:8, 5:45])
    assert_array_equal(target.values, np.pad(VALUES, ((3, 1), (5, 15), (0, 0))))
    written = [(i, j) for a, b, _ in target.regions for i in range(a.start // 2, -(-a.stop // 2)) for j in range(b.start // 16, -(-b.stop // 16))]
    assert len(written) == len(set(written))


@pytest.mark.parametrize("options", [{}, {"compress": True}, {"compress": True, "chunks": (1, 16, 32)}])
@pytest.mark.parametrize(("name", "library"), [("a.nc", "netCDF4"), ("a.h5", "h5py"), ("a.tif", "tifffile"), ("a.ome.tif", "tifffile")])
def test_files_come_back(tmp_path, name, library, options):
    pytest.importorskip(library)
    troupe.save(tmp_path / name, VALUES, dims="ZYX", **options)
    x = troupe.load(tmp_path / name)
    assert_array_equal(x[1:4, 10:35, 30:], VALUES[1:4, 10:35, 30:], strict=True)
    troupe.save(tmp_path / name, x + 1)
    assert_array_equal(troupe.load(tmp_path / name), VALUES + 1)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(("name", "library"), [("a.nc", "netCDF4"), ("a.h5", "h5py")])
def test_keys_packing_and_failed_saves(tmp_path, name, library):
    pytest.importorskip(library)
    path, packing = tmp_path / name, {"scale_factor": 0.5, "add_offset": 3.0, "_FillValue": VALUES[0, 0, 0]}
    troupe.save(path, VALUES, key="packed", attrs=packing)
    path.chmod(0o640)
    troupe.save(path, VALUES[0], key="group/plain")
    with pytest.raises(ZeroDivisionError):
        troupe.save(path, troupe.map_blocks(lambda b: 1 / 0, VALUES, dtype="u2"), key="other")
    assert [each.name for each in tmp_path.iterdir()] == [name]
    assert path.stat().st_mode & 0o777 == 0o640 or sys.platform == "win32"
    assert_allclose(troupe.load(path, "packed"), np.where(VALUES[0, 0, 0] == VALUES, np.nan, VALUES / 2 + 3))
    assert_array_equal(troupe.load(path, "packed", raw=True), VALUES)
    assert_array_equal(troupe.load(path, "group/plain"), VALUES[0])
    with pytest.raises(ValueError, match="2 arrays"):
        troupe.load(path)


@pytest.mark.parametrize(
    "layout",
    [{"rowsperstrip": 7}, {"planarconfig": "separate", "photometric": "rgb"}, {"photometric": "rgb", "tile": (16, 16)}, {"byteorder": ">"}],
)
def test_tiff_layouts(tmp_path, layout):
    tifffile = pytest.importorskip("tifffile")
    values = np.moveaxis(VALUES[:3], 0, -1) if "tile" in layout else VALUES[:3]
    tifffile.imwrite(tmp_path / "a.tif", values, compression="zlib", **{"photometric": "minisblack"} | layout)
    assert_array_equal(troupe.load(tmp_path / "a.tif"), values)


def test_a_geotiff_keeps_its_place(tmp_path):
    tifffile = pytest.importorskip("tifffile")
    tags = [(33550, "d", 3, (30.0, 30.0, 0.0)), (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0)), (34735, "H", 8, (1, 1, 0, 1, 3072, 0, 1, 32633))]
    tifffile.imwrite(tmp_path / "in.tif", VALUES[0], extratags=tags)
    troupe.save(tmp_path / "out.tif", troupe.load(tmp_path / "in.tif") / 2, like=tmp_path / "in.tif")
    with tifffile.TiffFile(tmp_path / "in.tif") as before, tifffile.TiffFile(tmp_path / "out.tif") as after:
        assert after.geotiff_metadata == before.geotiff_metadata is not None


def test_a_missing_library_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(ImportError, match=r"troupe-array\[hdf5\]"):
        troupe.load("a.h5")


RESUMED = """
import json, sys
import numpy as np, troupe
import helper
troupe.configure(checkpoint="state", stats="stats.json")
mapped = np.memmap("raw", "f8", "r")
weights = np.full(1, float(sys.argv[1]))
x = troupe.from_array(mapped, 1000)
pure = x.map_blocks(lambda b: helper.step(b) * weights).sum()
impure = x.map_blocks(lambda b: b * np.loadtxt("factor")).sum()
weights += 100
print(float(pure), float(impure) if len(sys.argv) > 2 else 0.0)
"""


def test_a_checkpoint_reuses_only_what_is_known_to_be_the_same(tmp_path):
    pytest.importorskip("cloudpickle")

    def run(*args):
        done = subprocess.run([sys.executable, "-B", "job.py", *args], cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return *map(float, done.stdout.split()), json.loads((tmp_path / "stats.json").read_text())["tiles_computed"] > 0

    (tmp_path / "job.py").write_text(RESUMED)
    (tmp_path / "helper.py").write_text("def step(b):\n    return b + 1\n")
    (tmp_path / "factor").write_text("2")
    mapped = np.memmap(tmp_path / "raw", "f8", "w+", shape=4000)
    mapped[:] = 1
    assert run("1", "both") == (8000, 8000, True)
    assert run("1") == (8000, 0, False)
    (tmp_path / "factor").write_text("3")
    assert run("2", "both") == (16000, 12000, True)
    (tmp_path / "helper.py").write_text("def step(b):\n    return b + 2\n")
    assert run("2") == (24000, 0, True)
    mapped[-1] = 2
    assert run("2") == (24002, 0, True)


def test_a_large_map_that_is_read_is_troupe_s(tmp_path):
    path, values = tmp_path / "raw", np.arange(1 << 20, dtype="f8").reshape(1024, 1024)
    values.tofile(path)
    mapped = troupe.numpy.memmap(path, "f8", "r", shape=values.shape)
    doubled = mapped * 2
    assert type(doubled) is troupe.Array
    assert isinstance(mapped, troupe.numpy.memmap)
    assert type(mapped[5]) is np.memmap
    written = troupe.numpy.memmap(path, "f8", "r+", shape=values.shape)
    written[:] = 1
    assert doubled.sum() == 2 * values.sum()
    assert mapped.sum() == values.size
    assert type(troupe.numpy.memmap(path, "f8", "r")) is np.memmap
