"""Writes small files with the reference libraries, and records in expected.tsv what they read back.

Needs numpy, zarr 3, nibabel, pynrrd and safetensors. Run it in this folder.
"""

import shutil
import warnings
from pathlib import Path

import nibabel
import nrrd
import numcodecs
import numpy as np
import safetensors.numpy
import zarr
from zarr import codecs

ROOT = Path("reference")
rows = ["path\tkey\tdtype\tshape\tchecksum"]
rng = np.random.default_rng(0)
volume = rng.integers(-99, 99, (5, 4, 3))
long = np.arange(3003) // 7 % 50


def record(name: str, x: np.ndarray, key: str = "") -> None:
    values = np.nan_to_num(x.astype("f8").ravel(), nan=7, posinf=7, neginf=7)
    rows.append(f"{name}\t{key}\t{x.dtype.name}\t{x.shape}\t{float(values @ (1 + np.arange(values.size) % 251))}")


def store(key: str, x: np.ndarray, version: int, region: object = ..., **options: object) -> None:
    name = f"v{version}.zarr"
    group = zarr.open_group(ROOT / name, mode="a", zarr_format=version)
    array = group.create_array(key, shape=x.shape, dtype=x.dtype, **{"chunks": x.shape} | options)
    array[region] = x[region]
    record(name, np.asarray(array[...]), key)


def write_zarr() -> None:
    for name, shuffle, dtype in [("blosclz", 1, "f8"), ("lz4", 2, "i2"), ("lz4hc", 0, "u1"), ("zlib", 1, "i2"), ("zstd", 2, "f4")]:
        store(f"blosc/{name}", long.astype(dtype), 2, compressors=numcodecs.Blosc(name, 5, shuffle, blocksize=2048))
    far = np.zeros(40000, "u1")
    far[:300] = far[20000:20300] = rng.integers(0, 256, 300)
    store("blosc/far", far, 2, compressors=numcodecs.Blosc("blosclz", 9, 0))
    for codec in [numcodecs.LZ4(), numcodecs.BZ2(), numcodecs.Zlib()]:
        store(codec.codec_id, volume.astype(">i4"), 2, compressors=codec, order="F")
    sums = [numcodecs.Shuffle(2), numcodecs.Fletcher32(), numcodecs.CRC32(), numcodecs.Adler32()]
    store("filters", long.astype("i2"), 2, filters=[numcodecs.Delta("i2"), *sums], compressors=numcodecs.GZip())
    slashes = {"name": "v2", "separator": "/"}
    store("slashes", volume.astype("f2"), 2, np.s_[:3], chunks=(3, 4, 3), fill_value=np.nan, chunk_key_encoding=slashes)
    store("scalar", np.array(2.5), 3)
    store("fill", np.zeros(3, "u8"), 3, np.s_[:0], fill_value=2**64 - 1)
    big, turned = codecs.BytesCodec(endian="big"), codecs.TransposeCodec(order=(1, 2, 0))
    store("turned", volume.astype("f4"), 3, filters=[turned], serializer=big, compressors=[codecs.GzipCodec(), codecs.Crc32cCodec()])
    store("shards", volume.astype("i2"), 3, np.s_[:2], chunks=(2, 2, 2), shards=(6, 4, 4), fill_value=-5)
    inner = codecs.ShardingCodec(chunk_shape=(1, 2, 2), codecs=[turned, big, codecs.ZstdCodec()], index_location="start")
    outer = codecs.ShardingCodec(chunk_shape=(2, 4, 2), codecs=[inner])
    store("nested", volume.astype("i4"), 3, chunks=(6, 4, 4), serializer=outer, compressors=[codecs.GzipCodec()])


def write_volumes() -> None:
    affine = np.array([[0, -2, 0, 10], [1.5, 0, 0, -20], [0, 0, -3, 30], [0, 0, 0, 1]])
    big = nibabel.Nifti2Header(endianness=">")
    for name, image in {
        "scaled.nii.gz": nibabel.Nifti1Image(volume / 7, affine, dtype="i2"),
        "big.nii": nibabel.Nifti2Image(volume, affine, big, dtype="i4"),
        "pair.hdr": nibabel.Nifti1Pair(volume.astype("f4"), affine),
    }.items():
        if name == "big.nii":
            image.set_sform(None, code=0)
            image.set_qform(affine, code=1)
        nibabel.save(image, ROOT / name)
        record(name, np.asarray(nibabel.load(ROOT / name).dataobj))
    record("pair.img", volume.astype("f4"))
    lps = np.diag([-1, -1, 1]) @ affine[:3]
    header = {"space": "LPS", "space directions": lps[:, :3].T, "space origin": lps[:, 3]}
    for name, encoding, dtype in [("big.nrrd", "raw", ">i2"), ("text.nrrd", "ascii", "f4"), ("detached.nhdr", "gzip", "i8")]:
        nrrd.write(str(ROOT / name), volume.astype(dtype), header | {"encoding": encoding})
        record(name, nrrd.read(str(ROOT / name))[0])


def write_archives() -> None:
    arrays = {"f": np.asfortranarray(volume.astype(">f4")), "flags": volume > 0}
    np.savez(ROOT / "stored.npz", **arrays)
    np.savez_compressed(ROOT / "deflated.npz", **arrays)
    for name in ["stored.npz", "deflated.npz"]:
        for key, x in arrays.items():
            record(name, x, key)
    np.save(ROOT / "f.npy", arrays["f"])
    record("f.npy", arrays["f"])
    safetensors.numpy.save_file({"half": volume.astype("f2"), "flags": volume > 0}, ROOT / "a.safetensors", {"by": "test"})
    record("a.safetensors", volume.astype("f2"), "half")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    shutil.rmtree(ROOT, ignore_errors=True)
    ROOT.mkdir()
    write_zarr()
    write_volumes()
    write_archives()
    for attributes in ROOT.rglob(".zattrs"):
        attributes.unlink()
    (ROOT / "expected.tsv").write_text("\n".join(rows) + "\n")
