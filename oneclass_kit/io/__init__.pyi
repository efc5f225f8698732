from .bags import BagSet as BagSet
from .frames import Frames as Frames
from .images import ImageSet as ImageSet
from .images import SkippedImagesWarning as SkippedImagesWarning
from .sheet import TableWarning as TableWarning
from .tables import Layout as Layout
from .tables import Table as Table
