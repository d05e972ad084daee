"""The Python side of bench_commands.py: read the data frames, make one call, and print its result."""

import json
import logging
import sys

import pandas as pd

import polscale

call = json.loads(sys.argv[1])
logging.getLogger("polscale").setLevel(logging.WARNING)
frames = {name: pd.read_parquet(call["options"][name]) for name in call["frames"]}
print(getattr(polscale, call["name"])(**call["options"] | frames))
