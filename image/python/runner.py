"""Runs a model's scripts one after another, in one namespace."""
import ast
import base64
import io
import linecache
import os
import resource
import sys
import time
import traceback
import types

HERE = os.path.dirname(os.path.abspath(__file__))
sys.path.insert(0, HERE)

import link
import PIL
import pyautogui
from PIL import Image

MAX_MEMORY = 2 << 30
MAX_FILE = 1 << 30
MAX_IMAGE_SIDE = 2560


def display(image):
    """Shows the model a Pillow image, or the bytes of an image file."""
    if isinstance(image, (bytes, bytearray)):
        image = Image.open(io.BytesIO(image))
    if not isinstance(image, Image.Image):
        raise TypeError("display takes a Pillow image, such as pyautogui.screenshot(). For text, use log.")
    image = image.convert("RGB")
    image.thumbnail((MAX_IMAGE_SIDE, MAX_IMAGE_SIDE))
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=1)
    link.ask(kind="display", png=base64.b64encode(png.getvalue()).decode())


def log(*values):
    print(*values)


def execute(code, name, namespace):
    """As in a notebook, the value of a last expression is shown."""
    linecache.cache[name] = (len(code), None, code.splitlines(True), name)
    tree = compile(code, name, "exec", ast.PyCF_ONLY_AST)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, name, "exec"), namespace)
    value = eval(compile(ast.Expression(last.value), name, "eval"), namespace) if last else None
    if isinstance(value, Image.Image):
        display(value)
    elif value is not None:
        print(repr(value))


def explain(error):
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(HERE)]
    lines = traceback.format_list(frames[-10:])
    if not isinstance(error, link.Stopped):
        lines += traceback.format_exception_only(type(error), error)
    return "".join(["Traceback (most recent call last):\n"] * bool(frames) + lines).rstrip()[-8000:]


def main():
    for limit, most in ((resource.RLIMIT_DATA, MAX_MEMORY), (resource.RLIMIT_FSIZE, MAX_FILE)):
        _, hard = resource.getrlimit(limit)
        if hard == resource.RLIM_INFINITY or hard > most:
            resource.setrlimit(limit, (most, most))
    script = types.ModuleType("__main__")
    vars(script).update(pyautogui=pyautogui, PIL=PIL, time=time, log=log, display=display)
    sys.modules.update(runner=sys.modules["__main__"], __main__=script)
    number = 0
    while True:
        code = link.next_call()["code"]
        number += 1
        ending = {}
        try:
            try:
                link.interruptible = True
                execute(code, f"<script {number}>", vars(script))
            finally:
                link.interruptible = False
        except BaseException as error:
            if not (isinstance(error, SystemExit) and error.code in (None, 0)):
                ending = {"error": explain(error)}
        link.send({"kind": "done", **ending})


main()
