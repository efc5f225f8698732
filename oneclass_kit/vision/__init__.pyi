from .bags_of_windows import WindowBags as WindowBags
from .discovery import discover as discover
from .discovery import discover_in as discover_in
from .discovery import window_bags as window_bags
from .oriented_gradients import hog as hog
from .oriented_gradients import hog_picture as hog_picture
from .oriented_gradients import hog_pyramid as hog_pyramid
from .oriented_gradients import hog_windows as hog_windows
