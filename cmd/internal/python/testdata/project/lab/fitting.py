from . import settings


def fit(xs):
    from .models.linear import Line

    return [Line().at(x) * settings.SCALE for x in xs]
