"""What people who come from Dask use: chunked arrays, Python's functions and files on tiles, and xarray.

Nothing here is imported with troupe itself, which must start quickly.
"""
