from .detection_metrics import DetectionCurve as DetectionCurve
from .detection_metrics import best_overlaps as best_overlaps
from .detection_metrics import detection_curve as detection_curve
from .detection_metrics import match_detections as match_detections
from .detection_metrics import share_correct as share_correct
from .detection_metrics import window_recall as window_recall
