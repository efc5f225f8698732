from .discovery import Discovery as Discovery
from .discovery import DiscoveryRound as DiscoveryRound
from .instances import Instances as Instances
from .instances import find_instances as find_instances
from .low_rank import LowRankSplit as LowRankSplit
from .low_rank import split_low_rank as split_low_rank
from .ranking import Ranking as Ranking
