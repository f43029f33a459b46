print("loading", __name__)
from .fitting import fit
