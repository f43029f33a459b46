"""xarray on troupe gives what it gives on NumPy, and reads nothing until it is asked to."""

import numpy as np
import pytest

import troupe

xr = pytest.importorskip("xarray")
HOW = {"chunked_array_type": "troupe"}


def fields(calendar="standard"):
    time = xr.date_range("2001-01-01", periods=75, freq="5D", calendar=calendar, use_cftime=calendar != "standard")
    values = np.random.default_rng(0).normal(280, 5, (75, 6, 8))
    values[:, 0, 0] = values[::7, 2] = np.nan
    return xr.DataArray(values, {"time": time, "lat": np.linspace(-50, 50, 6), "lon": np.arange(8.0)}, name="t")


def points(values):
    return xr.DataArray(values, dims="point")


OPERATIONS = {
    "select": lambda t: t.sel(lat=slice(0, None), lon=[3, 1]).isel(time=slice(None, None, -2)),
    "points": lambda t: t.isel(lat=points([0, 3, 5]), lon=points([7, 1, 1])),
    "arithmetic": lambda t: np.sqrt(t.where(t > 275, 1) * t.lat**2) - t.mean(),
    "reductions": lambda t: t.std("time") + t.sum("time", min_count=70) + t.median("time") + t.count("time") + t.fillna(0).argmax("time"),
    "scans": lambda t: t.cumsum("time").diff("lon").shift(lat=1).roll(lon=2),
    "groupby": lambda t: t.groupby("time.month") - t.groupby("time.month").mean(),
    "groupby-quantile": lambda t: t.groupby("time.season").quantile(0.3),
    "groupby-first": lambda t: t.groupby("time.month").first(),
    "bins": lambda t: t.groupby_bins("lat", [-60, 0, 20, 25, 60]).max(),
    "resample": lambda t: t.resample(time="MS").max(),
    "rolling": lambda t: t.rolling(time=5, center=True, min_periods=2).mean() + t.rolling(lon=3).std(),
    "coarsen": lambda t: t.coarsen(lat=2, lon=3, boundary="pad").mean(),
    "weighted": lambda t: t.weighted(np.cos(np.deg2rad(t.lat))).mean(("lat", "lon")),
    "quantile": lambda t: t.quantile([0.1, 0.9], "time"),
    "interp": lambda t: t.interp(lat=[-3.0, 12.5]).interp(lon=points([0.5, 6.2]), lat=points([0.0, 1.0])),
    "polyfit": lambda t: t.fillna(0).polyfit("lon", 2, skipna=False).polyfit_coefficients,
    "idxmax": lambda t: t.mean(("lat", "lon")).idxmax("time").dt.month,
    "own-weights": lambda t: t.weighted(t.fillna(0)).mean("time"),
    "polyfit-gaps": lambda t: t.polyfit("time", 1).polyfit_coefficients,
    "correlation": lambda t: xr.corr(t, t.mean(("lat", "lon")), "time"),
    "own": lambda t: xr.apply_ufunc(np.ptp, t, input_core_dims=[["time"]], kwargs={"axis": -1}, dask="parallelized"),
    "concat": lambda t: xr.concat([t, xr.zeros_like(t), t.T], "run").stack(cell=("lat", "lon")),
    "reindex": lambda t: t.reindex(lon=[2.0, 2.5, 0.0]),
}


class Counted:
    def __init__(self, values):
        self.values, self.shape, self.dtype, self.reads = values, values.shape, values.dtype, 0

    def __getitem__(self, region):
        self.reads += 1
        return self.values[region]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "calendar"), [*((name, "standard") for name in OPERATIONS), ("groupby", "360_day"), ("resample", "noleap"), ("polyfit-gaps", "noleap")]
)
def test_lazy_and_right(name, calendar):
    plain = fields(calendar)
    source = Counted(plain.values)
    result = OPERATIONS[name](plain.copy(data=troupe.from_array(source, (20, 4, 8))))
    assert isinstance(result.data, troupe.Array)
    assert source.reads == 0
    with xr.set_options(use_flox=False):
        xr.testing.assert_allclose(result.compute(), OPERATIONS[name](plain))


def test_filling_gaps():
    t = xr.DataArray([np.nan, 1, np.nan, np.nan, 4], dims="x").chunk(2, **HOW)
    np.testing.assert_array_equal(t.ffill("x", limit=1), [np.nan, 1, 1, np.nan, 4])
    np.testing.assert_array_equal(t.bfill("x"), [1, 1, 4, 4, 4])


def test_chunks_and_persist():
    t = fields().chunk(time=20, **HOW)
    assert (t - t.mean("time")).chunksizes == {"time": (20, 20, 20, 15), "lat": (6,), "lon": (8,)}
    assert t.chunk(time=-1, lat=4, **HOW).chunks == ((75,), (4, 2), (8,))
    kept = (t + 1).persist()
    assert isinstance(kept.data, troupe.Array)
    xr.testing.assert_equal(kept.compute(), fields() + 1)


PACKED = {"t": {"dtype": "i2", "scale_factor": 0.01, "add_offset": 280.0, "_FillValue": -32767}}


@pytest.mark.parametrize(("calendar", "form", "encoding"), [
    ("standard", "NETCDF4", {"t": PACKED["t"] | {"zlib": True}}),
    ("standard", "NETCDF3_64BIT", PACKED | {"bound": {"units": "days since 2001-01-01", "dtype": "i4"}}),
    ("noleap", "NETCDF4", PACKED),
])
def test_netcdf(tmp_path, calendar, form, encoding):
    pytest.importorskip("netCDF4")
    data = fields(calendar).to_dataset().assign(name=("lat", list("abcdef")), bound=lambda d: ("time", d.time.values))
    for year, part in data.chunk(time=20, **HOW).groupby("time.year"):
        part.to_netcdf(tmp_path / f"{year}.nc", format=form, engine="netcdf4", encoding=encoding)
    with xr.open_mfdataset(str(tmp_path / "*.nc"), chunks={}, data_vars="minimal", compat="equals", **HOW) as opened:
        assert isinstance(opened.t.data, troupe.Array)
        xr.testing.assert_allclose(opened.compute(), data, atol=0.006)
        with xr.open_dataset(tmp_path / "2001.nc") as first:
            xr.testing.assert_identical(opened.t.sel(time="2001").compute(), first.t)


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_zarr(tmp_path, monkeypatch, zarr_format):
    zarr = pytest.importorskip("zarr")
    path, data, options = tmp_path / "a.zarr", fields().to_dataset(), {"consolidated": False, "zarr_format": zarr_format}
    data.isel(time=slice(50)).chunk(time=20, **HOW).to_zarr(path, encoding=PACKED, **options)
    data.isel(time=slice(50, None)).chunk(time=(10, 15), **HOW).to_zarr(path, append_dim="time", **options)
    opened = xr.open_zarr(path, **options, **HOW)
    (opened.isel(time=slice(20, 40)) + 1).to_zarr(path, region="auto", **options)
    data.t[20:40] += 1
    want = xr.open_zarr(path, chunks=None, **options).load()
    xr.testing.assert_allclose(want, data, atol=0.006)
    opened = xr.open_zarr(path, **options, **HOW)
    assert opened.t.chunks[0] == (20, 20, 20, 15)
    monkeypatch.delattr(zarr.Array, "__getitem__")  # the engine reads it
    xr.testing.assert_identical(opened.compute(), want)


def test_other_arrays_keep_flox(monkeypatch):
    flox = pytest.importorskip("flox.xarray")
    calls, real = [], flox.xarray_reduce
    monkeypatch.setattr(flox, "xarray_reduce", lambda *args, **kwargs: calls.append(1) or real(*args, **kwargs))
    fields().chunk(**HOW).groupby("time.month").mean()
    assert not calls
    fields().groupby("time.month").mean()
    assert calls


def test_a_delayed_save_writes_when_it_is_computed(tmp_path):
    pytest.importorskip("dask")
    later = fields().chunk(time=20, **HOW).to_zarr(tmp_path / "a.zarr", compute=False, consolidated=False)
    saved = xr.open_zarr(tmp_path / "a.zarr", chunks=None, consolidated=False).t
    assert saved.copy().isnull().all()
    later.compute()
    xr.testing.assert_equal(xr.open_zarr(tmp_path / "a.zarr", chunks=None, consolidated=False).t, fields())
