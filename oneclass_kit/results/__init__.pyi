from .discovery import Discovery as Discovery
from .discovery import DiscoveryRound as DiscoveryRound
from .ranking import Ranking as Ranking
