"""Generated data with known truth, for the reference answers, the tests and the benchmark."""

import numpy as np
from scipy.special import expit


def correlated(generator, rows, columns, correlation=0.3):
    shared = generator.normal(size=(rows, 1))
    return correlation**0.5 * shared + (1 - correlation) ** 0.5 * generator.normal(
        size=(rows, columns)
    )


def deaths(generator, predictor):
    return (generator.random(len(predictor)) < expit(predictor)).astype(float)


def competing_risks(generator, predictor, hazard, discharged=0.15, censored=0.0):
    """Times and statuses over 48 hours, where risk by hour t is 1 − exp(−hazard·e^lp·t/48)."""
    rows = len(predictor)
    death = 48 * generator.exponential(size=rows) / (hazard * np.exp(predictor))
    dies = death <= 48
    leaves = ~dies & (generator.random(rows) < discharged)
    time = np.select([dies, leaves], [death, generator.uniform(0, 48, rows)], 48.0)
    lost = np.where(generator.random(rows) < censored, generator.uniform(0, 48, rows), np.inf)
    return np.minimum(time, lost), np.where(lost < time, 0, dies + 2 * leaves)


def sparse_landmarks(seed, rows, columns):
    """Landmark rows, about 3% of them deaths, in which only the first five columns matter."""
    generator = np.random.default_rng(seed)
    x = correlated(generator, rows, columns)
    truth = np.pad([0.8, -0.6, 0.5, 0.4, -0.4], (0, columns - 5))
    return x, *competing_risks(generator, x @ truth, 0.02), truth


def day_4_cohort(seed, patients=578):
    """Twelve predictors, of which the first eight matter, and about one death in six."""
    generator = np.random.default_rng(seed)
    x = correlated(generator, patients, 12, 0.2)
    x[:, 1] = x[:, 1] > 0
    x[:, [2, 4, 7]] = np.exp(0.5 * x[:, [2, 4, 7]])
    truth = np.array([1.3, 0.6, 0.8, 0.4, 0.5, -0.4, -0.5, 0.6, 0, 0, 0, 0])
    return x, deaths(generator, x @ truth - 4.8), truth


def daily_results(generator, patients, beta, covariance, variance, sampled=0.65):
    """Patients by days 0–4, NaN where not sampled, keeping those with two days or more."""
    lines = generator.multivariate_normal(beta, covariance, patients)
    grid = lines[:, :1] + lines[:, 1:] * np.arange(-2, 3)
    grid += generator.normal(scale=variance**0.5, size=grid.shape)
    seen = generator.random(grid.shape) < sampled
    return np.where(seen, grid, np.nan)[seen.sum(axis=1) >= 2]
