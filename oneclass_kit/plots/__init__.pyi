from .bags import accuracy_dots as accuracy_dots
from .bags import bag_errors as bag_errors
from .boundaries import boundary as boundary
from .galleries import gallery as gallery
