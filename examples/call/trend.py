#!/usr/bin/env python3
"""A model for CALL: fits a line to a series, and says what it will read at a later tick."""

import json
import statistics
import sys
from urllib.parse import quote, unquote


def forecast(ticks: list[int], values: list[float], at: int) -> float:
    return statistics.linear_regression([tick - at for tick in ticks], values).intercept


print(2, flush=True)  # how many copies of this program may run
for line in sys.stdin:
    try:
        print(quote(json.dumps(forecast(**json.loads(unquote(line))))), flush=True)
    except (TypeError, ValueError) as error:
        print(" " + quote(str(error)), flush=True)  # a leading space marks an error
