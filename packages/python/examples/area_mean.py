"""The area-weighted mean of a masked, chunked field, with xarray. It prints each month's mean.

Land is NaN. Each chunk has whole maps, and gives its own months' means, so nothing is loaded whole.
"""

import numpy as np
import reckon
import xarray as xr


def area_mean(field: xr.DataArray) -> xr.DataArray:
    area = np.cos(np.deg2rad(field["lat"])) * xr.ones_like(field["lon"])
    mean: xr.DataArray = xr.apply_ufunc(
        reckon.weighted_mean,
        field.chunk(lat=-1, lon=-1),
        area,
        input_core_dims=[["lat", "lon"]] * 2,
        kwargs={"axis": (-2, -1), "omit_nan": True},
        dask="parallelized",
        output_dtypes=[float],
    )
    return mean


def sea_temperature() -> xr.DataArray:
    random = np.random.default_rng(1)
    place = {"lat": np.arange(-89.5, 90), "lon": np.arange(0.5, 360)}
    field = xr.DataArray(random.normal(15, 8, (12, 180, 360)), place, ("time", "lat", "lon"))
    return field.where(random.random((180, 360)) < 0.7).chunk(time=3)


if __name__ == "__main__":
    print(area_mean(sea_temperature()).values)
