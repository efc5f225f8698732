from .one_class_mil import OneClassMIL as OneClassMIL
from .one_class_mil import Round as Round
from .robust_pca import RobustPCA as RobustPCA
from .subspace import fit_subspace as fit_subspace
from .subspace import instance_errors as instance_errors
