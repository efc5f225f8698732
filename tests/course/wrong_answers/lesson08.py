import numpy as np
from sklearn.preprocessing import StandardScaler


def scaled(rows=lambda bags, new: np.concatenate(bags), guard=lambda s: s + (s == 0), ddof=0):
    def standardise(bags, new):
        return (new - rows(bags, new).mean(0)) / guard(rows(bags, new).std(0, ddof=ddof))

    return standardise


WRONG = {
    "standardise": [
        ("leak", scaled(lambda bags, new: np.vstack(bags + [new]))),
        ("own statistics", scaled(lambda bags, new: new)),
        ("divided by zero", scaled(guard=lambda s: s)),
        ("comes out as 0", lambda *a: np.nan_to_num(scaled(guard=abs)(*a), posinf=0, neginf=0)),
        ("n - 1", scaled(ddof=1)),
        (None, scaled(guard=lambda s: np.maximum(s, 1))),
        (None, scaled(guard=lambda s: s + 1e-8)),
        (None, scaled(guard=lambda s: s if s.all() else 1)),
        (None, scaled(lambda bags, new: np.array([bag.mean(0) for bag in bags]))),
    ]
}
RIGHT = {
    "standardise": [
        scaled(),
        lambda bags, new: StandardScaler().fit(np.vstack(bags)).transform(new),
    ]
}
