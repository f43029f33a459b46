"""A monthly climatology, and the trend of the anomalies from it, from a netCDF file for each year.

    pip install '.[xarray,netcdf]'
    python examples/climatology.py ['year*.nc']

Without files of your own, which need a variable t(time, lat, lon), it makes some in this folder.
"""

import sys

import numpy as np
import xarray as xr


def make_files():
    rng, lat, lon = np.random.default_rng(0), np.arange(-87.5, 90, 5), np.arange(0.0, 360, 5)
    for year in range(2001, 2005):
        time = xr.date_range(f"{year}-01-01", f"{year}-12-31")
        signal = 285 - 8 * np.cos(2 * np.pi * (time.dayofyear.values - 15) / 365) + 0.213 * (year - 2001)
        t = signal[:, None, None] + rng.normal(size=(len(time), len(lat), len(lon)))
        xr.Dataset({"t": (("time", "lat", "lon"), t.astype("f4"))}, {"time": time, "lat": lat, "lon": lon}).to_netcdf(f"year{year}.nc")
    return "year*.nc"


t = xr.open_mfdataset(sys.argv[1] if len(sys.argv) > 1 else make_files(), chunks={}, chunked_array_type="troupe").t
months = t.groupby("time.month")
climatology = months.mean().persist()
climatology.to_netcdf("climatology.nc")

area = np.cos(np.deg2rad(t.lat))
print("warmest month:", int(climatology.weighted(area).mean(("lat", "lon")).compute().idxmax("month")))
anomaly = (months - climatology).weighted(area).mean(("lat", "lon"))
slope = anomaly.polyfit("time", 1, skipna=False).polyfit_coefficients.sel(degree=1)
print(f"warming: {float(slope) * 365.25 * 86400e9:.2f} K a year")
