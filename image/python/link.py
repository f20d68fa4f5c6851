"""The line to the controller. It sends JSON, one message to a line; ours go among the output, behind a mark."""
import json
import os
import signal
import threading


class Stopped(BaseException):
    """The script may not go on. `except Exception` does not catch it."""


class Refused(Exception):
    """The controller could not do what was asked."""


# The script's own stdin is empty, and whatever it does to its stdout leaves the line whole.
_incoming = os.fdopen(os.dup(0), "rb")
_outgoing = os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(1, 2)
_process = os.getpid()

#: The request that is being run: its code, its mark and the range of coordinates.
call = {}
#: Whether an interruption would reach the script, and not our own code.
interruptible = False
_interrupted = False


def _on_interrupt(_number, _frame):
    global _interrupted
    _interrupted = True
    if interruptible:
        raise Stopped()


signal.signal(signal.SIGINT, _on_interrupt)


def receive():
    line = _incoming.readline()
    if not line:
        os._exit(0)
    return json.loads(line)


def next_call():
    global call, _interrupted
    call = receive()
    _interrupted = False
    return call


def send(message):
    if os.getpid() != _process:
        os._exit(0)  # A fork of ours has run to the end of the script.
    _outgoing.write(f"{call['mark']}{json.dumps(message, allow_nan=False)}\n".encode())
    _outgoing.flush()


def ask(**message):
    """Every request gets exactly one answer, so an interruption waits until that has come."""
    global interruptible
    if threading.current_thread() is not threading.main_thread() or os.getpid() != _process:
        raise Refused("Only the main thread can use the desktop.")
    interruptible = False
    try:
        send(message)
        answer = receive()
    finally:
        interruptible = True
    if _interrupted or answer.get("stop"):
        raise Stopped()
    if "error" in answer:
        raise Refused(answer["error"])
    return answer
