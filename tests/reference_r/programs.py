"""Asking R and comprisk, and reading the answers that they gave before."""

import json
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
FIXTURES = HERE / "fixtures"


def table(x, **others):
    return pd.DataFrame(x).add_prefix("x").assign(**others)


def stored_table(name):
    """The generated input: its predictors as a matrix, and the whole frame."""
    frame = pd.read_csv(FIXTURES / f"{name}.csv")
    return frame.filter(regex="^x").to_numpy(), frame


def stored_answers(name):
    answers = json.loads((FIXTURES / f"{name}.json").read_text())["answers"]
    return {key: np.array(values) for key, values in answers.items()}


def r_has(package):
    command = ["Rscript", "-e", f"library({package})"]
    return shutil.which("Rscript") and not subprocess.run(command, capture_output=True).returncode


def ask_r(method, frame, weights=None):
    with TemporaryDirectory() as folder:
        data, output, counts = (Path(folder, name) for name in ("data", "output", "counts"))
        frame.to_csv(data, index=False)
        if weights is not None:
            pd.DataFrame(weights).to_csv(counts, index=False)
        subprocess.run(["Rscript", HERE / "answers.R", method, data, output, counts], check=True)
        lines = map(str.split, output.read_text().splitlines())
        return {name: np.array(values, dtype=float) for name, *values in lines}


def ask_comprisk(python, x, time, status, settings):
    """Run comprisk under the interpreter `python`, at the equivalent of these `ScadSettings`."""
    options = {
        "gamma": settings.gamma,
        "n_lambda": settings.steps,
        "lambda_min_ratio": settings.min_ratio,
        "tol": settings.tolerance,
        "max_iter": settings.max_iterations,
    }
    with TemporaryDirectory() as folder:
        data, output = Path(folder, "data.npz"), Path(folder, "output.npz")
        np.savez(data, x=x, time=time, status=status)
        command = [python, HERE / "comprisk_path.py", data, output, json.dumps(options)]
        subprocess.run(command, check=True)
        with np.load(output) as answers:
            return dict(answers)
