from .sources import PHOTOGRAPHS as PHOTOGRAPHS
from .sources import faces as faces
from .sources import photograph as photograph
