"""The baseline for the tree: walks every node of every app with pyatspi, or of the table that the argument names.
Prints the milliseconds, without start-up and the search for that table."""
import sys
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
    if wanted and node.getRole() == pyatspi.ROLE_TABLE_CELL:
        return
    # A sheet has two billion cells, so the baseline reads none, while ours reads those in view.
    if wanted or node.childCount <= 5000:
        for child in filter(None, node):
            walk(child)


def is_wanted(node):
    return node.getRole() == pyatspi.ROLE_TABLE and node.name == wanted[0]


wanted = sys.argv[1:]
roots = list(pyatspi.Registry.getDesktop(0))
if wanted:
    roots = [next(filter(None, (pyatspi.findDescendant(app, is_wanted) for app in roots)))]
start = time.perf_counter()
for root in roots:
    walk(root)
print((time.perf_counter() - start) * 1000)
