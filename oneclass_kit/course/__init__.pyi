from .checks import Case as Case
from .checks import Exercise as Exercise
from .checks import Verdict as Verdict
from .checks import cases_from as cases_from
from .checks import check as check
from .checks import find_exercise as find_exercise
from .lessons import copy_lessons as copy_lessons
from .lessons import lesson_paths as lesson_paths
