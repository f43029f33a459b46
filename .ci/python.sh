# shellcheck shell=bash
# A virtual environment outside the checkout, with what the Python package's tests and checks need.

# Some tools put a Python of their own on PATH.
export TROUPE_TEST_PYTHON=${TROUPE_TEST_PYTHON:-$(command -v python3)}
python_env=$tools_dir/python-$(pwd | cksum | cut -d' ' -f1)

# need_python puts it first on PATH. It does not install the package itself.
need_python() {
  # Without compiled modules, each of the tests' many processes would take seconds to start.
  unset PYTHONDONTWRITEBYTECODE
  export VIRTUAL_ENV=$python_env PATH=$python_env/bin:$PATH
  cmp -s pyproject.toml "$python_env/installed" && return
  echo "Installing the Python tests' packages in $python_env"
  "$TROUPE_TEST_PYTHON" -m venv --clear "$python_env" &&
    "$python_env/bin/python" -m pip install --quiet uv &&
    uv pip install --quiet --group test &&
    cp pyproject.toml "$python_env/installed"
}
