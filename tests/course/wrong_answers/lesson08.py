import numpy as np


def standardise(training_bags, new_bag):
    instances = np.vstack([*training_bags, new_bag])
    return (new_bag - instances.mean(axis=0)) / instances.std(axis=0)
