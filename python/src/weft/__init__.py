"""A client for Weft. The Spark data source is in weft.spark.

>>> client = weft.Client("http://127.0.0.1:8080", token)
>>> client.write(frame, labels={"site": "a"})
>>> client.fetch_frame("temperature{site=a}", start="2026-01-01")
"""

from weft._client import Client, Series, Split
from weft._http import WeftError
from weft._times import Time

__all__ = ["Client", "Series", "Split", "Time", "WeftError"]
