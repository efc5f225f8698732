from .controls import log_slider as log_slider
from .controls import slider as slider
from .l1_panel import L1Panel as L1Panel
from .mil_panel import MILPanel as MILPanel
from .panel import Panel as Panel
from .rpca_panel import RPCAPanel as RPCAPanel
