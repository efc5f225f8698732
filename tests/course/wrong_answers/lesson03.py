import numpy as np


def best_instances(errors, rho):
    return np.argsort(errors) < rho
