from .l1 import L1Result as L1Result
from .l1 import l1_best_errors as l1_best_errors
from .l1 import l1_regression as l1_regression
from .pursuit import RPCAResult as RPCAResult
from .pursuit import rpca as rpca
