import numpy as np

np.linalg.norm([3, 4])
