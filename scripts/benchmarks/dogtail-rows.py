"""Enters rows with dogtail, and prints the milliseconds that each took. The arguments are `defaults` or `zero`, and the rows as JSON."""
import json
import sys
import time

from dogtail.config import config

config.logDebugToFile = config.logDebugToStdOut = config.checkForA11y = False
if sys.argv[1] == "zero":
    config.actionDelay = config.defaultDelay = config.typingDelay = 0

from dogtail.tree import root

app = root.application("row-gtk.py")
for code, amount in json.loads(sys.argv[2]):
    start = time.perf_counter()
    for name, text in ("Code", code), ("Amount", amount):
        field = app.child(name=name, roleName="text")
        field.click()
        field.typeText(text)
    app.button("Save").click()
    print((time.perf_counter() - start) * 1000)
