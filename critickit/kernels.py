"""The built-in kernels, for ``Selection(kernel=...)`` and ``Selection.set_kernel``."""

from critickit.core.kernels import RBF, Cosine, InverseMultiquadric, Laplacian, Linear, Polynomial

__all__ = ["RBF", "Cosine", "InverseMultiquadric", "Laplacian", "Linear", "Polynomial"]
