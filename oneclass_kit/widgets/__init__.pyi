from .controls import log_slider as log_slider
from .controls import slider as slider
from .panel import Panel as Panel
