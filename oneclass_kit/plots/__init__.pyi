from .galleries import gallery as gallery
