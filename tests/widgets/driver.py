"""Move every control of every live panel to both ends. This file also runs inside lessons."""

import gc

from oneclass_kit.widgets import Panel
from oneclass_kit.widgets.controls import ends
from oneclass_kit.widgets.part import Part


def drive(panel):
    """Fail unless each control gives another picture at its lowest than at its highest."""
    start = {name: control.value for name, control in panel.controls.items()}
    for name, control in panel.controls.items():
        if isinstance(control, Part):
            continue
        pictures = []
        for value in ends(control):
            control.value = value
            pictures.append(panel.png)
        assert pictures[0] != pictures[1], f"{panel!r}: both ends of {name} give the same picture"
        control.value = start[name]


def drive_all():
    """Drive the panels of this process."""
    panels = [thing for thing in gc.get_objects() if issubclass(type(thing), Panel)]
    assert panels, "no panel was made"
    for panel in panels:
        drive(panel)
