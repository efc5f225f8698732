from .bags import accuracy_dots as accuracy_dots
from .bags import bag_errors as bag_errors
from .boundaries import boundary as boundary
from .detections import compared_boxes as compared_boxes
from .detections import compared_crops as compared_crops
from .detections import precision_recall_curves as precision_recall_curves
from .galleries import gallery as gallery
