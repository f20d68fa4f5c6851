"""The snapshot baseline: walks every node of every app with pyatspi. Prints the milliseconds, start-up excluded."""
import time

import pyatspi


def walk(node):
    node.getRoleName(), node.name, node.getState().getStates()
    interfaces = node.get_interfaces()
    if "Component" in interfaces:
        node.queryComponent().getExtents(pyatspi.DESKTOP_COORDS)
    if "Text" in interfaces:
        text = node.queryText()
        text.getText(0, min(text.characterCount, 2000))
    if "Value" in interfaces:
        node.queryValue().currentValue
    # A sheet has two billion cells, so the baseline reads none, while ours reads those in view.
    if node.childCount <= 5000:
        for child in filter(None, node):
            walk(child)


apps = list(pyatspi.Registry.getDesktop(0))
start = time.perf_counter()
for app in apps:
    walk(app)
print((time.perf_counter() - start) * 1000)
