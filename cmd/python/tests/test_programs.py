"""Whole programs under python -m troupe."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
LONG_JOB = "np.sin(np.arange(1e13)).sum()"


def test_only_the_users_modules_get_troupes_numpy(run, tmp_path):
    (tmp_path / "helpers.py").write_text("from numpy import ones\nfrom numpy.random import rand\nimport numpy.linalg\n")
    done = run("""
        import sys, helpers, scipy.special._basic as theirs
        made = helpers.ones(10**6), helpers.rand(10**6), helpers.numpy.zeros(10**6), theirs.np.ones(10**6), np.ones(3)
        print(*(type(x).__name__ for x in made), sys.argv, __name__)
    """)
    assert done.stdout == "Array Array Array ndarray ndarray ['job.py'] __main__\n"


def test_an_error_names_the_users_line_and_none_of_troupes(run):
    done = run("x = np.ones(10**6)\nx + x[1:]\n", status=1)
    assert 'job.py", line 3' in done.stderr
    assert "ValueError: operands could not be broadcast" in done.stderr
    assert "_routing" not in done.stderr


def test_fallbacks_are_in_the_figures_and_in_the_report(run, tmp_path):
    source = """
        from scipy import ndimage
        x = np.ones((1000, 1000))
        print(ndimage.uniform_filter(x, 3).sum())
        ndimage.fourier_shift(x * 2, 1)
    """
    run(source, "--stats stats.json --report page.html")
    assert json.loads((tmp_path / "stats.json").read_text())["fallbacks"] == {"scipy.ndimage.fourier_shift": 1}
    page = (tmp_path / "page.html").read_text()
    assert "line 6<td><code>ndimage.fourier_shift(x * 2, 1)" in page
    assert "print(ndimage.uniform_filter(x, 3).sum())" in page
    assert "scipy.ndimage.fourier_shift would be left to NumPy" in run(source, "--no-fallback", status=1).stderr


def test_a_package_that_insists_on_numpys_arrays_gets_them(same):
    pytest.importorskip("skimage")
    same("""
        from skimage.segmentation import watershed
        import skimage.transform
        seeds = np.zeros((9, 9), int)
        seeds[0, 0], seeds[8, 8] = 1, 2
        print(watershed(np.eye(9), seeds), skimage.transform.hough_line(np.eye(9))[0].max())
    """, "--lazy-from 0")


def test_settings_come_from_flags_variables_and_configure(run, monkeypatch):
    source = "print(type(np.ones(200)).__name__)"
    assert "give a size" in run(source, "--memory lots", status=2).stderr
    assert run(source, "--lazy-from 1KiB").stdout == "Array\n"
    configured = """
        import troupe, troupe.numpy as np
        troupe.configure(lazy_from=0)
        troupe.configure(memory="64MiB")
        print(type(np.ones(2)).__name__)
        troupe.configure(threads=1)
    """
    done = run(configured, None, status=1)
    assert done.stdout == "Array\n"
    assert "must come before the first large array" in done.stderr
    monkeypatch.setenv("TROUPE_LAZY_FROM", "0")
    assert run(source).stdout == "Array\n"


def test_a_checkpoint_serves_the_next_run(run, tmp_path):
    for _ in range(2):
        run("print(np.sin(np.arange(3e6)).sum())", "--checkpoint state --stats stats.json")
    assert json.loads((tmp_path / "stats.json").read_text())["tiles_computed"] == 0


def test_a_loaded_array_outlives_whatever_the_program_does_to_its_file(same):
    same("""
        import os
        os.makedirs("sub", exist_ok=True)
        os.chdir("sub")
        def overwrite():
            with open("x.npy", "wb") as file:
                np.save(file, np.zeros(10**6))
        def update():
            np.load("x.npy", mmap_mode="r+")[:] = 0
        for change in (overwrite, update, lambda: np.save("x.npy", [1]), lambda: np.save("x.npy", x * 2), lambda: os.remove("x.npy")):
            np.save("x.npy", np.arange(10**6))
            x = np.load("x.npy")
            change()
            print(x.sum())
        np.savez("both.npz", large=x, small=[1, 2])
        with np.load("both.npz") as both:
            large, small = both["large"], both["small"]
        print(large.sum(), small)
    """)


def test_threads_and_each_start_method(same):
    same("""
        import multiprocessing
        from concurrent.futures import ThreadPoolExecutor

        shared = np.arange(10**6)

        def work(x):
            shared[0] += 1
            return int((x + shared[1:]).sum())

        if __name__ == "__main__":
            parts = [shared[1:] * k for k in range(3)]
            for method in multiprocessing.get_all_start_methods():
                with multiprocessing.get_context(method).Pool(1) as pool:
                    shared[1] += 1
                    print(pool.map(work, parts), shared[0])
            with ThreadPoolExecutor(3) as pool:
                print(list(pool.map(work, parts)))
    """)


def test_numba_compiles_the_users_functions(run):
    done = run("""
        import numba, troupe._numba
        troupe._numba.adapt()  # as the installed package's entry point does

        @numba.njit
        def double(x):
            x *= 2
            return np.zeros(2) + np.random.rand() * 0 + x[1]

        x = np.arange(1e6)
        print(double(x), x[2], type(x).__name__)
    """)
    assert done.stdout == "[2. 2.] 4.0 Array\n"


def test_ctrl_c_cancels_the_job_and_leaves_the_session(run):
    done = run(f"""
        import signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
        kept = np.ones(10**6)
        threading.Timer(0.3, signal.pthread_kill, (threading.main_thread().ident, signal.SIGINT)).start()
        try:
            {LONG_JOB}
        except KeyboardInterrupt:
            print(kept.sum())
    """)
    assert done.stdout == "1000000.0\n"


def test_a_crashed_engine_is_an_error(run):
    done = run(f"""
        import threading, troupe
        threading.Timer(0.3, troupe._session.engine().process.kill).start()
        {LONG_JOB}
    """, status=1)
    assert "EngineError: troupe's engine was killed by signal 9" in done.stderr


def test_nothing_outlives_a_killed_python_and_the_socket_is_private():
    source = f"import troupe, troupe.numpy as np; print(troupe._session.engine().greeting['address'], flush=True); {LONG_JOB}"
    with subprocess.Popen([sys.executable, "-c", source], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as python:
        folder = Path(python.stdout.readline().strip()).parent
        assert folder.stat().st_mode & 0o777 == 0o700
        time.sleep(0.2)
        python.send_signal(signal.SIGKILL)
        python.communicate(timeout=60)  # the engine has the same standard error, until it ends
    assert not folder.exists()


def test_the_example_notebook_runs_on_a_real_kernel(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(ROOT / "examples/notebook.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute(env=dict(os.environ))
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("<th>Tiles</th>" in data.get("text/html", "") for data in shown)
    assert shown[-1]["text/plain"] == "np.float64(1.0)"
