"""comprisk's SCAD path for one table, run by a Python that has comprisk installed.

Usage: python comprisk_path.py INPUT.npz OUTPUT.npz SETTINGS_AS_JSON
"""

import json
import sys
from time import perf_counter, process_time

import numpy as np
from comprisk import PenalizedFineGrayRegression

data = dict(np.load(sys.argv[1]))
model = PenalizedFineGrayRegression(penalty="scad", **json.loads(sys.argv[3]))
started = np.array([perf_counter(), process_time()])
model.fit(data["x"], time=data["time"], event=data["status"])
np.savez(
    sys.argv[2],
    seconds=np.array([perf_counter(), process_time()]) - started,
    penalties=model.lambdas_,
    coefficients=model.coef_path_.T,
    bic=model.bic_path_,
)
