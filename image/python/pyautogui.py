"""PyAutoGUI's interface, with each action sent to deskhand's gate. Nothing here touches the display.

The gate waits for the screen to settle after each action and paces drags itself, so PAUSE, FAILSAFE, `duration`,
`tween` and the `interval` of typed text are accepted and have no effect.
"""
import base64 as _base64
import contextlib as _contextlib
import io as _io
import math as _math
import numbers as _numbers
from collections import namedtuple as _namedtuple
from time import sleep

import link as _link
from PIL import Image as _Image

PAUSE = 0.1
FAILSAFE = True
LEFT, MIDDLE, RIGHT, PRIMARY, SECONDARY = "left", "middle", "right", "primary", "secondary"
Point = _namedtuple("Point", "x y")
Size = _namedtuple("Size", "width height")
RGB = _namedtuple("RGB", "red green blue")

PyAutoGUIException = _link.Refused
PyAutoGUIException.__name__ = PyAutoGUIException.__qualname__ = "PyAutoGUIException"
PyAutoGUIException.__module__ = __name__


class FailSafeException(PyAutoGUIException):
    """Never raised: a person stops a script by taking over."""


_BUTTONS = {LEFT: LEFT, MIDDLE: MIDDLE, RIGHT: RIGHT, PRIMARY: LEFT, SECONDARY: RIGHT, 1: LEFT, 2: MIDDLE, 3: RIGHT}
# The gate knows PyAutoGUI's other names as they are.
_KEYS = {
    " ": "space",
    "\b": "BackSpace",
    "\n": "Enter",
    "\r": "Enter",
    "\t": "Tab",
    "convert": "Henkan",
    "hanguel": "Hangul",
    "hanja": "Hangul_Hanja",
    "modechange": "Mode_switch",
    "multiply": "KP_Multiply",
    "nonconvert": "Muhenkan",
    "separator": "KP_Separator",
    "stop": "MediaStop",
}
_DOUBLE_CLICK_SECONDS = 0.3
# Not None, which is what a script has in hand when its search for a point has failed.
_OMITTED = object()


def __getattr__(name):
    if name.startswith("ease"):
        return linear
    if name.startswith("locate"):
        advice = "Look at a screenshot, and give coordinates."
    else:
        advice = "It has " + ", ".join(n for n, v in globals().items() if n[0].islower() and callable(v)) + "."
    raise AttributeError(f"This desktop's pyautogui has no {name}. {advice}")


def linear(n):
    return n


def _act(kind, **fields):
    return _link.ask(kind="action", action={"type": kind, **fields})


def _button(button):
    name = _BUTTONS.get(button.lower() if isinstance(button, str) else button)
    if name is None:
        raise PyAutoGUIException(f"button must be 'left', 'middle' or 'right', not {button!r}.")
    return name


def _key(key):
    if not isinstance(key, str):
        raise PyAutoGUIException(f"A key is named by a string, such as 'enter', not {key!r}.")
    return _KEYS.get(key.lower(), key)


def _pair(x, y):
    """Takes two numbers, a point, or a box, which stands for its middle."""
    if isinstance(x, str):
        raise PyAutoGUIException("Finding a picture on the screen is not supported. Give coordinates.")
    if not hasattr(x, "__len__"):
        return x, y
    if (y is not None and y is not _OMITTED) or len(x) not in (2, 4):
        raise PyAutoGUIException("Give x and y, or one (x, y), or one (left, top, width, height).")
    return tuple(x) if len(x) == 2 else center(x)


def _is_number(value):
    return isinstance(value, _numbers.Real) and not isinstance(value, bool) and _math.isfinite(value)


def _point(x, y):
    x, y = _pair(x, y)
    if _is_number(x) and _is_number(y):
        return position(x, y)._asdict()
    given = ", ".join("nothing" if value is _OMITTED else repr(value) for value in (x, y))
    raise PyAutoGUIException(f"A point needs two numbers, x and y, not ({given}). Nothing was sent.")


def _at(x, y):
    """The fields of an action. With none, it happens where the pointer is."""
    return {} if x is _OMITTED and y is _OMITTED else _point(x, y)


def _goal(x, y):
    """Where a movement ends. None on one axis keeps the pointer's place on it."""
    x, y = _pair(x, y)
    if (x is None and _is_number(y)) or (y is None and _is_number(x)):
        x, y = position(x, y)
    return _point(x, y)


def _offset(dx, dy):
    dx, dy = _pair(dx, dy)
    here = position()
    return here.x + (dx or 0), here.y + (dy or 0)


def size():
    return Size(**_link.call["size"])


def position(x=None, y=None):
    if x is None or y is None:
        here = _act("cursor")["cursor"]
        x, y = here["x"] if x is None else x, here["y"] if y is None else y
    return Point(_math.floor(x), _math.floor(y))


def onScreen(x, y=None):
    x, y = _pair(x, y)
    return 0 <= x < size().width and 0 <= y < size().height


def center(coords):
    left, top, width, height = coords
    return Point(left + int(width / 2), top + int(height / 2))


def click(x=_OMITTED, y=_OMITTED, clicks=1, interval=0.0, button=PRIMARY, duration=0.0, tween=linear, logScreenshot=None, _pause=True):
    at = _at(x, y)
    fields = {**at, "button": _button(button)}
    if clicks < 1:
        return moveTo(**at) if at else None
    if clicks <= 3 and interval < _DOUBLE_CLICK_SECONDS:
        _act("click", **fields, count=int(clicks))
        return
    for _ in range(clicks):
        _act("click", **fields)
        sleep(interval)


def leftClick(x=_OMITTED, y=_OMITTED, interval=0.0, duration=0.0, tween=linear, logScreenshot=None, _pause=True):
    click(x, y, 1, interval, LEFT)


def rightClick(x=_OMITTED, y=_OMITTED, interval=0.0, duration=0.0, tween=linear, logScreenshot=None, _pause=True):
    click(x, y, 1, interval, RIGHT)


def middleClick(x=_OMITTED, y=_OMITTED, interval=0.0, duration=0.0, tween=linear, logScreenshot=None, _pause=True):
    click(x, y, 1, interval, MIDDLE)


def doubleClick(x=_OMITTED, y=_OMITTED, interval=0.0, button=LEFT, duration=0.0, tween=linear, logScreenshot=None, _pause=True):
    click(x, y, 2, interval, button)


def tripleClick(x=_OMITTED, y=_OMITTED, interval=0.0, button=LEFT, duration=0.0, tween=linear, logScreenshot=None, _pause=True):
    click(x, y, 3, interval, button)


def mouseDown(x=_OMITTED, y=_OMITTED, button=PRIMARY, duration=0.0, tween=linear, logScreenshot=None, _pause=True):
    _act("mouse_down", **_at(x, y), button=_button(button))


def mouseUp(x=_OMITTED, y=_OMITTED, button=PRIMARY, duration=0.0, tween=linear, logScreenshot=None, _pause=True):
    _act("mouse_up", **_at(x, y), button=_button(button))


def moveTo(x=_OMITTED, y=_OMITTED, duration=0.0, tween=linear, logScreenshot=False, _pause=True):
    _act("move", **_goal(x, y))


def moveRel(xOffset=None, yOffset=None, duration=0.0, tween=linear, logScreenshot=False, _pause=True):
    moveTo(_offset(xOffset, yOffset))


def dragTo(x=_OMITTED, y=_OMITTED, duration=0.0, tween=linear, button=PRIMARY, logScreenshot=None, _pause=True, mouseDownUp=True):
    if not mouseDownUp:
        return moveTo(x, y)
    _act("drag", path=[position()._asdict(), _goal(x, y)], button=_button(button))


def dragRel(xOffset=0, yOffset=0, duration=0.0, tween=linear, button=PRIMARY, logScreenshot=None, _pause=True, mouseDownUp=True):
    if any(_pair(xOffset, yOffset)):
        dragTo(_offset(xOffset, yOffset), button=button, mouseDownUp=mouseDownUp)


def scroll(clicks, x=_OMITTED, y=_OMITTED, logScreenshot=None, _pause=True):
    """In notches of the wheel. Positive is up."""
    _act("scroll", **_at(x, y), dy=-int(clicks))


def hscroll(clicks, x=_OMITTED, y=_OMITTED, logScreenshot=None, _pause=True):
    """Positive is right."""
    _act("scroll", **_at(x, y), dx=int(clicks))


def keyDown(key, logScreenshot=None, _pause=True):
    _act("key_down", keys=_key(key))


def keyUp(key, logScreenshot=None, _pause=True):
    _act("key_up", keys=_key(key))


def _keys(keys):
    return [_key(key) for key in ([keys] if isinstance(keys, str) else keys)]


def press(keys, presses=1, interval=0.0, logScreenshot=None, _pause=True):
    keys = _keys(keys)
    if len(keys) == 1 and presses > 1 and not interval:
        _act("key", keys=keys[0], repeat=int(presses))
        return
    for _ in range(presses):
        for key in keys:
            _act("key", keys=key)
        sleep(interval)


@_contextlib.contextmanager
def hold(keys, logScreenshot=None, _pause=True):
    keys = _keys(keys)
    for key in keys:
        keyDown(key)
    try:
        yield
    finally:
        for key in reversed(keys):
            keyUp(key)


def hotkey(*args, interval=0.0, logScreenshot=None, _pause=True):
    keys = _keys(args[0] if len(args) == 1 else args)
    if keys:
        _act("key", keys="+".join(keys))


def typewrite(message, interval=0.0, logScreenshot=None, _pause=True):
    """Types a string, or presses each of a list of keys."""
    if not isinstance(message, str):
        for key in message:
            press(key, interval=interval)
        return
    for index, part in enumerate(message.split("\b")):
        if index > 0:
            press("\b")
        if part:
            _act("type", text=part)


def screenshot(imageFilename=None, region=None):
    image = _Image.open(_io.BytesIO(_base64.b64decode(_act("screenshot")["png"]))).convert("RGB")
    if region is not None:
        left, top, width, height = region
        if min(left, top) < 0 or min(width, height) <= 0 or left + width > size().width or top + height > size().height:
            raise PyAutoGUIException(f"region must be (left, top, width, height) within {tuple(size())}, not {region!r}.")
        across, down = image.width / size().width, image.height / size().height
        corner = _math.ceil((left + width) * across), _math.ceil((top + height) * down)
        image = image.crop((int(left * across), int(top * down), *corner))
    if imageFilename is not None:
        image.save(imageFilename)
    return image


def pixel(x, y):
    if not onScreen(x, y):
        raise PyAutoGUIException(f"({x}, {y}) is off the screen, which is {tuple(size())}.")
    return RGB(*screenshot(region=(int(x), int(y), 1, 1)).getpixel((0, 0)))


def pixelMatchesColor(x, y, expectedRGBColor, tolerance=0):
    return all(abs(found - wanted) <= tolerance for found, wanted in zip(pixel(x, y), expectedRGBColor))


move, drag, vscroll, write, shortcut = moveRel, dragRel, scroll, typewrite, hotkey
