"""Remake the generated tables in fixtures/, and the reference programs' answers on them.

    apt-get install --no-install-recommends r-base-core r-cran-cmprsk r-cran-lme4 r-cran-proc
    python -m tests.reference_r.remake PYTHON_WITH_COMPRISK PUBLIC_DATA_FOLDER

Of the Tongji cohort, only the fitted population parameters are kept.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from scoring.estimators.clusters import bootstrap_weights
from scoring.estimators.scad import ScadSettings
from tests.reference_r import simulate, tongji
from tests.reference_r.programs import FIXTURES, ask_comprisk, ask_r, stored_table, table


def printed(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def r_package(name):
    return printed("Rscript", "-e", f"cat('R package {name}', format(packageVersion('{name}')))")


def save_table(name, frame):
    """Store a table, and return it as the tests will read it."""
    frame.to_csv(FIXTURES / f"{name}.csv", index=False, float_format="%.5g")
    return stored_table(name)[1]


def save_answers(name, program, answers):
    origin = f"{program}, through tests/reference_r/remake.py"
    lines = (
        f' "{key}": {json.dumps([float(f"{value:.10g}") for value in np.ravel(values)])}'
        for key, values in answers.items()
        if key != "seconds"
    )
    body = ",\n".join(lines)
    (FIXTURES / f"{name}.json").write_text(f'{{"origin": "{origin}", "answers": {{\n{body}\n}}}}\n')


def remake_in_r(name, method, package, frame, weights=None):
    save_answers(name, r_package(package), ask_r(method, save_table(name, frame), weights))


def fine_gray(generator):
    for name, censored, hours in [("landmark", 0, 0), ("censored", 0.5, 0), ("tied", 0.5, 4)]:
        x = simulate.correlated(generator, 250, 3)
        x[:, 1], x[:, 2] = x[:, 1] > 0, 80 + 15 * x[:, 2]
        predictor = x @ [0.6, -0.5, 0.02]
        time, status = simulate.competing_risks(generator, predictor, 0.07, 0.5, censored)
        time = np.ceil(time / hours) * hours if hours else time
        remake_in_r(f"crr_{name}", "crr", "cmprsk", table(x, time=time, status=status))


def logistic(generator):
    x = simulate.correlated(generator, 250, 3) * [1, 20, 0.01] + [0, 70, 0.1]
    died = simulate.deaths(generator, x @ [0.8, 0.03, -30])
    weight, shift = generator.poisson(1, 250), generator.normal(size=250)
    remake_in_r("glm", "glm", "stats", table(x, died=died, weight=weight, shift=shift))

    x, died, _ = simulate.day_4_cohort(1, 300)
    weights = np.array(list(bootstrap_weights(300, 40, seed=1)))
    remake_in_r("step", "step", "stats", table(x.round(2), died=died), weights)

    predictor = generator.normal(-1.8, 1.3, 600)
    points = np.round(predictor + generator.normal(size=600))
    died = simulate.deaths(generator, 0.8 * predictor)
    frame = pd.DataFrame({"died": died, "risk": expit(predictor), "points": points})
    remake_in_r("performance", "performance", "pROC", frame)


def mixed(generator, public_data):
    truths = {"interior": [[2500, -100], [-100, 144]], "boundary": [[2500, 250], [250, 25]]}
    for name, covariance in truths.items():
        grid = simulate.daily_results(generator, 80, [60, -5], covariance, 400)
        remake_in_r(f"lmer_{name}", "lmer", "lme4", table(grid))
    parameters = {}
    for test, grid in tongji.daily_grids(public_data).items():
        answers = ask_r("lmer", table(grid))
        parameters[test] = np.concatenate([answers[key] for key in ("beta", "G", "sigma2")])
    source = "β, G and σ² for the Tongji cohort (Yan et al., Nature Machine Intelligence 2020)"
    save_answers("lmer_tongji", f"{source}, by {r_package('lme4')}", parameters)


def scad(generator, python):
    x = simulate.correlated(generator, 400, 8).round(2)
    time, status = simulate.competing_risks(generator, x[:, :3] @ [0.8, -0.6, 0.4], 0.3, 0.4, 0.3)
    frame = save_table("scad", table(x, time=np.ceil(time), status=status))
    version = printed(python, "-c", "import comprisk; print(comprisk.__version__)")
    for name, gamma in [("scad", 2.7), ("scad_lasso", 1e9)]:
        settings = ScadSettings(gamma=gamma, tolerance=1e-8)
        answers = ask_comprisk(python, x, frame["time"], frame["status"], settings)
        save_answers(name, f"comprisk {version} with gamma {gamma:g}", answers)


if __name__ == "__main__":
    FIXTURES.mkdir(exist_ok=True)
    fine_gray(np.random.default_rng(1))
    logistic(np.random.default_rng(2))
    mixed(np.random.default_rng(3), Path(sys.argv[2]))
    scad(np.random.default_rng(4), sys.argv[1])
