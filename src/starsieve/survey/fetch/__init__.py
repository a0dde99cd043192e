"""Download labelled collections of light curves from the OGLE archive."""

from starsieve.survey.fetch.ogle import Fetched, fetch_ogle

__all__ = ["Fetched", "fetch_ogle"]
