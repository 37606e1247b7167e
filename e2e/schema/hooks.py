"""Takes generated requests past the first check that random text would fail, to the code behind it."""

import os
import zlib

import schemathesis

# What TestSchema has stored, or what else is well formed, by the name of the parameter or field.
KNOWN = {
    "selector": "~.*{}",
    "m": "sum:sys.cpu.user{host=*}",
    "exp": "scale(sum:sys.cpu.user,2)",
    "timeseries": "sys.cpu.user{host=a}",
    "metric": "sys.cpu.user",
    "aggregator": "sum",
    "timezone": "Europe/Paris",
    "downsample": "1m-avg",
    "macro": "DEDUP",
}


def settle(value):
    """Puts known values in place of generated ones, and drops the fields that would contradict them."""
    if isinstance(value, list):
        return [settle(item) for item in value]
    if not isinstance(value, dict):
        return value
    rivals = {"stop", "now", "timespan", "tsuid", "tsuids", "uuid"}
    return {key: KNOWN.get(key, settle(item)) for key, item in value.items() if key not in rivals}


@schemathesis.hook
def before_call(context, case, kwargs):
    if zlib.crc32(ascii((case.query, case.body)).encode()) % 2:  # the other half go as they are
        return
    case.query = settle(case.query or {})
    if isinstance(case.body, (dict, list)):
        case.body = settle(case.body)
    if case.path == "/api/v0/sfetch":
        case.body = os.environ["SPLITS"]
    elif case.path == "/api/v0/fetch":
        parameters = case.body if isinstance(case.body, dict) else case.query
        parameters.setdefault("selector", KNOWN["selector"])
        parameters.setdefault("start", 0)
        parameters.setdefault("end", "now")


@schemathesis.serializer("application/x-protobuf", "application/x-protobuf;proto=io.prometheus.write.v2.Request")
def snappy(context, value):
    """Makes a block of snappy that holds up to 60 bytes as one literal. Longer ones go as they are."""
    data = getattr(value, "data", value)
    if not isinstance(data, bytes):
        data = ascii(data).encode()
    return bytes([len(data), (len(data) - 1) << 2]) + data if 0 < len(data) <= 60 else data
